// SPDX-License-Identifier: GPL-2.0-or-later
// Writes the folder of a made-up run of any size. It has 20 iterations of 5 s, in each of which a
// rank works for 3.5 to 3.6 s and then waits, except that one slow rank works on in the last ten.
#include <stdio.h>

#include "schema/abi/marks.h"
#include "schema/record/part.h"
#include "schema/record/trace.h"

enum { ITERATIONS = 20 };

#define MS INT64_C(1000000)
#define ITERATION_NS (5000 * MS)
#define RUN_NS (ITERATIONS * ITERATION_NS)

static int ranks = 4;
static int per_node = 128;
static int job = 1;
static int step;
static int start_seconds = 1800000000;
static int slow_rank = 2;
static int slow_ms = 1200;
static int splits; // how many calls a traced kernel is cut into; 0 for no traces
static int dropped;
static int first_step = INT_MIN; // if set, the first node is in this step, apart from the others
static char *kernel;

static int64_t begun_ns(void)
{
    return start_seconds * NS_PER_SECOND;
}

static int64_t work_ns(uint32_t rank, int64_t iteration)
{
    if ((int)rank == slow_rank && iteration >= ITERATIONS / 2)
        return (3600 + slow_ms) * MS;
    return 3500 * MS +
           (int64_t)(scramble((uint64_t)iteration * RUN_MOST_RANKS + rank) % (100 * MS));
}

static void add_moments(struct piece *piece)
{
    const struct part_rank *all = (const struct part_rank *)piece->ranks->data;
    for (int64_t cell = piece->first_cell; cell <= cell_of(piece->level, begun_ns() + RUN_NS);
         cell++) {
        int64_t ns = instant_of(piece->level, cell) - begun_ns();
        int64_t into_ns = ns % ITERATION_NS;
        struct moment moment = {0};
        uint32_t i = (uint32_t)(scramble((uint64_t)cell) % piece->ranks->len); // names vary
        for (guint left = piece->ranks->len; ns >= 0 && ns < RUN_NS && left > 0; left--) {
            i = i + 1 < piece->ranks->len ? i + 1 : 0;
            int64_t left_ns = work_ns(all[i].rank, ns / ITERATION_NS) - into_ns;
            if (left_ns <= 0)
                continue;
            unsigned reach = reach_of_distance(MIN(into_ns, left_ns));
            moment.workers[reach]++;
            if (moment.named_count < MOMENT_MOST_NAMED)
                moment.named[moment.named_count++] = (struct worker){i, 1, reach};
        }
        moment_write(piece->moments, &moment);
    }
}

static int64_t worked_by(uint32_t rank, int64_t iteration, int64_t ns)
{
    return CLAMP(ns - iteration * ITERATION_NS, 0, work_ns(rank, iteration));
}

static void add_activity(struct activity *activity, uint32_t rank)
{
    for (int64_t band = activity->first_band; band < activity->first_band + activity->band_count;
         band++) {
        int64_t from_ns = MAX((band << activity->level) - begun_ns(), 0);
        int64_t to_ns = MIN(((band + 1) << activity->level) - begun_ns(), RUN_NS);
        int64_t worked_ns = 0;
        for (int64_t i = from_ns / ITERATION_NS; i * ITERATION_NS < to_ns; i++)
            worked_ns += worked_by(rank, i, to_ns) - worked_by(rank, i, from_ns);
        g_byte_array_append(activity->shares,
                            &(uint8_t){(uint8_t)(255 * worked_ns / MAX(to_ns - from_ns, 1))}, 1);
    }
}

static void save(const char *folder, char *name, GBytes *bytes, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!bytes || !g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL),
                                            (gssize)g_bytes_get_size(bytes),
                                            G_FILE_SET_CONTENTS_CONSISTENT, 0644, error))
        g_error("%s", (*error)->message);
    g_bytes_unref(bytes);
    g_free(name);
}

static void add_event(struct trace *trace, int64_t from_ns, int64_t to_ns, uint32_t name,
                      uint32_t depth)
{
    struct trace_event event = {begun_ns() + from_ns, begun_ns() + to_ns, name, depth};
    g_array_append_val(trace->events, event);
}

