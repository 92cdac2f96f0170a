// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/lifecycle.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "schema/abi/board_file.h"
#include "schema/abi/obstacle.h"
#include "spank/shim/claim.h"
#include "spank/shim/places.h"
#include "spank/shim/stretch.h"
#include "spank/shim/team.h"
#include "spank/shim/threads.h"
#include "spank/shim/tracer.h"

static struct claim claim;
static atomic_flag claimed = ATOMIC_FLAG_INIT; // for MPI
static atomic_flag tried_solo = ATOMIC_FLAG_INIT;
static bool is_forked; // from a process that was measured, whose tables it has
static int64_t first_queued_ns;

// The number that follows the first `mark` in a text; 0 if there is none.
static int64_t number_after(const char *text, char mark)
{
    int64_t number = 0;
    for (const char *digit = strchr(text, mark); digit && *++digit >= '0' && *digit <= '9';)
        number = 10 * number + (*digit - '0');
    return number;
}

// For how long the main thread has waited for a CPU; 0 if the kernel does not say.
static int64_t queued_ns(void)
{
    char text[64] = "";
    int fd = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    return length > 0 ? number_after(text, ' ') : 0;
}

static uint32_t pid_namespace(void)
{
    char link[32] = ""; // as "pid:[4026531836]"
    return readlink("/proc/self/ns/pid", link, sizeof link - 1) > 0
               ? (uint32_t)number_after(link, '[')
               : 0;
}

static void set_owner_gate(bool paused)
{
    uint32_t groups = ((1U << GROUP_COUNT) - 1) & ~measured.slot->left_out;
    measured.owner_gate = GATE_OWNER | (paused ? 0 : groups | GATE_REGIONS);
}

static void forget_in_child(void)
{
    claim_forget(&claim);
    lanes_forget();
    measured = (struct measured){0};
    rank_sampler = (struct sampler){0}; // the kernel does not copy its ring
    member = (struct member){0};
    gate = 0;
    is_forked = true;
}

// Returns the process's first reading.
static struct reading describe_process(struct slot *slot)
{
    if (readlink("/proc/self/exe", slot->executable, SLOT_PATH_BYTES - 1) < 0)
        slot->executable[0] = '\0';
    call_groups_parse(getenv(LEAVE_OUT_VARIABLE), &measured.left_out);
    slot->left_out = measured.left_out & ((1U << GROUP_COUNT) - 1);
    slot->head.pid = getpid();
    slot->head.pid_namespace = pid_namespace();
    return counter_set_offset(claim.clock_offset_ns);
}

static void start_stretches(struct slot *slot, struct reading origin)
{
    first_queued_ns = slot->head.solo ? 0 : queued_ns();
    measured.slot = slot;
    stretch_start(origin);
    lanes_origin = origin;
    slot->head.ready_ns = origin.ns;
}

// A program for musl may have been handed the shim unseen, as in a container.
bool lifecycle_is_wanted(void)
{
    bool has_glibc = objects_lookup("gnu_get_libc_version");
    if (!has_glibc)
        obstacle_note_here(OBSTACLE_OTHER_LIBC, NULL);
    return has_glibc && board_variable_before(environ, NULL);
}

bool lifecycle_follows_threads(void)
{
    uint32_t left_out = 0;
    call_groups_parse(getenv(LEAVE_OUT_VARIABLE), &left_out);
    if (left_out >> LEAVE_OUT_THREADS & 1 || !lifecycle_is_wanted())
        return false;
    int saved_errno = errno;
    counter_start();
    errno = saved_errno;
    return true;
}

void lifecycle_start_solo(void)
{
    static THREAD_LOCAL bool tried;
    if (tried)
        return;
    tried = true;
    int saved_errno = errno;
    if (syscall(SYS_gettid) == getpid() && !atomic_flag_test_and_set(&tried_solo) &&
        pthread_atfork(NULL, NULL, forget_in_child) == 0 && claim_slot(&claim, true)) {
        struct slot *slot = claim.slot;
        struct reading origin = describe_process(slot);
        // A node's first sampler takes tens of milliseconds to start, which is not the program's.
        struct reading before = counter_read();
        sampler_start(&rank_sampler, &slot->spots);
        struct reading after = counter_read();
        origin.ticks += after.ticks - before.ticks;
        origin.ns += after.ns - before.ns;
        slot->left_out = 0;
        slot->head.solo = slot->head.world_size = 1;
        slot->head.launch = claim_index();
        slot->head.begun_ns = origin.ns;
        team_own_solo();
        start_stretches(slot, origin);
        slot->head.stage = SLOT_RUNNING;
    }
    errno = saved_errno;
}

