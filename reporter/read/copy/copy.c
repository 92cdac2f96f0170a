// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/copy/copy.h"

#include "reporter/model/job.h"
#include "schema/base/file.h"
#include "schema/base/order.h"
#include "schema/record/own_copy.h"

// The nodes of one attempt are never this long apart, and a requeue takes longer.
#define SLACK_NS (10 * NS_PER_SECOND)

struct copy {
    GHashTable *parts; // struct copied_part, by path
    GStringChunk *strings;
};

static void free_part(void *part)
{
    g_array_unref(((struct copied_part *)part)->ranks);
    g_free(part);
}

struct copy *copy_new(void)
{
    struct copy *copy = g_new(struct copy, 1);
    copy->parts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_part);
    copy->strings = g_string_chunk_new(4096);
    return copy;
}

void copy_free(struct copy *copy)
{
    g_hash_table_unref(copy->parts);
    g_string_chunk_free(copy->strings);
    g_free(copy);
}

static struct copied_part *remember(struct copy *copy, const char *path, const struct part *part)
{
    struct copied_part *known = g_new(struct copied_part, 1);
    *known = (struct copied_part){
        .path = g_string_chunk_insert(copy->strings, path),
        .cluster = g_string_chunk_insert_const(copy->strings, part->cluster),
        .node = g_string_chunk_insert_const(copy->strings, part->node),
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
        .ranks = g_array_new(false, false, sizeof(struct copied_rank)),
    };
    EACH(const struct piece, piece, part->pieces) {
        for (guint j = 0; j < piece->ranks->len; j++) {
            struct copied_rank rank = {piece->run, piece->world_size,
                                       g_array_index(piece->ranks, struct part_rank, j).rank};
            g_array_append_val(known->ranks, rank);
        }
    }
    return known;
}

bool copy_add(struct copy *copy, const GPtrArray *paths, GError **error)
{
    EACH_POINTER(const char, path, paths) {
        if (g_hash_table_contains(copy->parts, path))
            continue;
        size_t size = 0;
        g_autofree char *bytes = file_read_regular(path, PART_MOST_BYTES, &size, error);
        if (!bytes)
            return false;
        g_autoptr(Part) part = part_decode(bytes, size, error);
        if (!part) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
        struct copied_part *known = remember(copy, path, part);
        memcpy(known->hash, bytes + size - PART_HASH_BYTES, PART_HASH_BYTES);
        g_hash_table_insert(copy->parts, (char *)known->path, known);
    }
    return true;
}

struct part *copy_read_part(const struct copied_part *known, GError **error)
{
    size_t size = 0;
    g_autofree char *bytes = file_read_regular(known->path, PART_MOST_BYTES, &size, error);
    if (!bytes)
        return NULL;
    struct part *part = NULL;
    if (size >= PART_HASH_BYTES &&
        memcmp(bytes + size - PART_HASH_BYTES, known->hash, PART_HASH_BYTES) == 0)
        part = part_decode_quickly(bytes, size, NULL);
    if (!part)
        error_set_as(error, ERROR_PASSING, "%s: changed while it was being read", known->path);
    return part;
}