static void write_trace(const char *folder, uint64_t run, uint32_t rank)
{
    g_autoptr(Trace) trace = trace_new();
    const struct trace_name names[] = {
        {EVENT_REGION, "step"}, {EVENT_KERNEL, kernel}, {EVENT_MPI, "MPI_Allreduce"}};
    g_array_append_vals(trace->names, names, G_N_ELEMENTS(names));
    trace->run = run;
    trace->rank = rank;
    trace->dropped = (uint64_t)dropped;
    for (int64_t i = 0, ns = 0; i < ITERATIONS; i++, ns += ITERATION_NS) {
        add_event(trace, ns, ns + ITERATION_NS, 0, 0);
        for (int64_t j = 0; j < splits; j++)
            add_event(trace, ns + work_ns(rank, i) * j / splits,
                      ns + work_ns(rank, i) * (j + 1) / splits, 1, 1);
        add_event(trace, ns + work_ns(rank, i), ns + ITERATION_NS, 2, 1);
    }
    g_autoptr(GError) error = NULL;
    save(folder, g_strdup_printf("%d.%d-%d-%u.trace", job, step, start_seconds, rank),
         trace_encode(trace, &error), &error);
}

static void add_ranks(const char *folder, struct piece *piece, int first)
{
    struct part_call waits = {.name = "MPI_Allreduce"};
    struct part_call works = {.name = kernel};
    for (uint32_t rank = (uint32_t)first; (int)rank < MIN(first + per_node, ranks); rank++) {
        struct part_rank added = {.rank = rank,
                                  .last_call = "MPI_Finalize",
                                  .begun_ns = begun_ns(),
                                  .ready_ns = begun_ns(),
                                  .ended_ns = begun_ns() + RUN_NS};
        for (int i = 0; i < ITERATIONS; i++)
            added.waiting_ns += ITERATION_NS - work_ns(rank, i);
        g_array_append_val(piece->ranks, added);
        waits.count = works.count += ITERATIONS;
        waits.ns += added.waiting_ns;
        works.ns += RUN_NS - added.waiting_ns;
        add_activity(&piece->activity, rank);
        if (splits > 0)
            write_trace(folder, piece->run, rank);
    }
    g_array_append_val(piece->calls, waits);
    g_array_append_val(piece->kernels, works);
}

static void write_part(const char *folder, int node)
{
    g_autoptr(Part) part = part_new();
    g_autofree char *name = g_strdup_printf("n%d", node + 1);
    part->node = name;
    part->job_id = (uint32_t)job;
    part->step_id = step;
    part->node_index = (uint32_t)node;
    part->node_count = (uint32_t)((ranks + per_node - 1) / per_node);
    part->task_count = (uint32_t)ranks;
    if (first_step != INT_MIN) {
        part->step_id = node ? step : first_step;
        part->node_index -= node > 0;
        part->node_count = node ? part->node_count - 1 : 1;
        part->task_count = (uint32_t)(node ? ranks - per_node : per_node);
    }
    part->opened_ns = begun_ns();
    part->closed_ns = begun_ns() + RUN_NS;

    struct piece *piece = part_add_piece(part);
    piece->run = scramble((uint64_t)job << 32 | (uint32_t)step);
    piece->world_size = (uint32_t)ranks;
    piece->executable = "/opt/made-up";
    piece->level = level_fitting(LEVEL_FINEST, part->opened_ns, part->closed_ns, MARK_COUNT);
    piece->first_cell = cell_of(piece->level, part->opened_ns);
    g_array_append_vals(piece->places, &(struct part_place){PLACE_REGION, kernel, "", 0, ""}, 1);
    struct activity *activity = &piece->activity;
    activity->level =
        level_fitting(piece->level, part->opened_ns, part->closed_ns, PIECE_MOST_BANDS);
    activity->first_band = cell_of(activity->level, part->opened_ns);
    activity->band_count =
        (uint32_t)(cell_of(activity->level, part->closed_ns) - activity->first_band + 1);
    add_ranks(folder, piece, node * per_node);
    add_moments(piece);

    g_autoptr(GError) error = NULL;
    save(folder, g_strdup_printf("%d.%d-%d-%s.part", job, step, start_seconds, name),
         part_encode(part, &error), &error);
}

#define NUMBER(name, variable)                            \
    {                                                     \
        name, 0, 0, G_OPTION_ARG_INT, variable, NULL, "N" \
    }

int main(int argc, char **argv)
{
    const GOptionEntry options[] = {
        NUMBER("ranks", &ranks),
        NUMBER("per-node", &per_node),
        NUMBER("job", &job),
        NUMBER("step", &step),
        NUMBER("first-step", &first_step),
        NUMBER("start", &start_seconds),
        NUMBER("slow-rank", &slow_rank),
        NUMBER("slow-ms", &slow_ms),
        NUMBER("splits", &splits),
        NUMBER("dropped", &dropped),
        {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &kernel, NULL, "NAME"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FOLDER");
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2 ||
        g_mkdir_with_parents(argv[1], 0755) != 0) {
        fputs("make-parts: give options and a folder that can be made; see --help\n", stderr);
        return 2;
    }
    kernel = kernel ? kernel : g_strdup("solve");
    for (int node = 0; node * per_node < ranks; node++)
        write_part(argv[1], node);
    return 0;
}
