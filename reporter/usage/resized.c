// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/resized.h"

#include "reporter/model/job_builder.h"
#include "schema/base/order.h"

struct held_row {
    struct job_builder copy;
    struct held_row *before;
};

static void free_rows(void *last)
{
    for (struct held_row *row = last, *before; row; row = before) {
        before = row->before;
        job_builder_clear(&row->copy);
        g_free(row);
    }
}

static struct held_row *hold(const struct job *job, struct held_row *before)
{
    struct held_row *row = g_new(struct held_row, 1);
    *row = (struct held_row){job_builder_copy(job), before};
    return row;
}

// In a dump, the tasks of an array may all have the array's id.
static char *key_of(const struct job *job)
{
    return g_strdup_printf("%u %s %" G_GINT64_FORMAT, job->id, job->label ? job->label : "",
                           job->covered.start);
}

struct resized resized_new(void (*take)(void *context, struct job *job), void *context)
{
    return (struct resized){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_rows), take,
                            context};
}

void resized_clear(struct resized *resized)
{
    g_hash_table_unref(resized->held);
}

void resized_add(struct resized *resized, struct job *job)
{
    bool goes_on = g_strcmp0(job->allocation.state, RESIZING) == 0;
    g_autofree char *key = goes_on || g_hash_table_size(resized->held) ? key_of(job) : NULL;
    g_autofree char *old_key = NULL;
    struct held_row *before = NULL;
    if (key)
        g_hash_table_steal_extended(resized->held, key, (void **)&old_key, (void **)&before);
    if (before && !job_follows(job, &before->copy.job)) {
        resized->take(resized->context, &before->copy.job);
        g_clear_pointer(&before, free_rows);
    }

    job->before = before ? &before->copy.job : NULL;
    if (goes_on) {
        g_hash_table_insert(resized->held, g_steal_pointer(&key), hold(job, before));
    } else {
        resized->take(resized->context, job);
        free_rows(before);
    }
    job->before = NULL;
}

static int by_index(const void *left, const void *right)
{
    return ORDER(((const struct held_row *)left)->copy.job.db_index,
                 ((const struct held_row *)right)->copy.job.db_index);
}

void resized_flush(struct resized *resized)
{
    g_autoptr(GList) rows = g_list_sort(g_hash_table_get_values(resized->held), by_index);
    for (const GList *item = rows; item; item = item->next)
        resized->take(resized->context, &((struct held_row *)item->data)->copy.job);
    g_hash_table_remove_all(resized->held);
}
