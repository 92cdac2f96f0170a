// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/use_watch.h"

#include "schema/abi/clock.h"
#include "schema/base/shorthand.h"
#include "spank/node/program_name.h"

// A step is looked at after each small part of its life so far. Once its looks have taken the
// allowance, they are also spaced so as to take a bounded part of a core.
#define LEAST_GAP_NS (NS_PER_SECOND / 20)
#define USUAL_GAP_NS (10 * NS_PER_SECOND)
#define MOST_GAP_NS (60 * NS_PER_SECOND)
#define ALLOWANCE_NS (NS_PER_SECOND / 40)
#define STREAMING_BYTES_PER_NS 0.01 // 10 MB for each second off the CPUs
enum { LOOKS_PER_AGE = 40, GAPS_PER_COST = 8000, MOST_THREADS = 256 };

// What one look finds, over all processes.
struct look {
    int64_t span_ns;  // since the last
    int64_t since_ns; // when that was, on CLOCK_BOOTTIME
    bool counts_states;
    int64_t own_ns;   // the CPU time that living processes have used since
    int64_t total_ns; // all that they, and those that they waited for, have used
    int64_t blocked_ns;
    int64_t runnable_ns;
    struct proc_bytes bytes;
    uint64_t resident_bytes;
};

// For a process that is at work while its main thread sleeps.
static void count_threads(struct look *look, pid_t pid, int64_t span_ns, int64_t *runnable_ns)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GPtrArray) threads = sysfs_list(NULL, folder);
    int64_t running = 0;
    for (guint i = 0; i < MIN(threads->len, MOST_THREADS); i++) {
        char state = proc_stat(NULL, (pid_t)strtol(threads->pdata[i], NULL, 10)).state;
        running += state == 'R';
        look->blocked_ns += proc_is_blocked(state) ? span_ns : 0;
    }
    *runnable_ns = running * span_ns;
}

// The kernel counts how long a main thread was off the CPUs and their queues. Its state at a look
// has only to tell why, which takes far fewer looks than to tell how long.
static void add_states(struct look *look, struct listed_process *process,
                       const struct proc_stat *stat, const struct process_history *before)
{
    struct process_history *now = process->history;
    int64_t span_ns = look->span_ns - CLAMP(stat->started_ns - look->since_ns, 0, look->span_ns);
    int64_t cpu_ns = now->cpu_ns - before->cpu_ns;
    int64_t run_ns = now->schedule.run_ns ? now->schedule.run_ns - before->schedule.run_ns : cpu_ns;
    int64_t on_ns = run_ns + now->schedule.queued_ns - before->schedule.queued_ns;
    if (stat->state != 'R')
        now->was_blocked = proc_is_blocked(stat->state);
    int64_t off_ns = MAX(span_ns - on_ns, 0);
    int64_t bytes = (int64_t)(now->bytes.read + now->bytes.written - before->bytes.read -
                              before->bytes.written);
    // One that mostly queues for a CPU is seldom caught blocked, but its traffic tells.
    bool is_streaming =
        stat->state == 'R' && (double)bytes > STREAMING_BYTES_PER_NS * (double)off_ns;
    int64_t blocked_ns = now->was_blocked || is_streaming ? off_ns : 0;
    now->blocked_ns += blocked_ns;
    look->blocked_ns += blocked_ns;

    int64_t runnable_ns = cpu_ns;
    if (2 * on_ns > span_ns && run_ns > 0) // its other threads queue as much as this one
        runnable_ns = (int64_t)((double)cpu_ns * (double)on_ns / (double)run_ns);
    else if (stat->threads > 1 && !now->was_blocked && !is_streaming &&
             (bytes != 0 || 10 * cpu_ns > span_ns))
        count_threads(look, process->pid, span_ns, &runnable_ns);
    look->runnable_ns += runnable_ns;
}

