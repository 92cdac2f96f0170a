// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/rank.h"

// No counter is slower than 1 MHz or faster than 100 GHz.
#define MOST_NS_PER_TICK 1e3
#define LEAST_NS_PER_TICK 1e-2

// Keeps the sums over a whole board within what a part can hold.
#define MOST_PER_RANK (INT64_C(1) << 61)

// A rank that waits by polling may be off its CPU for a while, or dead a while before it is found.
#define POLLING_GRACE_NS (2 * NS_PER_SECOND)

bool rank_outline(const struct slot_head *head, const struct part *part, int64_t gone_ns,
                  struct part_rank *rank)
{
    uint32_t stage = head->stage;
    if (stage < SLOT_RUNNING || stage > SLOT_EXITED || head->rank >= head->world_size ||
        head->world_size > RUN_MOST_RANKS || head->begun_ns < part->opened_ns ||
        head->ready_ns < head->begun_ns || head->ready_ns > part->closed_ns)
        return false;

    int64_t ended_ns = stage == SLOT_RUNNING ? gone_ns : head->ended_ns;
    *rank = (struct part_rank){
        .rank = head->rank,
        .begun_ns = head->begun_ns,
        .ready_ns = head->ready_ns,
        .ended_ns = CLAMP(ended_ns, head->ready_ns, part->closed_ns),
    };
    return true;
}

bool rank_is_sound(const struct slot *slot)
{
    return slot->call < CALL_COUNT && slot->place_count <= SLOT_PLACES &&
           slot->region_count <= SLOT_REGIONS && slot_state(slot) <= STATE_PAUSED &&
           slot->ns_per_tick >= LEAST_NS_PER_TICK && slot->ns_per_tick <= MOST_NS_PER_TICK &&
           slot->anchor_ns >= 0 && slot->anchor_ns < CODEC_MOST_NS;
}

bool rank_waits(const struct slot *slot, int64_t now_ns, int64_t *since_ns)
{
    *since_ns = MIN(slot_since_ns(slot), now_ns);
    bool in_call = slot_state(slot) == STATE_WAITING;
    bool between_polls = slot->empty_poll_ticks && slot->head.stage == SLOT_RUNNING &&
                         now_ns - *since_ns < POLLING_GRACE_NS;
    if (call_group(slot->call) != GROUP_POLL || slot->polling_since_ns <= 0 ||
        !(in_call || between_polls))
        return in_call;
    *since_ns = MIN(slot->polling_since_ns, *since_ns);
    return true;
}

int64_t rank_timer_ns(const struct slot *slot, uint64_t ticks)
{
    double ns = (double)(int64_t)ticks * slot->ns_per_tick;
    return (int64_t)CLAMP(ns, 0, (double)MOST_PER_RANK);
}

static void add_ns(int64_t *sum, int64_t ns, int64_t most)
{
    *sum = MIN(*sum + CLAMP(ns, 0, most), most);
}

void rank_add_call(struct part_call *call, uint64_t count, int64_t ns)
{
    call->count += count;
    add_ns(&call->ns, ns, MOST_PER_RANK);
}

static void add_call(const struct slot *slot, enum call call, int64_t last_ns, int64_t running_ns,
                     struct part_rank *rank, struct part_call *total)
{
    enum call_group group = call_group(call);
    int64_t own_ns = rank_timer_ns(slot, slot->timers[call].ticks);
    if (group_blocks(group))
        add_ns(&rank->waiting_ns, own_ns, running_ns);
    // Where MPI-IO is left out, its collective calls are still followed, for their waits alone.
    if (group_is_io(group) && slot->left_out >> GROUP_IO & 1)
        return;

    struct part_call sum = {0};
    rank_add_call(&sum, slot->timers[call].count, own_ns);
    rank_add_call(&sum, slot->other_threads[call].count,
                  rank_timer_ns(slot, slot->other_threads[call].ticks));
    if (slot_state(slot) == STATE_WAITING && slot->call == call)
        rank_add_call(&sum, 1, last_ns);
    if (group_is_io(group))
        add_ns(&rank->io_ns, sum.ns, running_ns);
    rank_add_call(total, sum.count, sum.ns);
}

// `last_ns` is the length of the stretch that the rank ended in.
static void add_timers(const struct slot *slot, int64_t last_ns, struct part_rank *rank,
                       struct part_call calls[CALL_COUNT])
{
    int64_t running_ns = rank->ended_ns - rank->ready_ns;
    add_ns(&rank->paused_ns, slot->paused_ns, running_ns);
    add_ns(&rank->paused_ns, slot_state(slot) == STATE_PAUSED ? last_ns : 0, running_ns);
    running_ns -= rank->paused_ns;

    add_ns(&rank->waiting_ns, rank_timer_ns(slot, slot->polling_ticks), running_ns);
    add_ns(&rank->waiting_ns, rank_timer_ns(slot, slot->threads_ticks), running_ns);
    add_ns(&rank->waiting_ns, rank->end == RANK_ENDED_WAITING ? last_ns : 0, running_ns);
    for (enum call call = 0; call < CALL_COUNT; call++)
        add_call(slot, call, last_ns, running_ns, rank, &calls[call]);
}

