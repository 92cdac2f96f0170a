// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/watch.h"

#include "schema/base/order.h"
#include "schema/record/board_reader.h"

#define LEAST_LULL_NS (NS_PER_SECOND / 2)
#define LEAST_CPU_SAMPLE_NS (2 * NS_PER_SECOND / 5) // the kernel counts in hundredths of a second
#define MOST_SCAN_GAP_NS (5 * NS_PER_SECOND)
#define MOST_CROWDING_GAP_NS (600 * NS_PER_SECOND)

// A rank's CPU time when it was first seen in this lull.
struct cpu_mark {
    pid_t pid;
    int64_t at_ns;
    int64_t cpu_ns;
};

// What changes when a rank does anything but wait or work.
struct signature {
    uint64_t calls;
    uint32_t live;
    uint32_t killed; // dead without having exited
};

struct watch {
    struct board_owner owner;
    uint32_t slot_count;
    int64_t stall_ns;
    struct part *texts;

    // While this slot's rank completes calls, there is no lull.
    uint32_t probed_slot;
    uint64_t probed_calls;
    int64_t moved_ns; // some rank has completed a call since this time
    int64_t looked_ns;
    uint32_t gone;

    // Dead ranks' slots are read once, as a script may leave thousands.
    GArray *ended_ns; // int64_t for each slot; 0 until its rank is dead
    struct signature dead;

    int64_t scanned_ns;
    struct signature signature;
    bool in_lull;
    struct lull lull;
    struct cpu_mark marks[LULL_MOST_NAMED + 1];
    struct port_reading first_ports;
    GArray *lulls;

    int64_t crowding_due_ns;
    struct crowding crowding;
};

struct watch *watch_new(struct board_owner owner, uint32_t slot_count, int64_t stall_ns)
{
    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){owner,
                            slot_count,
                            stall_ns,
                            part_new(),
                            .ended_ns = g_array_new(false, true, sizeof(int64_t)),
                            .lulls = g_array_new(false, false, sizeof(struct lull))};
    return watch;
}

void watch_free(struct watch *watch)
{
    part_free(watch->texts);
    port_reading_clear(&watch->first_ports);
    g_array_unref(watch->ended_ns);
    g_array_unref(watch->lulls);
    g_free(watch);
}

static int lasting_then_longest_first(const void *left, const void *right)
{
    const struct lull *a = left;
    const struct lull *b = right;
    int64_t longer_ns = (b->to_ns - b->from_ns) - (a->to_ns - a->from_ns);
    return a->lasted != b->lasted ? b->lasted - a->lasted : ORDER(longer_ns, 0);
}

static void end_lull(struct watch *watch, int64_t moved_ns)
{
    if (watch->in_lull && watch->lull.to_ns - watch->lull.from_ns >= LEAST_LULL_NS) {
        g_array_append_val(watch->lulls, watch->lull);
        g_array_sort(watch->lulls, lasting_then_longest_first);
        g_array_set_size(watch->lulls, MIN(watch->lulls->len, READINGS_MOST_LULLS));
    }
    watch->in_lull = false;
    watch->moved_ns = moved_ns;
    memset(watch->marks, 0, sizeof watch->marks);
    port_reading_clear(&watch->first_ports);
}

struct scan {
    int board;
    int64_t now_ns;
    struct signature signature;
    int64_t begun_ns;   // the first live rank entered MPI_Init
    int64_t changed_ns; // the last rank began its present wait or work
    bool paused;
    uint32_t ended;     // since then
    GArray *live_ranks; // of the live ranks that have not finalized
    GArray *slots;      // uint32_t, for each of those
};

static void add_live_rank(struct watch *watch, struct scan *scan, uint32_t slot,
                          const struct live_rank *live)
{
    scan->signature.live++;
    scan->paused |= live->paused;
    scan->begun_ns = MIN(scan->begun_ns, live->head.begun_ns);
    if (live->since_ns >= scan->changed_ns) {
        scan->changed_ns = MIN(live->since_ns, scan->now_ns);
        watch->probed_slot = slot;
        watch->probed_calls = live->completed_calls;
    }
    g_array_append_vals(scan->live_ranks, live, 1);
    g_array_append_val(scan->slots, slot);
}

