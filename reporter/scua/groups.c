// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/scua/groups.h"

#include "schema/base/order.h"

struct scua_groups scua_groups_new(struct selection *selection, const struct scua_options *options)
{
    unsigned facets = (options->frequencies ? 1U << FACET_CPU_FREQUENCY : 0) |
                      (options->user_split ? 1U << FACET_NAME | 1U << FACET_USER : 0);
    return (struct scua_groups){selection,
                                options,
                                tally_new(selection->unit, facets),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                .listed = g_ptr_array_new(),
                                .motif_words = g_ptr_array_new()};
}

void scua_groups_clear(struct scua_groups *groups)
{
    tally_free(groups->tally);
    g_hash_table_unref(groups->unknown);
    g_ptr_array_unref(groups->listed);
    g_ptr_array_unref(groups->motif_words);
}

void scua_groups_add(struct scua_groups *groups, struct usage *usage)
{
    labeller_classify(groups->selection->labeller, usage);
    tally_add(groups->tally, usage);
    if (usage->application || !usage->name)
        return;

    struct unknown_executable *unknown = g_hash_table_lookup(groups->unknown, usage->name);
    if (!unknown) {
        unknown = g_new0(struct unknown_executable, 1);
        unknown->name = g_strdup(usage->name);
        g_hash_table_insert(groups->unknown, (char *)unknown->name, unknown);
    }
    unknown->amount += fmax(usage->amounts[groups->selection->unit], 0);
    unknown->steps += usage->counted;
}

static void collect_motif_words(struct scua_groups *groups)
{
    for (size_t i = 0; i < tally_cell_count(groups->tally); i++) {
        const struct application *application = tally_cell(groups->tally, i)->application;
        for (guint j = 0; application && j < application->motifs->len; j++)
            if (!g_ptr_array_find_with_equal_func(groups->motif_words,
                                                  application->motifs->pdata[j], g_str_equal, NULL))
                g_ptr_array_add(groups->motif_words, application->motifs->pdata[j]);
    }
}

static int by_falling_usage(const void *left, const void *right)
{
    const struct unknown_executable *a = *(struct unknown_executable *const *)left;
    const struct unknown_executable *b = *(struct unknown_executable *const *)right;
    return a->amount == b->amount ? strcmp(a->name, b->name) : ORDER(b->amount, a->amount);
}

static bool is_listed(const struct scua_groups *groups, const struct unknown_executable *unknown)
{
    return unknown && unknown->amount >= groups->options->threshold * groups->overall.sums.amount;
}

void scua_groups_close(struct scua_groups *groups)
{
    g_autoptr(Table) whole = table_build(groups->tally, &(struct table_plan){.count_jobs = true});
    groups->overall = whole->overall;
    g_autoptr(GList) unknown = g_hash_table_get_values(groups->unknown);
    for (const GList *item = unknown; item; item = item->next)
        if (is_listed(groups, item->data))
            g_ptr_array_add(groups->listed, item->data);
    g_ptr_array_sort(groups->listed, by_falling_usage);

    // Users are numbered as they first appear among all the rows.
    for (size_t i = 0; i < tally_cell_count(groups->tally); i++)
        labeller_user(groups->selection->labeller,
                      tally_cell(groups->tally, i)->facets[FACET_USER]);
    if (groups->options->rules.as_scua)
        collect_motif_words(groups);
}

// NULL for a cell that is not split.
static const char *split_label(struct scua_groups *groups, const struct cell *cell)
{
    const struct application *application = cell->application;
    const char *name = application ? application->name : cell->facets[FACET_NAME];
    const char *user = labeller_user(groups->selection->labeller, cell->facets[FACET_USER]);
    if (!name || !user ||
        !(strcmp(name, "Python") == 0 || strcmp(name, "a.out") == 0 ||
          (!application && is_listed(groups, g_hash_table_lookup(groups->unknown, name)))))
        return NULL;
    g_autofree char *label = g_strconcat(name, "_", user, NULL);
    return g_string_chunk_insert_const(groups->selection->labeller->strings, label);
}

static void add_motifs_by_substring(const struct scua_groups *groups, const GPtrArray *motifs,
                                    GPtrArray *labels)
{
    for (guint i = 0; i < groups->motif_words->len; i++) {
        bool within = false;
        for (guint j = 0; j < motifs->len; j++)
            within |= strstr(motifs->pdata[j], groups->motif_words->pdata[i]) != NULL;
        if (within)
            g_ptr_array_add(labels, groups->motif_words->pdata[i]);
    }
}

// SCUA gives no row to what is missing, nor to a language of two words.
static bool scua_gives_no_row(const struct cell *cell, enum dimension dimension, const char *label)
{
    if (dimension == DIMENSION_LANGUAGE) {
        const struct application *application = cell->application;
        return application && (!application->language || strchr(label, ' '));
    }
    if (dimension == DIMENSION_APPLICATION || dimension == DIMENSION_MOTIF)
        return false;
    return !cell->facets[dimensions[dimension].facet] ||
           (dimension == DIMENSION_AREA && strcmp(label, LABEL_UNKNOWN) == 0);
}

struct labelling {
    struct scua_groups *groups;
    enum dimension dimension;
};

static void label(void *context, const struct cell *cell, unsigned index, GPtrArray *labels)
{
    (void)index;
    struct scua_groups *groups = ((struct labelling *)context)->groups;
    enum dimension dimension = ((struct labelling *)context)->dimension;
    const char *split = dimension == DIMENSION_APPLICATION && groups->options->user_split
                            ? split_label(groups, cell)
                            : NULL;
    const struct application *application =
        dimension == DIMENSION_MOTIF && groups->options->rules.as_scua ? cell->application : NULL;
    if (split) {
        g_ptr_array_add(labels, (char *)split);
    } else if (application) {
        add_motifs_by_substring(groups, application->motifs, labels);
    } else {
        labeller_label(groups->selection->labeller, cell, dimension, labels);
        if (groups->options->rules.as_scua && scua_gives_no_row(cell, dimension, labels->pdata[0]))
            g_ptr_array_set_size(labels, 0);
    }
}

struct table *scua_table(struct scua_groups *groups, enum dimension dimension, enum measure measure)
{
    return table_build(groups->tally, &(struct table_plan){
                                          .label = label,
                                          .context = &(struct labelling){groups, dimension},
                                          .dimensions = 1,
                                          .measures = 1U << measure,
                                          .whole_nodes_only = measure == MEASURE_WATTS,
                                          .weigh_unknown_values = groups->options->rules.as_scua,
                                      });
}