static void add_program(struct use *use, struct listed_process *process,
                        const struct proc_stat *stat, int64_t cpu_ns)
{
    struct process_history *history = process->history;
    if (strcmp(history->named_as, stat->name) != 0 && stat->state != 'Z') {
        history->program = program_name_read(process->pid, stat->name);
        memcpy(history->named_as, stat->name, sizeof history->named_as);
    }
    if (history->program.executable[0])
        use_program(use, &history->program)->cpu_ns += cpu_ns;
}

static void add_process(struct use_watch *watch, struct look *look, struct listed_process *process,
                        const struct proc_stat *stat)
{
    struct use *use = &watch->so_far.use;
    // After a restart, what it had used by the last look is in the checkpoint.
    bool is_counted =
        !process->history && use->known && !watch->has_looked && stat->started_ns < look->since_ns;
    process->history = process->history ? process->history : g_new0(struct process_history, 1);
    struct process_history before = *process->history;
    struct process_history *now = process->history;
    now->cpu_ns = stat->cpu_ns;
    now->schedule = proc_schedule(process->pid);
    now->bytes = proc_bytes(process->pid);
    look->total_ns += stat->cpu_ns + stat->reaped_ns;
    look->bytes.read += now->bytes.read;
    look->bytes.written += now->bytes.written;
    look->resident_bytes += stat->resident_bytes;
    if (is_counted)
        return;

    look->own_ns += now->cpu_ns - before.cpu_ns;
    if (now->cpu_ns > before.cpu_ns)
        add_program(use, process, stat, now->cpu_ns - before.cpu_ns);
    if (look->counts_states && stat->state != 'Z')
        add_states(look, process, stat, &before);
    if (now->blocked_ns > use->most_blocked_ns) {
        use->most_blocked_ns = now->blocked_ns;
        watch->so_far.most_blocked_pid = process->pid;
    }
}

// Slurm moves a task to its cgroups before the task's program starts.
static void find_cgroup(struct use_watch *watch, const char *sysfs_root, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/cgroup", pid);
    g_autofree char *groups = sysfs_text(NULL, path);
    g_autofree char *own_groups = sysfs_text(NULL, "/proc/self/cgroup");
    watch->knows_cgroup = groups && own_groups;
    if (watch->knows_cgroup)
        watch->cgroup = cgroup_find(sysfs_root, groups, own_groups);
}

// A parent is read before its child, so that one which is waited for meanwhile is not counted
// twice.
static void read_processes(struct use_watch *watch, struct look *look, struct process_table *table,
                           const char *sysfs_root)
{
    struct proc_stat stepd = proc_stat(NULL, watch->stepd);
    look->total_ns = stepd.reaped_ns;
    g_autoptr(GPtrArray) processes = process_table_of_step(table, watch->stepd);
    EACH_POINTER(struct listed_process, process, processes) {
        struct sysfs sysfs = {0};
        struct proc_stat stat = proc_stat(&sysfs, process->pid);
        if (stat.state && stat.started_ns == process->started_ns) {
            add_process(watch, look, process, &stat);
            if (!watch->knows_cgroup && strcmp(stat.name, stepd.name) != 0 && stat.state != 'Z')
                find_cgroup(watch, sysfs_root, process->pid);
        } else if (!sysfs.incomplete) {
            process_table_remove(table, process->pid);
        }
    }
}

// A span that is much longer than planned, as when this daemon was down, has too few looks.
static bool is_watched(const struct use_watch *watch, int64_t until_ns)
{
    int64_t planned_ns = MAX(watch->due_ns - watch->so_far.looked_ns, 0);
    return until_ns - watch->so_far.looked_ns <= 2 * planned_ns + NS_PER_SECOND;
}