static uint32_t habits_of(const struct slot *slot)
{
    enum { OFTEN = 20 };
    uint64_t hash = 0;
    for (enum call call = 0; call < CALL_COUNT; call++)
        if (slot->timers[call].count >= OFTEN || slot->other_threads[call].count >= OFTEN)
            hash = scramble(hash + call + 1);
    for (size_t i = 0; hash && i < sizeof slot->executable && slot->executable[i]; i++)
        hash = scramble(hash + (uint8_t)slot->executable[i]);
    return (uint32_t)hash;
}

bool rank_complete(struct slot *slot, unsigned level, struct part_rank *rank,
                   struct part_call calls[CALL_COUNT])
{
    if (!rank_is_sound(slot) || !marks_valid(&slot->marks) || marks_level(&slot->marks) > level ||
        slot->marks.origin_ns != rank->ready_ns)
        return false;

    slot->anchor_ns = CLAMP(slot->anchor_ns, rank->ready_ns, rank->ended_ns);
    int64_t since_ns = MIN(slot_since_ns(slot), rank->ended_ns);
    bool waiting = rank_waits(slot, rank->ended_ns, &rank->since_ns);
    unsigned state = slot_state(slot) == STATE_PAUSED ? STATE_PAUSED : STATE_LAST_STRETCH;
    marks_coarsen(&slot->marks, level);
    marks_end_stretch(&slot->marks, waiting ? STATE_WAITING : state, slot->region, since_ns,
                      rank->ended_ns);

    rank->queued_ns = CLAMP(slot->queued_ns, 0, rank->ended_ns - rank->ready_ns);
    rank->last_call = call_name(slot->call);
    rank->habits = habits_of(slot);
    if (waiting)
        rank->end = RANK_ENDED_WAITING;
    else
        rank->end = slot->initialised == 0 ? RANK_FINISHED : RANK_ENDED_WORKING;
    add_timers(slot, rank->ended_ns - since_ns, rank, calls);
    return true;
}

const char *rank_text(const struct slot *slot, uint32_t start, size_t *size)
{
    start = MIN(start, SLOT_TEXT_BYTES - 1);
    *size = strnlen(slot->text + start, MIN(SLOT_TEXT_BYTES - start, SLOT_PATH_BYTES));
    return slot->text + start;
}

static const char *copy_text(const struct slot *slot, uint32_t start, struct part *part)
{
    size_t size = 0;
    const char *text = rank_text(slot, start, &size);
    return part_string(part, text, size);
}

struct part_place rank_site(const struct slot *slot, uint32_t text, uint64_t offset,
                            struct part *part)
{
    size_t path_size = 0;
    rank_text(slot, text, &path_size);
    return (struct part_place){PLACE_REGION, "", copy_text(slot, text, part), offset,
                               .build_id = copy_text(slot, text + (uint32_t)path_size + 1, part)};
}

static bool site_place(const struct slot *slot, unsigned state, struct part *part,
                       struct part_place *place)
{
    if (state < STATE_FIRST_PLACE || state - STATE_FIRST_PLACE >= slot->place_count)
        return false;
    const struct slot_place *own = &slot->places[state - STATE_FIRST_PLACE];
    if (own->call >= POINT_END || own->text >= SLOT_TEXT_BYTES)
        return false;

    static const char *const points[] = {
#define X(identifier, words) words,
        TEAM_POINTS(X)
#undef X
    };
    *place = rank_site(slot, own->text, own->offset, part);
    place->kind = own->call < CALL_COUNT ? PLACE_BEFORE_CALL : PLACE_REGION;
    place->name = own->call < CALL_COUNT ? call_name(own->call) : points[own->call - CALL_COUNT];
    if (own->in_script) {
        place->function = place->build_id;
        place->build_id = "";
        place->file = place->object;
        place->line = own->offset & INT32_MAX;
    }
    return true;
}

bool rank_place(const struct slot *slot, unsigned state, struct part *part,
                struct part_place *place)
{
    if (state == STATE_LAST_STRETCH) {
        if (!site_place(slot, slot->site, part, place))
            *place =
                (struct part_place){.name = call_name(slot->call), .object = "", .build_id = ""};
        place->kind = PLACE_AFTER_CALL;
        return true;
    }
    if (state < STATE_FIRST_REGION || state - STATE_FIRST_REGION >= slot->region_count)
        return site_place(slot, state, part, place);
    const char *name = copy_text(slot, slot->regions[state - STATE_FIRST_REGION].text, part);
    *place = (struct part_place){PLACE_REGION, name, .object = "", .build_id = ""};
    return true;
}

unsigned rank_last_state(const struct slot *slot, bool waiting)
{
    if (waiting)
        return slot->site;
    return slot->region ? slot->region : STATE_LAST_STRETCH;
}