static void read_slots(struct watch *watch, struct scan *scan, const int64_t *gone_ns)
{
    uint32_t count = MIN(board_claimed(scan->board), watch->slot_count);
    g_array_set_size(watch->ended_ns, MAX(count, watch->ended_ns->len));
    int64_t *ended_ns = (int64_t *)watch->ended_ns->data;
    for (uint32_t slot = 0; slot < count; slot++) {
        struct live_rank live;
        if (ended_ns[slot] || !live_rank_read(scan->board, slot, scan->now_ns, &live))
            continue;
        bool gone = !gone_ns || gone_ns[slot];
        (gone ? &watch->dead : &scan->signature)->calls += live.completed_calls + 1;
        if (gone) {
            bool exited = live.head.stage == SLOT_EXITED;
            ended_ns[slot] = exited    ? MAX(live.head.ended_ns, 1)
                             : gone_ns ? gone_ns[slot]
                                       : scan->now_ns;
            watch->dead.killed += !exited;
        } else if (live.head.stage > SLOT_RUNNING) {
            scan->ended++;
        } else {
            add_live_rank(watch, scan, slot, &live);
        }
    }
    scan->signature.calls += watch->dead.calls;
    scan->signature.killed = watch->dead.killed;
    for (uint32_t slot = 0; slot < count; slot++)
        scan->ended += ended_ns[slot] && ended_ns[slot] > scan->begun_ns;
}

static struct cpu_use sample_cpu(const struct watch *watch, const struct slot_head *head,
                                 int64_t now_ns, struct cpu_mark *mark)
{
    struct process process;
    if (!process_read(head, &watch->owner, &process))
        return (struct cpu_use){0};
    if (mark->pid != head->pid)
        *mark = (struct cpu_mark){head->pid, now_ns, process.cpu_ns};
    int64_t elapsed_ns = now_ns - mark->at_ns;
    if (elapsed_ns < LEAST_CPU_SAMPLE_NS)
        return (struct cpu_use){process.state == PROCESS_STOPPED ? PROCESS_STOPPED : 0, 0};
    double percent = 100 * (double)(process.cpu_ns - mark->cpu_ns) / (double)elapsed_ns;
    return (struct cpu_use){process.state, (uint32_t)CLAMP(percent + 0.5, 0, 1e6)};
}

static uint32_t rank_of(const struct live_rank *live)
{
    return live->head.stage == SLOT_STARTING ? LULL_NO_RANK : live->head.rank;
}

static struct lull_rank name_rank(struct watch *watch, const struct scan *scan, guint index,
                                  struct cpu_mark *mark)
{
    const struct live_rank *live = &g_array_index(scan->live_ranks, struct live_rank, index);
    struct lull_rank named = {rank_of(live), LULL_NO_PLACE,
                              sample_cpu(watch, &live->head, scan->now_ns, mark)};
    struct part_place place;
    if (live_rank_place(scan->board, g_array_index(scan->slots, uint32_t, index), scan->now_ns,
                        watch->texts, &place))
        named.place = place;
    return named;
}

// Keeps the indexes of the `most` lowest ranks, in order.
static void keep_lowest(const struct scan *scan, guint index, guint *kept, uint32_t *count,
                        uint32_t most)
{
    const struct live_rank *live_ranks = (const struct live_rank *)scan->live_ranks->data;
    uint32_t at = *count;
    for (; at > 0 && rank_of(&live_ranks[kept[at - 1]]) > rank_of(&live_ranks[index]); at--)
        if (at < most)
            kept[at] = kept[at - 1];
    if (at < most)
        kept[at] = index;
    *count = MIN(*count + 1, most);
}

// Returns whether every rank that it looked at is stopped, as in a suspended job.
static bool describe_ranks(struct watch *watch, const struct scan *scan, struct lull *lull)
{
    guint named[LULL_MOST_NAMED] = {0};
    guint waiter = 0;
    uint32_t waiters = 0;
    for (guint i = 0; i < scan->live_ranks->len; i++) {
        const struct live_rank *live = &g_array_index(scan->live_ranks, struct live_rank, i);
        if (live->waiting || live->head.stage == SLOT_STARTING) {
            lull_add_waiting(lull, (struct lull_call){call_name(live->call), 1, rank_of(live)});
            keep_lowest(scan, i, &waiter, &waiters, 1);
        } else {
            lull->outside++;
            keep_lowest(scan, i, named, &lull->named_count, LULL_MOST_NAMED);
        }
    }
    if (waiters > 0)
        lull->waiter = name_rank(watch, scan, waiter, &watch->marks[LULL_MOST_NAMED]);
    bool stopped = waiters == 0 || lull->waiter.cpu.state == PROCESS_STOPPED;
    for (uint32_t i = 0; i < lull->named_count; i++) {
        lull->named[i] = name_rank(watch, scan, named[i], &watch->marks[i]);
        stopped &= lull->named[i].cpu.state == PROCESS_STOPPED;
    }
    return stopped;
}

static struct traffic count_traffic(struct watch *watch, int64_t from_ns,
                                    const struct port_reading *ports)
{
    if (!ports->ports || ports->at_ns + watch->owner.clock_offset_ns < from_ns)
        return (struct traffic){0};
    if (!watch->first_ports.ports)
        port_reading_set(&watch->first_ports, ports);
    return ports_traffic(&watch->first_ports, ports);
}

