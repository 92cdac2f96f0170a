// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/life.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "spank/shim/claim.h"
#include "spank/shim/places.h"
#include "spank/shim/stretch.h"
#include "spank/shim/tracer.h"

static struct claim claim;
static atomic_flag claimed = ATOMIC_FLAG_INIT;

static void set_gate(bool paused)
{
    uint32_t groups = ((1U << GROUP_COUNT) - 1) & ~measured.slot->left_out;
    measured.owner_gate = GATE_OWNER | (paused ? 0 : groups | GATE_REGIONS);
    gate = measured.owner_gate;
}

static void forget_in_child(void)
{
    claim_forget(&claim);
    measured = (struct measured){0};
    gate = 0;
}

struct entry life_enter_init(enum call call)
{
    if (gate != 0 || atomic_flag_test_and_set(&claimed))
        return recorder_enter_working(call, 1U << GROUP_INIT);

    int saved_errno = errno;
    struct entry entry = {.kind = ENTRY_IGNORED};
    if (claim_slot(&claim)) {
        struct slot *slot = claim.slot;
        counter_start(claim.clock_offset_ns);
        if (readlink("/proc/self/exe", slot->executable, SLOT_PATH_BYTES - 1) < 0)
            slot->executable[0] = '\0';
        call_groups_parse(getenv(LEAVE_OUT_VARIABLE), &slot->left_out);
        struct reading now = counter_read();
        slot->head.pid = getpid();
        slot->head.begun_ns = now.ns;
        slot->head.stage = SLOT_STARTING;
        gate = GATE_NESTED;
        entry = (struct entry){now.ticks, ENTRY_FIRST_INIT};
    }
    errno = saved_errno;
    return entry;
}

static void begin_running(enum call call, uint64_t begun_ticks)
{
    struct slot *slot = claim.slot;
    measured.events = claim.events;
    measured.event_cap = claim.event_cap;
    measured.slot = slot;
    if (measured.event_cap)
        tracer_end(tracer_begin(call, slot->head.begun_ns));

    struct reading now = counter_read();
    stretch_start(now);
    slot->call = (uint16_t)call;
    slot->timers[call] = (struct slot_timer){1, now.ticks - begun_ticks};
    slot->initialised = 1;
    slot->head.ready_ns = now.ns;
    slot->head.stage = SLOT_RUNNING;
    set_gate(false);
}

void life_leave_init(enum call call, struct entry entry, struct session session)
{
    if (entry.kind != ENTRY_FIRST_INIT) {
        recorder_leave(call, entry);
        if (entry.kind != ENTRY_IGNORED && measured.slot) {
            measured.slot->initialised++;
            measured.slot->head.stage = SLOT_RUNNING;
        }
        return;
    }

    int saved_errno = errno;
    if (world_identify(&claim.slot->head, session) &&
        pthread_atfork(NULL, NULL, forget_in_child) == 0)
        begin_running(call, entry.ticks);
    else
        gate = 0;
    errno = saved_errno;
}

struct entry life_enter_finalize(enum call call, const void *site)
{
    if (gate & GATE_OWNER && measured.slot->initialised == 1)
        life_control(1, site);
    return recorder_enter_blocking(call, 1U << GROUP_FINALIZE, site);
}

static void stamp_end(enum slot_stage stage)
{
    measured.slot->head.ended_ns = counter_read().ns;
    measured.slot->head.stage = stage;
}

void life_leave_finalize(enum call call, struct entry entry)
{
    recorder_leave(call, entry);
    struct slot *slot = measured.slot;
    if (entry.kind != ENTRY_IGNORED && slot && slot->initialised > 0 && --slot->initialised == 0)
        stamp_end(SLOT_FINALIZED);
}

void life_control(int level, const void *site)
{
    struct slot *slot = measured.slot;
    bool pause = level == 0;
    if (!(gate & GATE_OWNER) || (!pause && level != 1) ||
        pause == (slot_state(slot) == STATE_PAUSED))
        return;

    int64_t since_ns = slot_since_ns(slot);
    unsigned ending = pause ? place_before_call(CALL_Pcontrol, site) : STATE_PAUSED;
    slot->since = stretch_mark_end(ending) << 2 | (pause ? STATE_PAUSED : STATE_WORKING);
    slot->paused_ns += pause ? 0 : slot->anchor_ns - since_ns;
    slot->empty_poll_ticks = 0;
    set_gate(pause);
}

// Work after MPI_Finalize still keeps the other ranks' nodes, so a rank ends with its process.
__attribute__((destructor)) static void record_exit(void)
{
    if (measured.slot && getpid() == measured.slot->head.pid)
        stamp_end(SLOT_EXITED);
}
