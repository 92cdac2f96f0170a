// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/merge/use_total.h"

#include "reporter/merge/suspensions.h"
#include "schema/base/keyed.h"
#include "schema/base/order.h"

// Below this part of one CPU or GPU, a node, a GPU or a program did nothing.
#define LEAST_ACTIVE 0.01

// Of its step's usage.
#define LEAST_PROGRAM_SHARE 0.01

struct node {
    const char *name;
    uint32_t cpus;
    int64_t opened_ns;
    int64_t closed_ns;
    struct use use;
    double watts;
};

struct gpu {
    const char *node;
    struct use_gpu use;
};

struct use_total {
    GPtrArray *nodes;
    GArray *gpus;
    struct keyed programs; // struct use_program
    GStringChunk *strings;
};

struct use_total *use_total_new(void)
{
    struct use_total *total = g_new(struct use_total, 1);
    *total = (struct use_total){
        g_ptr_array_new_with_free_func(g_free), g_array_new(false, false, sizeof(struct gpu)),
        keyed_open(g_array_new(false, true, sizeof(struct use_program))), g_string_chunk_new(256)};
    return total;
}

void use_total_free(struct use_total *total)
{
    g_ptr_array_unref(total->nodes);
    g_array_unref(total->gpus);
    g_array_unref(total->programs.items);
    keyed_close(&total->programs);
    g_string_chunk_free(total->strings);
    g_free(total);
}

static int64_t sum_ns(int64_t a, int64_t b)
{
    return MIN(a + b, CODEC_MOST_NS);
}

void use_total_add(struct use_total *total, const struct part *part)
{
    const struct use *use = &part->use;
    const struct part_energy *energy = &part->readings.energy;
    bool has_watts = energy->source[0] && !energy->shared && part->suspensions->len == 0;
    struct node node = {g_string_chunk_insert(total->strings, part->node),
                        part->cpus,
                        part->opened_ns,
                        part->closed_ns,
                        *use,
                        NAN};
    if (has_watts && part->closed_ns > part->opened_ns)
        node.watts = round((double)energy->node_microjoules * 1e3 /
                           (double)(part->closed_ns - part->opened_ns));
    g_ptr_array_add(total->nodes, g_memdup2(&node, sizeof node));
    for (uint32_t i = 0; i < use->gpu_count; i++)
        g_array_append_val(total->gpus, ((struct gpu){node.name, use->gpus[i]}));
    for (const struct use_program *own = use->programs; own < use->programs + use->program_count;
         own++) {
        g_autofree char *key = g_strjoin("/", own->name.executable, own->name.script, NULL);
        struct use_program *all = keyed_item(&total->programs, key);
        *all = (struct use_program){own->name, sum_ns(all->cpu_ns, own->cpu_ns),
                                    sum_ns(all->rank_ns, own->rank_ns)};
    }
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(const struct node *const *)left)->name,
                  (*(const struct node *const *)right)->name);
}

static int by_cpu_time(const void *left, const void *right)
{
    return ORDER(((const struct node_use *)left)->cpu_seconds,
                 ((const struct node_use *)right)->cpu_seconds);
}

// Keeps the first, the last, and others evenly between.
static void thin(GArray *list, guint most)
{
    size_t size = g_array_get_element_size(list);
    for (size_t i = 1; list->len > most && i < most; i++)
        memmove(list->data + i * size, list->data + i * (list->len - 1) / (most - 1) * size, size);
    g_array_set_size(list, MIN(list->len, most));
}

static bool has_busy_gpu(const struct use_total *total, const struct node *node, double seconds)
{
    EACH(const struct gpu, gpu, total->gpus)
        if (gpu->node == node->name && (double)gpu->use.busy_ns / 1e9 >= LEAST_ACTIVE * seconds)
            return true;
    return false;
}