static void continue_lull(struct watch *watch, const struct scan *scan,
                          const struct port_reading *ports)
{
    struct lull lull = {
        .from_ns = watch->in_lull
                       ? watch->lull.from_ns
                       : MAX(MAX(scan->changed_ns, watch->moved_ns), watch->owner.opened_ns),
        .to_ns = scan->now_ns,
        .ended = scan->ended,
        .waiter.place = LULL_NO_PLACE,
    };
    if (describe_ranks(watch, scan, &lull) || scan->paused) {
        end_lull(watch, scan->now_ns);
        lull.from_ns = scan->now_ns;
    }
    lull.from_ns = MIN(lull.from_ns, lull.to_ns);
    lull.traffic = count_traffic(watch, lull.from_ns, ports);
    watch->lull = lull;
    watch->in_lull = true;
}

static void sample_crowding(struct watch *watch, const struct scan *scan)
{
    struct crowding crowding = process_crowding((const struct live_rank *)scan->live_ranks->data,
                                                scan->live_ranks->len, &watch->owner);
    if (crowding.ranks >= watch->crowding.ranks &&
        (crowding.allowed_cpus || !watch->crowding.ranks))
        watch->crowding = crowding;
    int64_t age_ns = scan->now_ns - watch->owner.opened_ns;
    watch->crowding_due_ns =
        scan->now_ns + MIN(crowding.ranks ? age_ns / 2 : age_ns / 8, MOST_CROWDING_GAP_NS);
}

// With no `gone_ns`, all ranks are gone.
static void scan_board(struct watch *watch, int board, int64_t now_ns, const int64_t *gone_ns,
                       const struct port_reading *ports)
{
    g_autoptr(GArray) live_ranks = g_array_new(false, false, sizeof(struct live_rank));
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(uint32_t));
    struct scan scan = {board, now_ns, .begun_ns = now_ns, .live_ranks = live_ranks,
                        .slots = slots};
    struct signature before = watch->signature;
    read_slots(watch, &scan, gone_ns);
    process_translate((struct live_rank *)live_ranks->data, live_ranks->len);
    if (scan.signature.calls != before.calls) {
        end_lull(watch, MAX(watch->moved_ns, watch->scanned_ns));
    } else if (scan.signature.live != before.live) {
        // Ranks that exit with none waiting for them may only have left out MPI_Finalize.
        watch->lull.lasted = watch->lull.waiting > 0 || scan.signature.killed > before.killed;
        watch->lull.to_ns = now_ns;
        end_lull(watch, now_ns);
    }
    watch->signature = scan.signature;
    watch->scanned_ns = now_ns;
    if (scan.signature.live > 0)
        continue_lull(watch, &scan, ports);
    if (now_ns >= watch->crowding_due_ns && watch->stall_ns > 0)
        sample_crowding(watch, &scan);
}

static bool probed_rank_moved(struct watch *watch, int board, int64_t now_ns)
{
    struct live_rank live;
    if (!live_rank_read(board, watch->probed_slot, now_ns, &live) ||
        live.completed_calls == watch->probed_calls)
        return false;
    watch->probed_calls = live.completed_calls;
    return true;
}

// A lull can matter only once it is a good part of the setting, or of the step so far.
static bool is_scan_due(const struct watch *watch, int64_t now_ns)
{
    int64_t horizon_ns = MIN(watch->stall_ns, now_ns - watch->owner.opened_ns);
    return now_ns - watch->moved_ns >= horizon_ns / 4 &&
           now_ns - watch->scanned_ns >= MIN(horizon_ns / 16, MOST_SCAN_GAP_NS);
}

void watch_look(struct watch *watch, int board, int64_t now_ns, const int64_t *gone_ns,
                const struct port_reading *ports)
{
    uint32_t claimed = MIN(board_claimed(board), watch->slot_count);
    uint32_t gone = 0;
    for (uint32_t slot = 0; slot < claimed; slot++)
        gone += gone_ns[slot] != 0;
    if (claimed == 0)
        return;

    bool moved = probed_rank_moved(watch, board, now_ns);
    if (moved)
        end_lull(watch, watch->looked_ns);
    if (watch->stall_ns == 0 || now_ns >= watch->crowding_due_ns ||
        (watch->in_lull && gone != watch->gone) || (!moved && is_scan_due(watch, now_ns)))
        scan_board(watch, board, now_ns, gone_ns, ports);
    watch->looked_ns = now_ns;
    watch->gone = gone;
}

const struct lull *watch_present(const struct watch *watch)
{
    return watch->in_lull ? &watch->lull : NULL;
}

void watch_finish(struct watch *watch, int board, int64_t closed_ns, struct readings *readings)
{
    if (watch->in_lull)
        scan_board(watch, board, MAX(closed_ns, watch->scanned_ns), NULL,
                   &(struct port_reading){0});
    g_array_append_vals(readings->lulls, watch->lulls->data, watch->lulls->len);
    readings->stall_ns = watch->stall_ns;
    readings->crowding = watch->crowding;
}
