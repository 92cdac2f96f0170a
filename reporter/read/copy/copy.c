// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/copy/copy.h"

#include "schema/base/file.h"
#include "schema/base/order.h"
#include "schema/record/own_copy.h"

// The nodes of one attempt are never this long apart, and a requeue takes longer.
#define SLACK_NS (10 * NS_PER_SECOND)

struct copy {
    GHashTable *parts; // struct copied_part, by path
};

static struct part *load(void *context, void *handle, GError **error)
{
    (void)context;
    const struct copied_part *known = handle;
    size_t size = 0;
    g_autofree char *bytes = file_read_regular(known->path, PART_MOST_BYTES, &size, error);
    if (!bytes)
        return NULL;
    struct part *part = NULL;
    if (size >= PART_HASH_BYTES &&
        memcmp(bytes + size - PART_HASH_BYTES, known->hash, PART_HASH_BYTES) == 0)
        part = part_decode_quickly(bytes, size, NULL);
    if (!part)
        error_set(error, "%s: changed while it was being read", known->path);
    return part;
}

const struct part_loader copy_loader = {.load = load};

bool run_share_has(const struct run_share *share, uint32_t rank)
{
    for (guint i = 0; i < share->ranks->len; i++)
        if (g_array_index(share->ranks, uint32_t, i) == rank)
            return true;
    return false;
}

static void free_part(void *data)
{
    struct copied_part *part = data;
    g_free(part->path);
    for (guint i = 0; i < part->shares->len; i++)
        g_array_unref(g_array_index(part->shares, struct run_share, i).ranks);
    g_array_unref(part->shares);
    g_free(part);
}

struct copy *copy_new(void)
{
    struct copy *copy = g_new(struct copy, 1);
    copy->parts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_part);
    return copy;
}

void copy_free(struct copy *copy)
{
    g_hash_table_unref(copy->parts);
    g_free(copy);
}

static struct copied_part *remember(const char *path, const struct part *part)
{
    struct copied_part *known = g_new(struct copied_part, 1);
    *known = (struct copied_part){
        .path = g_strdup(path),
        .cluster = g_intern_string(part->cluster),
        .node = g_intern_string(part->node),
        .job_id = part->job_id,
        .array_job_id = part->array_job_id,
        .array_task = part->array_task,
        .step_id = part->step_id,
        .node_index = part->node_index,
        .node_count = part->node_count,
        .task_count = part->task_count,
        .opened_ns = part->opened_ns,
        .closed_ns = part->closed_ns,
        .worthwhile = own_copy_is_worthwhile(part),
        .shares = g_array_new(false, false, sizeof(struct run_share)),
    };
    for (guint i = 0; i < part->pieces->len; i++) {
        const struct piece *piece = &g_array_index(part->pieces, struct piece, i);
        struct run_share share = {piece->run, piece->world_size,
                                  g_array_new(false, false, sizeof(uint32_t))};
        for (guint j = 0; j < piece->ranks->len; j++)
            g_array_append_val(share.ranks, g_array_index(piece->ranks, struct part_rank, j).rank);
        g_array_append_val(known->shares, share);
    }
    return known;
}

bool copy_add(struct copy *copy, const GPtrArray *paths, GError **error)
{
    for (guint i = 0; i < paths->len; i++) {
        if (g_hash_table_contains(copy->parts, paths->pdata[i]))
            continue;
        const char *path = paths->pdata[i];
        size_t size = 0;
        g_autofree char *bytes = file_read_regular(path, PART_MOST_BYTES, &size, error);
        if (!bytes)
            return false;
        g_autoptr(Part) part = part_decode(bytes, size, error);
        if (!part) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
        struct copied_part *known = remember(path, part);
        memcpy(known->hash, bytes + size - PART_HASH_BYTES, PART_HASH_BYTES);
        g_hash_table_insert(copy->parts, known->path, known);
    }
    return true;
}

static int by_job(const struct copied_part *a, const struct copied_part *b)
{
    int order = strcmp(a->cluster, b->cluster);
    return order ? order : ORDER(a->job_id, b->job_id);
}