// Its lanes begin again with the rank, which they cannot while their threads run.
static void end_solo(struct slot *slot)
{
    slot->team.unseen |= slot->team.region != 0;
    slot->team.foreign_ticks = 0;
    slot->head.solo = 0;
    slot->site = 0;
}

struct entry lifecycle_enter_init(enum call call)
{
    if (gate != 0 || atomic_flag_test_and_set(&claimed))
        return recorder_enter_working(call, 1U << GROUP_INIT);

    int saved_errno = errno;
    struct entry entry = {.kind = ENTRY_IGNORED};
    bool was_solo = atomic_flag_test_and_set(&tried_solo) && measured.slot;
    if (is_forked) {
        obstacle_note_here(OBSTACLE_UNSEEN_INIT, NULL);
    } else if (was_solo || claim_slot(&claim, false)) {
        struct slot *slot = claim.slot;
        end_solo(slot);
        describe_process(slot);
        struct reading now = counter_read();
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

    sampler_start(&rank_sampler, &slot->spots);
    struct reading now = counter_read();
    start_stretches(slot, now);
    slot->call = (uint16_t)call;
    slot->timers[call] = (struct slot_timer){1, now.ticks - begun_ticks};
    slot->initialised = 1;
    slot->head.stage = SLOT_RUNNING;
    set_owner_gate(false);
    gate = measured.owner_gate;
}

void lifecycle_leave_init(enum call call, struct entry entry, struct session session)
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

struct entry lifecycle_enter_finalize(enum call call, const void *site)
{
    if (measured.slot && measured.slot->initialised == 1)
        lifecycle_control(1, site);
    return recorder_enter_blocking(call, 1U << GROUP_FINALIZE, site);
}

static void stamp_end(enum slot_stage stage)
{
    measured.slot->head.ended_ns = counter_read().ns;
    measured.slot->head.stage = stage;
}

void lifecycle_leave_finalize(enum call call, struct entry entry)
{
    recorder_leave(call, entry);
    struct slot *slot = measured.slot;
    if (entry.kind != ENTRY_IGNORED && slot && slot->initialised > 0 && --slot->initialised == 0)
        stamp_end(SLOT_FINALIZED);
}

static bool is_paused(void)
{
    return slot_state(measured.slot) == STATE_PAUSED;
}

static void set_paused(bool pause, const void *site)
{
    struct slot *slot = measured.slot;
    int64_t since_ns = slot_since_ns(slot);
    unsigned ending = pause ? place_before_call(CALL_Pcontrol, site) : STATE_PAUSED;
    slot->since = stretch_mark_end(ending) << 2 | (pause ? STATE_PAUSED : STATE_WORKING);
    slot->paused_ns += pause ? 0 : slot->anchor_ns - since_ns;
    slot->empty_poll_ticks = 0;
    set_owner_gate(pause);
    if (gate & GATE_OWNER)
        gate = measured.owner_gate;
}

void lifecycle_control(int level, const void *site)
{
    bool pause = level == 0;
    if (!measured.owner_gate || (!pause && level != 1) || pause == is_paused() || !threads_hold())
        return;
    if (pause != is_paused()) // another thread may have come first
        set_paused(pause, site);
    threads_release();
}

// Work after MPI_Finalize still keeps the other ranks' nodes, so a rank ends with its process.
__attribute__((destructor)) static void record_exit(void)
{
    if (measured.slot && getpid() == measured.slot->head.pid &&
        measured.slot->head.stage >= SLOT_RUNNING) {
        stamp_end(SLOT_EXITED);
        measured.slot->queued_ns = queued_ns() - first_queued_ns;
        sampler_finish(&rank_sampler);
        lanes_finish();
    }
    if (!atomic_flag_test_and_set(&claimed) && world_has_started())
        obstacle_note_here(OBSTACLE_UNSEEN_INIT, NULL);
}