static void report_totals(const struct use_total *total, struct summary *summary, bool has_states)
{
    double states = has_states ? 0 : NAN;
    summary->cpu_seconds = summary->read_bytes = summary->written_bytes = 0;
    summary->peak_memory_bytes = summary->node_memory_bytes = 0;
    summary->blocked_seconds = summary->runnable_seconds = summary->idle_nodes = states;
    EACH_POINTER(const struct node, node, total->nodes) {
        const struct use *use = &node->use;
        struct node_use row = {
            summary_text(summary, node->name), node->cpus,
            (double)use->cpu_ns / 1e9,         states + (double)use->blocked_ns / 1e9,
            (double)use->peak_memory_bytes,    node->watts};
        g_array_append_val(summary->node_use, row);
        summary->cpu_seconds += row.cpu_seconds;
        summary->blocked_seconds += row.blocked_seconds;
        summary->runnable_seconds += (double)use->runnable_ns / 1e9;
        summary->read_bytes += (double)use->read_bytes;
        summary->written_bytes += (double)use->written_bytes;
        summary->peak_memory_bytes += row.peak_memory_bytes;
        summary->node_memory_bytes = MAX(summary->node_memory_bytes, row.peak_memory_bytes);
        summary->idle_nodes +=
            row.cpu_seconds + row.blocked_seconds < LEAST_ACTIVE * summary->elapsed_seconds &&
            !has_busy_gpu(total, node, summary->elapsed_seconds);
    }
    g_array_sort(summary->node_use, by_cpu_time);
    thin(summary->node_use, SUMMARY_MOST_NODES);
}

static void report_holder(const struct use_total *total, struct summary *summary)
{
    if (summary->culprits->len == 0 || summary->runs != 1 || !(summary->lost_seconds > 0))
        return;
    const struct culprit *holder = (const struct culprit *)summary->culprits->data;
    summary->holder_blocked_share = 0;
    EACH_POINTER(const struct node, node, total->nodes)
        if (node->use.most_blocked_rank == holder->rank + 1)
            summary->holder_blocked_share =
                fmin((double)node->use.most_blocked_ns / 1e9, holder->seconds) /
                summary->lost_seconds;
}

static void add_to_slices(double slices[SUMMARY_SLICES], double from, double to, double amount)
{
    for (int i = (int)CLAMP(from, 0, SUMMARY_SLICES); i < SUMMARY_SLICES && i < to; i++)
        slices[i] += amount * (fmin(to, i + 1) - fmax(from, i)) / (to - from);
}

static void set_series(GArray *series, const double slices[SUMMARY_SLICES], double slice_ns)
{
    for (int i = 0; i < SUMMARY_SLICES; i++)
        g_array_append_vals(series, &(double){round(100 * slices[i] / slice_ns) / 100}, 1);
}

static void report_timelines(const struct use_total *total, struct summary *summary,
                             const GArray *suspensions, struct interval span)
{
    double busy[SUMMARY_SLICES] = {0};
    double blocked[SUMMARY_SLICES] = {0};
    double slice_ns = (double)(span.to_ns - span.from_ns) / SUMMARY_SLICES;
    EACH_POINTER(const struct node, node, total->nodes) {
        for (uint32_t i = 0; i < node->use.bin_count; i++) {
            double ends[2];
            for (uint32_t end = 0; end < 2; end++) {
                int64_t ns = MIN(node->opened_ns + (i + end) * node->use.bin_ns, node->closed_ns);
                ends[end] = (double)(suspensions_cut(suspensions, ns) - span.from_ns) / slice_ns;
            }
            if (!(ends[1] > ends[0]))
                continue;
            add_to_slices(busy, ends[0], ends[1], (double)node->use.bins[i].cpu_ns);
            add_to_slices(blocked, ends[0], ends[1], (double)node->use.bins[i].blocked_ns);
        }
    }
    set_series(summary->busy_timeline, busy, slice_ns);
    set_series(summary->blocked_timeline, blocked, slice_ns);
}

static int by_busy_time(const void *left, const void *right)
{
    const struct gpu *a = left;
    const struct gpu *b = right;
    int order = ORDER(a->use.busy_ns, b->use.busy_ns);
    order = order ? order : strcmp(a->node, b->node);
    return order ? order : ORDER(a->use.index, b->use.index);
}