// Each figure that is compared is too low, if anything: the sum over living processes lacks those
// that nobody waited for, and the sum of their growth those that came and went between looks.
static void add_totals(struct use_so_far *so_far, int64_t from_ns, const struct look *look,
                       int64_t cpu_ns, uint64_t memory_bytes)
{
    struct use *use = &so_far->use;
    int64_t more_ns = MAX(look->own_ns, MAX(look->total_ns, cpu_ns) - use->cpu_ns);
    use_add_to_bins(use, so_far->looked_ns - from_ns, so_far->looked_ns + look->span_ns - from_ns,
                    (struct use_bin){more_ns, look->blocked_ns});
    use->cpu_ns += more_ns;
    use->blocked_ns += look->blocked_ns;
    use->runnable_ns += look->runnable_ns;
    use->read_bytes = MAX(use->read_bytes, look->bytes.read);
    use->written_bytes = MAX(use->written_bytes, look->bytes.written);
    use->peak_memory_bytes = MAX(use->peak_memory_bytes, memory_bytes);
    use->known |= USE_TOTALS;
    so_far->looked_ns += look->span_ns;
}

void use_watch_look(struct use_watch *watch, struct process_table *table, const char *sysfs_root,
                    bool stopped, int64_t now_ns)
{
    int64_t cost_ns = -clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t span_ns = MAX(now_ns - watch->so_far.looked_ns, 1);
    bool watched = is_watched(watch, now_ns);
    struct look look = {span_ns, clock_ns(CLOCK_BOOTTIME) - span_ns,
                        .counts_states = watched && !stopped};
    read_processes(watch, &look, table, sysfs_root);
    int64_t cgroup_ns = cgroup_cpu_ns(&watch->cgroup);
    look.own_ns = cgroup_ns > 0 ? 0 : look.own_ns;
    add_totals(&watch->so_far, watch->from_ns, &look, cgroup_ns,
               watch->cgroup.memory ? cgroup_memory_bytes(&watch->cgroup) : look.resident_bytes);
    watch->so_far.watched_ns += watched ? span_ns : 0;
    watch->blocked_threads = (double)look.blocked_ns / (double)span_ns;
    watch->runnable_threads = (double)look.runnable_ns / (double)span_ns;
    watch->has_looked = true;

    cost_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID);
    watch->spent_ns += cost_ns;
    int64_t gap_ns = CLAMP((now_ns - watch->from_ns) / LOOKS_PER_AGE, LEAST_GAP_NS, USUAL_GAP_NS);
    if (watch->spent_ns > ALLOWANCE_NS)
        gap_ns = CLAMP(GAPS_PER_COST * cost_ns, gap_ns, MOST_GAP_NS);
    watch->due_ns = now_ns + gap_ns;
}

struct use use_watch_finish(const struct use_watch *watch, const struct ticket *ticket,
                            int64_t to_ns)
{
    struct use_so_far so_far = watch->so_far;
    int64_t span_ns = MAX(to_ns - so_far.looked_ns, 0);
    bool watched = watch->stepd && is_watched(watch, to_ns);
    const struct waited_use *waited = &ticket->waited;
    struct look last = {span_ns, .total_ns = waited->cpu_ns,
                        .bytes = {waited->read_bytes, waited->written_bytes}};
    if (watched) {
        last.blocked_ns = (int64_t)(watch->blocked_threads * (double)span_ns);
        last.runnable_ns = (int64_t)(watch->runnable_threads * (double)span_ns);
        so_far.watched_ns += span_ns;
    }
    add_totals(&so_far, watch->from_ns, &last, 0, waited->largest_bytes);

    // Without looks, what was not waited for is missing; Slurm may know more.
    bool whole = 10 * so_far.watched_ns >= 9 * (to_ns - watch->from_ns);
    so_far.use.known = whole ? USE_TOTALS | USE_STATES : 0;
    so_far.use.known |= so_far.watched_ns > 0 && watched && watch->has_looked ? USE_TOTALS : 0;
    so_far.use.bin_count = whole ? so_far.use.bin_count : 0;
    return so_far.use;
}