// Zero for parts that could be of one step.
static int by_step(const struct copied_part *a, const struct copied_part *b)
{
    int order = by_job(a, b);
    order = order ? order : ORDER(a->step_id, b->step_id);
    order = order ? order : ORDER(a->node_count, b->node_count);
    return order ? order : ORDER(a->task_count, b->task_count);
}

// Zero for two files of the same part.
static int by_step_and_time(const void *left, const void *right)
{
    const struct copied_part *a = *(struct copied_part *const *)left;
    const struct copied_part *b = *(struct copied_part *const *)right;
    int order = by_step(a, b);
    order = order ? order : ORDER(a->opened_ns, b->opened_ns);
    order = order ? order : ORDER(a->node_index, b->node_index);
    return order ? order : strcmp(a->node, b->node);
}

static int by_job_and_time(const void *left, const void *right)
{
    const struct copied_part *a = (*(struct copied_step *const *)left)->first;
    const struct copied_part *b = (*(struct copied_step *const *)right)->first;
    int order = by_job(a, b);
    return order ? order : ORDER(a->opened_ns, b->opened_ns);
}

static void free_step(void *step)
{
    g_ptr_array_unref(((struct copied_step *)step)->parts);
    g_free(step);
}

// Deals parts with the same ids into steps. Only where a node's index comes twice are there several
// steps, and only then is time trusted to tell them apart: clocks may be wrong.
static void deal(struct copied_part **parts, guint count, GPtrArray *steps)
{
    g_autoptr(GHashTable) next_step = g_hash_table_new(NULL, NULL); // by node index
    bool several = false;
    for (guint i = 0; i < count; i++)
        several |= !g_hash_table_insert(next_step, GUINT_TO_POINTER(parts[i]->node_index), NULL);

    guint first_open = steps->len;
    for (guint i = 0; i < count; i++) {
        void *node = GUINT_TO_POINTER(parts[i]->node_index);
        for (; several && first_open < steps->len; first_open++) {
            const struct copied_step *open = steps->pdata[first_open];
            if (parts[i]->opened_ns - open->closed_ns < SLACK_NS)
                break;
        }
        guint index = MAX(first_open, GPOINTER_TO_UINT(g_hash_table_lookup(next_step, node)));
        if (index == steps->len) {
            struct copied_step added = {.first = parts[i], .parts = g_ptr_array_new()};
            g_ptr_array_add(steps, g_memdup2(&added, sizeof added));
        }
        struct copied_step *step = steps->pdata[index];
        g_ptr_array_add(step->parts, parts[i]);
        step->closed_ns = MAX(step->closed_ns, parts[i]->closed_ns);
        g_hash_table_insert(next_step, node, GUINT_TO_POINTER(index + 1));
    }
}

static bool overlap(const struct copied_step *a, const struct copied_step *b)
{
    return a->first->opened_ns <= b->closed_ns && b->first->opened_ns <= a->closed_ns;
}

static void join_families(GPtrArray *steps, guint one, guint other)
{
    for (guint i = 0; one != other && i < steps->len; i++) {
        struct copied_step *step = steps->pdata[i];
        if (step->family == other)
            step->family = one;
    }
}

// A requeued job may repeat a run's id, so steps must also have run at the same time.
static void find_families(GPtrArray *steps)
{
    g_autoptr(GHashTable) holders =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < steps->len; i++)
        ((struct copied_step *)steps->pdata[i])->family = i;
    for (guint i = 0; i < steps->len; i++) {
        struct copied_step *step = steps->pdata[i];
        for (guint j = 0; j < step->parts->len; j++) {
            GArray *shares = ((const struct copied_part *)step->parts->pdata[j])->shares;
            for (guint k = 0; k < shares->len; k++) {
                uint64_t *run = &g_array_index(shares, struct run_share, k).run;
                if (!g_hash_table_contains(holders, run))
                    g_hash_table_insert(holders, run, g_ptr_array_new());
                GPtrArray *others = g_hash_table_lookup(holders, run);
                if (others->len > 0 && others->pdata[others->len - 1] == step)
                    continue;
                for (guint l = 0; l < others->len; l++) {
                    const struct copied_step *other = others->pdata[l];
                    if (overlap(other, step))
                        join_families(steps, other->family, step->family);
                }
                g_ptr_array_add(others, step);
            }
        }
    }
}