static void report_gpus(const struct use_total *total, struct summary *summary, bool simulated)
{
    summary->gpu_busy_seconds = summary->gpus_used = 0;
    summary->gpus_simulated = simulated;
    g_array_sort(total->gpus, by_busy_time);
    EACH(const struct gpu, gpu, total->gpus) {
        double seconds = fmin((double)gpu->use.busy_ns / 1e9, summary->elapsed_seconds);
        double memory = gpu->use.total_bytes ? 0 : NAN;
        struct gpu_use row = {
            summary_text(summary, gpu->node), gpu->use.index, seconds / summary->elapsed_seconds,
            memory + (double)gpu->use.peak_bytes, memory + (double)gpu->use.total_bytes};
        g_array_append_val(summary->gpus, row);
        summary->gpu_busy_seconds += seconds;
        summary->gpus_used += row.busy_share >= LEAST_ACTIVE;
    }
    thin(summary->gpus, SUMMARY_MOST_NODES);
}

// Ranks are known only by their executable, so an interpreter's go to its scripts by CPU time.
static double weight_of(const struct use_program *program, const GArray *programs)
{
    double rank_ns = 0;
    double cpu_ns = 0;
    EACH(const struct use_program, other, programs) {
        bool same = strcmp(other->name.executable, program->name.executable) == 0;
        rank_ns += same ? (double)other->rank_ns : 0;
        cpu_ns += same ? (double)other->cpu_ns : 0;
    }
    if (rank_ns > 0 && cpu_ns > 0)
        return rank_ns * ((double)program->cpu_ns / cpu_ns) / 1e9;
    return (double)MAX(program->rank_ns, program->cpu_ns) / 1e9;
}

static int most_used_first(const void *left, const void *right)
{
    const struct use_program *a = left;
    const struct use_program *b = right;
    int order = ORDER(MAX(b->cpu_ns, b->rank_ns), MAX(a->cpu_ns, a->rank_ns));
    return order ? order : memcmp(&a->name, &b->name, sizeof a->name);
}

static int largest_share_first(const void *left, const void *right)
{
    return ORDER(((const struct program_share *)right)->share,
                 ((const struct program_share *)left)->share);
}

static void report_programs(const struct use_total *total, struct summary *summary)
{
    GArray *programs = total->programs.items;
    g_array_sort(programs, most_used_first);
    g_array_set_size(programs, MIN(programs->len, 4 * MOST_PROGRAMS));
    double all = 0;
    EACH(const struct use_program, program, programs)
        all += weight_of(program, programs);
    EACH(const struct use_program, program, programs) {
        const struct program_name *name = &program->name;
        double weight = weight_of(program, programs);
        if (name->executable[0] && weight > LEAST_PROGRAM_SHARE * all &&
            weight > LEAST_ACTIVE * summary->elapsed_seconds)
            g_array_append_val(
                summary->programs,
                ((struct program_share){
                    summary_text(summary, name->executable),
                    summary_text(summary, name->script[0] ? name->script : NULL), weight}));
    }
    g_array_sort(summary->programs, largest_share_first);
    g_array_set_size(summary->programs, MIN(summary->programs->len, MOST_PROGRAMS));
    all = 0;
    EACH(const struct program_share, program, summary->programs)
        all += program->share;
    EACH(struct program_share, program, summary->programs)
        program->share /= all;
}

void use_total_report(struct use_total *total, struct summary *summary, uint32_t nodes,
                      const GArray *suspensions, struct interval span)
{
    if (total->nodes->len < nodes || !(summary->elapsed_seconds > 0))
        return;
    uint32_t known = UINT32_MAX;
    bool simulated = false;
    g_ptr_array_sort(total->nodes, by_name);
    summary->cpus = 0;
    EACH_POINTER(const struct node, node, total->nodes) {
        known &= node->use.known;
        simulated |= node->use.known & USE_SIMULATED;
        summary->cpus += node->cpus;
    }
    if (known & USE_TOTALS)
        report_totals(total, summary, known & USE_STATES);
    if (known & USE_STATES) {
        report_holder(total, summary);
        report_timelines(total, summary, suspensions, span);
    }
    if (known & USE_GPUS)
        report_gpus(total, summary, simulated);
    report_programs(total, summary);
}