struct trace *copy_read_trace(const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *bytes = file_read_regular(path, TRACE_MOST_BYTES, &size, error);
    struct trace *trace = bytes ? trace_decode(bytes, size, error) : NULL;
    if (bytes && !trace)
        g_prefix_error(error, "%s: ", path);
    return trace;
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

static struct copied_step *step_new(const struct copied_part *first)
{
    struct copied_step step = {first, g_ptr_array_new(),
                               .runs = g_hash_table_new(g_int64_hash, g_int64_equal)};
    return g_memdup2(&step, sizeof step);
}

static void step_free(void *data)
{
    struct copied_step *step = data;
    g_ptr_array_unref(step->parts);
    g_hash_table_unref(step->runs);
    g_free(step);
}

static void step_add(struct copied_step *step, struct copied_part *part)
{
    g_ptr_array_add(step->parts, part);
    step->rank_count += part->ranks->len;
    step->closed_ns = MAX(step->closed_ns, part->closed_ns);
    step->worthwhile |= part->worthwhile;
    for (guint i = 0; i < part->ranks->len; i++) {
        struct copied_rank *rank = &g_array_index(part->ranks, struct copied_rank, i);
        if (i == 0 || rank->run != rank[-1].run)
            g_hash_table_add(step->runs, &rank->run);
        step->largest_world = MAX(step->largest_world, rank->world_size);
    }
}

// Makes steps of parts with the same ids. Only where a node's index comes twice are there several
// attempts, and only then is time trusted to tell them apart: clocks may be wrong.
static void add_attempts(struct copied_part **parts, guint count, GPtrArray *steps)
{
    g_autoptr(GHashTable) next_step = g_hash_table_new(NULL, NULL); // by node index
    bool several = false;
    for (guint i = 0; i < count; i++)
        several |= !g_hash_table_insert(next_step, GUINT_TO_POINTER(parts[i]->node_index), NULL);

    guint first_open = steps->len;
    for (guint i = 0; i < count; i++) {
        void *node = GUINT_TO_POINTER(parts[i]->node_index);
        while (several && first_open < steps->len &&
               parts[i]->opened_ns - copied_step_at(steps, first_open)->closed_ns >= SLACK_NS)
            first_open++;
        guint index = MAX(first_open, GPOINTER_TO_UINT(g_hash_table_lookup(next_step, node)));
        if (index == steps->len)
            g_ptr_array_add(steps, step_new(parts[i]));
        step_add(steps->pdata[index], parts[i]);
        g_hash_table_insert(next_step, node, GUINT_TO_POINTER(index + 1));
    }
}

static bool overlap(const struct copied_step *a, const struct copied_step *b)
{
    return a->first->opened_ns <= b->closed_ns && b->first->opened_ns <= a->closed_ns;
}

static void join_groups(GPtrArray *steps, guint one, guint other)
{
    for (guint i = 0; one != other && i < steps->len; i++)
        if (copied_step_at(steps, i)->group == other)
            copied_step_at(steps, i)->group = one;
}

// A requeued job may repeat a run's id, so steps must also have run at the same time.
static void find_groups(GPtrArray *steps)
{
    g_autoptr(GHashTable) steps_by_run =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_slist_free);
    for (guint i = 0; i < steps->len; i++)
        copied_step_at(steps, i)->group = i;
    for (guint i = 0; i < steps->len; i++) {
        struct copied_step *step = steps->pdata[i];
        g_autoptr(GList) runs = g_hash_table_get_keys(step->runs);
        for (const GList *run = runs; run; run = run->next) {
            GSList *others = NULL;
            g_hash_table_steal_extended(steps_by_run, run->data, NULL, (void **)&others);
            for (const GSList *other = others; other; other = other->next)
                if (overlap(other->data, step))
                    join_groups(steps, ((struct copied_step *)other->data)->group, step->group);
            g_hash_table_insert(steps_by_run, run->data, g_slist_prepend(others, step));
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

bool step_choice_names(struct step_choice choice, double job_id, const char *step)
{
    return !choice.step || (job_id == choice.job_id && g_strcmp0(step, choice.step) == 0);
}

static void choose(GPtrArray *steps, struct step_choice choice)
{
    const struct copied_step *latest = NULL;
    g_autoptr(GHashTable) groups = g_hash_table_new(NULL, NULL);
    for (guint i = steps->len; i-- > 0;) {
        struct copied_step *step = steps->pdata[i];
        bool named = step_choice_names(choice, step->first->job_id,
                                       step_label(step->first->step_id, NO_COMPONENT).text);
        latest = latest || !named ? latest : step;
        step->chosen = named && (!choice.step || overlap(step, latest));
        if (step->chosen)
            g_hash_table_add(groups, GUINT_TO_POINTER(step->group));
    }
    for (guint i = steps->len; i-- > 0;) {
        struct copied_step *step = steps->pdata[i];
        if (!g_hash_table_contains(groups, GUINT_TO_POINTER(step->group)))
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

    GPtrArray *steps = g_ptr_array_new_with_free_func(step_free);
    for (guint first = 0, next = 0; first < parts->len; first = next) {
        while (next < parts->len && by_step(parts->pdata[first], parts->pdata[next]) == 0)
            next++;
        add_attempts((struct copied_part **)parts->pdata + first, next - first, steps);
    }
    g_ptr_array_sort(steps, by_job_and_time);
    find_groups(steps);
    choose(steps, choice);
    return steps;
}

bool copy_is_whole(const GPtrArray *steps)
{
    uint64_t tasks = 0;
    uint64_t ranks = 0;
    uint32_t largest_world = 0;
    EACH_POINTER(const struct copied_step, step, steps) {
        if (step->parts->len < step->first->node_count)
            return false;
        tasks += step->first->task_count;
        ranks += step->rank_count;
        largest_world = MAX(largest_world, step->largest_world);
    }
    // A world larger than the steps has ranks in a component that has yet to report.
    return steps->len > 0 && largest_world <= MAX(tasks, ranks);
}

bool copy_is_worthwhile(const GPtrArray *steps)
{
    for (guint i = 0; i < steps->len; i++)
        if (copied_step_at(steps, i)->worthwhile)
            return true;
    return false;
}

// An earlier attempt at the step may have had the same run's id, so the time must fit too.
static bool has_trace(const struct copied_part *part, const struct trace *trace)
{
    int64_t begin_ns = trace->events->len ? trace_event_at(trace, 0)->begin_ns : part->opened_ns;
    if (begin_ns < part->opened_ns || begin_ns > part->closed_ns)
        return false;
    EACH(const struct copied_rank, rank, part->ranks)
        if (rank->rank == trace->rank && rank->run == trace->run)
            return true;
    return false;
}

// As unsigned numbers, the ids of batch and interactive steps come last.
static guint home_of(const GPtrArray *steps, guint group, uint64_t run)
{
    guint home = 0;
    uint64_t lowest = UINT64_MAX;
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        if (step->group == group && (uint32_t)step->first->step_id < lowest &&
            g_hash_table_contains(step->runs, &run)) {
            home = i;
            lowest = (uint32_t)step->first->step_id;
        }
    }
    return home;
}

const struct copied_part *copy_find_trace(const GPtrArray *steps, const struct trace *trace,
                                          guint *home)
{
    for (guint i = 0; i < steps->len; i++) {
        const struct copied_step *step = steps->pdata[i];
        for (guint j = 0; j < step->parts->len; j++) {
            if (has_trace(step->parts->pdata[j], trace)) {
                *home = home_of(steps, step->group, trace->run);
                return step->parts->pdata[j];
            }
        }
    }
    return NULL;
}
