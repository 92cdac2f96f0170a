// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/marks.h"

#include "schema/abi/instant.h"

struct head {
    unsigned level;
    unsigned buffer;
    unsigned count;
};

static struct head load_head(const struct marks *marks)
{
    uint32_t word = atomic_load_explicit(&marks->head, memory_order_relaxed);
    return (struct head){.level = word >> 16, .buffer = word >> 15 & 1, .count = word & 0x7fff};
}

static void publish(struct marks *marks, struct head head)
{
    atomic_store_explicit(&marks->head, head.level << 16 | head.buffer << 15 | head.count,
                          memory_order_release);
}

void marks_start(struct marks *marks, int64_t origin_ns)
{
    marks->origin_ns = origin_ns;
    publish(marks, (struct head){.level = LEVEL_FINEST});
}

bool marks_valid(const struct marks *marks)
{
    struct head head = load_head(marks);
    return head.level >= LEVEL_FINEST && head.level <= LEVEL_COARSEST && head.count <= MARK_COUNT &&
           marks->origin_ns >= 0;
}

unsigned marks_level(const struct marks *marks)
{
    return load_head(marks).level;
}

uint16_t marks_at(const struct marks *marks, int64_t cell)
{
    struct head head = load_head(marks);
    int64_t index = cell - cell_of(head.level, marks->origin_ns);
    return index >= 0 && index < head.count ? marks->buffers[head.buffer][index] : 0;
}

void marks_coarsen(struct marks *marks, unsigned level)
{
    struct head old = load_head(marks);
    if (level <= old.level)
        return;

    struct head head = {.level = level, .buffer = !old.buffer};
    int64_t unmarked = cell_of(old.level, marks->origin_ns) + old.count;
    for (int64_t cell = cell_of(level, marks->origin_ns);; cell++) {
        int64_t source = cell_descend(level, cell, old.level);
        if (source >= unmarked)
            break;
        marks->buffers[head.buffer][head.count++] = marks_at(marks, source);
    }
    publish(marks, head);
}

// The stretch lasts until `end_ns`.
static void fill(struct marks *marks, unsigned state, int64_t from_ns, int64_t to_ns,
                 int64_t end_ns)
{
    marks_coarsen(marks, level_fitting(marks_level(marks), marks->origin_ns, to_ns, MARK_COUNT));

    struct head head = load_head(marks);
    int64_t first = cell_of(head.level, marks->origin_ns);
    for (; head.count < MARK_COUNT; head.count++) {
        int64_t instant = instant_of(head.level, first + head.count);
        if (instant >= to_ns)
            break;
        int64_t before = instant - from_ns;
        int64_t after = end_ns - instant;
        unsigned reach =
            state == STATE_WAITING ? 0 : reach_of_distance(before < after ? before : after);
        marks->buffers[head.buffer][head.count] = mark_of(state, reach);
    }
    publish(marks, head);
}

void marks_fill(struct marks *marks, unsigned state, int64_t from_ns, int64_t to_ns)
{
    fill(marks, state, from_ns, to_ns, to_ns);
}

void marks_extend(struct marks *marks, unsigned region, int64_t from_ns, int64_t to_ns)
{
    fill(marks, region ? region : STATE_WORKING, from_ns, to_ns, INT64_MAX);
}

void marks_end_stretch(struct marks *marks, unsigned state, unsigned region, int64_t from_ns,
                       int64_t to_ns)
{
    bool work = state != STATE_WAITING && state != STATE_PAUSED;
    struct head head = load_head(marks);
    int64_t first = cell_of(head.level, marks->origin_ns);
    for (unsigned i = head.count; i-- > 0;) {
        uint16_t *mark = &marks->buffers[head.buffer][i];
        if (!mark_works(*mark))
            break;
        int64_t instant = instant_of(head.level, first + i);
        if (instant < from_ns)
            break;
        unsigned reach = reach_of_distance(to_ns - instant);
        unsigned place = work && mark_state(*mark) == STATE_WORKING ? state : mark_state(*mark);
        *mark = mark_of(place, reach < mark_reach(*mark) ? reach : mark_reach(*mark));
    }
    marks_fill(marks, work && region ? region : state, from_ns, to_ns);
}

void marks_erase_from(struct marks *marks, int64_t from_ns)
{
    struct head head = load_head(marks);
    int64_t kept = cell_from(head.level, from_ns) - cell_of(head.level, marks->origin_ns);
    if (kept < head.count)
        head.count = kept > 0 ? (unsigned)kept : 0;
    publish(marks, head);
}

int64_t marks_next_instant(const struct marks *marks)
{
    struct head head = load_head(marks);
    return instant_of(head.level, cell_of(head.level, marks->origin_ns) + head.count);
}