bool step_choice_parse(const char *text, struct step_choice *choice)
{
    if (!text)
        return true;
    if (!g_regex_match_simple("^[0-9]{1,9}\\.(0|[1-9][0-9]*|batch|interactive)$", text,
                              G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        return false;
    choice->job_id = (uint32_t)strtoul(text, NULL, 10);
    choice->step = strchr(text, '.') + 1;
    return true;
}

static void choose(GPtrArray *steps, struct step_choice choice)
{
    const struct copied_step *latest = NULL;
    g_autoptr(GHashTable) families = g_hash_table_new(NULL, NULL);
    for (guint i = steps->len; i-- > 0;) {
        struct copied_step *step = steps->pdata[i];
        bool named = !choice.step || (step->first->job_id == choice.job_id &&
                                      strcmp(step_label(step->first->step_id, NO_COMPONENT).text,
                                             choice.step) == 0);
        latest = latest || !named ? latest : step;
        step->chosen = named && (!choice.step || overlap(step, latest));
        if (step->chosen)
            g_hash_table_add(families, GUINT_TO_POINTER(step->family));
    }
    for (guint i = steps->len; i-- > 0;) {
        struct copied_step *step = steps->pdata[i];
        if (!g_hash_table_contains(families, GUINT_TO_POINTER(step->family)))
            g_ptr_array_remove_index(steps, i);
        else if (choice.with_components && latest)
            step->chosen |= step->first->step_id == latest->first->step_id;
    }
}

GPtrArray *copy_steps(const struct copy *copy, struct step_choice choice)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    GHashTableIter all;
    void *value = NULL;
    for (g_hash_table_iter_init(&all, copy->parts); g_hash_table_iter_next(&all, NULL, &value);)
        if (((const struct copied_part *)value)->closed_ns >= choice.since_ns)
            g_ptr_array_add(parts, value);
    g_ptr_array_sort(parts, by_step_and_time);
    for (guint i = parts->len; i-- > 1;)
        if (by_step_and_time(&parts->pdata[i - 1], &parts->pdata[i]) == 0)
            g_ptr_array_remove_index(parts, i);

    GPtrArray *steps = g_ptr_array_new_with_free_func(free_step);
    for (guint first = 0, next = 0; first < parts->len; first = next) {
        while (next < parts->len && by_step(parts->pdata[first], parts->pdata[next]) == 0)
            next++;
        deal((struct copied_part **)parts->pdata + first, next - first, steps);
    }
    g_ptr_array_sort(steps, by_job_and_time);
    find_families(steps);
    choose(steps, choice);
    return steps;
}

bool copy_is_whole(const GPtrArray *steps)
{
    uint64_t tasks = 0;
    uint64_t ranks = 0;
    uint32_t largest_world = 0;
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        if (step->parts->len < step->first->node_count)
            return false;
        tasks += step->first->task_count;
        for (guint j = 0; j < step->parts->len; j++) {
            const GArray *shares = ((const struct copied_part *)step->parts->pdata[j])->shares;
            for (guint k = 0; k < shares->len; k++) {
                ranks += g_array_index(shares, struct run_share, k).ranks->len;
                largest_world =
                    MAX(largest_world, g_array_index(shares, struct run_share, k).world_size);
            }
        }
    }
    // A world larger than the steps has ranks in a component that has yet to report.
    return steps->len > 0 && largest_world <= MAX(tasks, ranks);
}

bool copy_is_worthwhile(const GPtrArray *steps)
{
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        for (guint j = 0; j < step->parts->len; j++)
            if (((const struct copied_part *)step->parts->pdata[j])->worthwhile)
                return true;
    }
    return false;
}
