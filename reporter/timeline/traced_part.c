// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/timeline/traced_part.h"

#include <math.h>

#include "reporter/timeline/rank_map.h"
#include "schema/abi/marks.h"

// `lists` has the totals of each kind of event.
static void add_calls(struct keyed *lists, const struct trace *trace)
{
    struct part_call *own = g_new0(struct part_call, trace->names->len + 1);
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *event = trace_event_at(trace, i);
        struct part_call *call = &own[event->name];
        call->count++;
        call->ns = MIN(call->ns + event->end_ns - event->begin_ns, CODEC_MOST_NS);
    }
    for (guint i = 0; i < trace->names->len; i++) {
        const struct trace_name *name = trace_name_at(trace, i);
        if (name->kind == EVENT_FENCE || own[i].count == 0)
            continue;
        struct part_call *total = keyed_item(&lists[name->kind], name->text);
        total->name = name->text;
        total->count += own[i].count;
        total->ns = MIN(total->ns + own[i].ns, CODEC_MOST_NS);
    }
    g_free(own);
}

// The element that holds a time, or NULL. Each starts with a span, and times must not go back.
static const void *interval_at(const GArray *intervals, size_t size, guint *next, int64_t time_ns)
{
    for (; *next < intervals->len; ++*next) {
        const struct span *span = (const struct span *)(intervals->data + *next * size);
        if (span->to_ns > time_ns)
            return span->from_ns <= time_ns ? span : NULL;
    }
    return NULL;
}

// The margin has been applied, so a holder has the largest reach and any other worker none.
static void add_moments(struct piece *piece, const GArray *ranks, int64_t ended_ns)
{
    guint *next = g_new0(guint, 2 * (size_t)ranks->len);
    for (int64_t cell = piece->first_cell; cell <= cell_of(piece->level, ended_ns); cell++) {
        int64_t time_ns = instant_of(piece->level, cell);
        struct moment moment = {0};
        for (guint turn = 0; turn < ranks->len; turn++) {
            size_t i = (size_t)(cell + turn) % ranks->len;
            const struct rank_intervals *intervals =
                &g_array_index(ranks, struct rank_intervals, i);
            if (!interval_at(intervals->works, sizeof(struct span), &next[2 * i], time_ns))
                continue;
            const struct hold *hold =
                interval_at(intervals->holds, sizeof(struct hold), &next[2 * i + 1], time_ns);
            moment.workers[hold ? REACH_COUNT - 1 : 0]++;
            if (hold && moment.named_count < MOMENT_MOST_NAMED)
                moment.named[moment.named_count++] =
                    (struct worker){(uint32_t)i, hold->place + 1, REACH_COUNT - 1, ROLE_RANK};
        }
        if (2 * moment_workers_from(&moment, 0) > ranks->len)
            moment.named_count = 0;
        moment_write(piece->moments, &moment);
    }
    g_free(next);
}

static void add_activity(struct activity *activity, const GArray *ranks, int64_t ready_ns,
                         int64_t ended_ns)
{
    uint32_t most_bands =
        CLAMP(MAP_MOST_CELLS / MAX(ranks->len, 1), PIECE_MOST_BANDS, MAP_MOST_COLUMNS);
    unsigned level = activity->level = level_fitting(0, 0, ended_ns, most_bands);
    activity->band_count = (uint32_t)cell_of(level, ended_ns) + 1;
    for (guint i = 0; i < ranks->len; i++) {
        const GArray *works = g_array_index(ranks, struct rank_intervals, i).works;
        int64_t working_ns[MAP_MOST_COLUMNS] = {0};
        uint8_t shares[MAP_MOST_COLUMNS];
        for (guint j = 0; j < works->len; j++) {
            struct span work = g_array_index(works, struct span, j);
            for (work.from_ns = MAX(work.from_ns, ready_ns); work.from_ns < work.to_ns;) {
                int64_t band = cell_of(level, work.from_ns);
                int64_t to_ns = MIN(work.to_ns, (band + 1) << level);
                working_ns[band] += to_ns - work.from_ns;
                work.from_ns = to_ns;
            }
        }
        for (int64_t band = 0; band < activity->band_count; band++) {
            int64_t ns = MIN(ended_ns, (band + 1) << level) - MAX(ready_ns, band << level);
            shares[band] =
                (uint8_t)lround((double)working_ns[band] * UINT8_MAX / (double)MAX(ns, 1));
        }
        g_byte_array_append(activity->shares, shares, activity->band_count);
    }
}

struct part *traced_part(const GPtrArray *ranks, const GArray *intervals, const GArray *places)
{
    struct part *part = part_new();
    struct piece *piece = part_add_piece(part);
    part->node_count = 1;
    part->task_count = piece->world_size = ranks->len;
    g_array_append_vals(piece->places, places->data, places->len);

    struct keyed lists[EVENT_FENCE] = {[EVENT_MPI] = keyed_open(piece->calls),
                                       [EVENT_KERNEL] = keyed_open(piece->kernels),
                                       [EVENT_REGION] = keyed_open(piece->regions)};
    int64_t ready_ns = 0;
    for (guint i = 0; i < ranks->len; i++) {
        const struct part_rank *rank = &g_array_index(intervals, struct rank_intervals, i).rank;
        g_array_append_vals(piece->ranks, rank, 1);
        ready_ns = MAX(ready_ns, rank->ready_ns);
        part->closed_ns = MAX(part->closed_ns, rank->ended_ns);
        add_calls(lists, ((const struct traced_rank *)ranks->pdata[i])->trace);
    }
    for (int kind = 0; kind < EVENT_FENCE; kind++)
        keyed_close(&lists[kind]);

    piece->level = level_fitting(LEVEL_FINEST, ready_ns, part->closed_ns, MARK_COUNT);
    piece->first_cell = cell_of(piece->level, ready_ns);
    add_moments(piece, intervals, part->closed_ns);
    add_activity(&piece->activity, intervals, ready_ns, part->closed_ns);
    return part;
}
