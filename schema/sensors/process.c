// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/process.h"

#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>

#include "schema/abi/clock.h"
#include "schema/sensors/proc.h"

enum { MOST_SAMPLED = 8, MOST_CPUS = 4096, CROWDED_QUEUE_PERCENT = 25 };

uint32_t process_namespace(pid_t pid)
{
    struct stat status;
    char path[64] = "/proc/self/ns/pid";
    if (pid != 0)
        snprintf(path, sizeof path, "/proc/%d/ns/pid", pid);
    return stat(path, &status) == 0 ? (uint32_t)status.st_ino : 0;
}

// The last of the ids on the line "NSpid:" is that in the process's own namespace.
static pid_t innermost_pid(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *text = sysfs_text(NULL, path);
    char *line = text ? strstr(text, "\nNSpid:\t") : NULL;
    if (!line)
        return 0;
    *strchrnul(line + 1, '\n') = '\0';
    return (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
}

void process_translate(struct live_rank *live_ranks, size_t count)
{
    uint32_t own = process_namespace(0);
    g_autoptr(GPtrArray) foreign = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (live_ranks[i].head.pid_namespace != 0 && live_ranks[i].head.pid_namespace != own)
            g_ptr_array_add(foreign, &live_ranks[i].head);
    g_autoptr(GPtrArray) names = foreign->len > 0 ? sysfs_list(NULL, "/proc") : NULL;
    for (guint i = 0; foreign->len > 0 && i < names->len; i++) {
        pid_t pid = (pid_t)strtol(names->pdata[i], NULL, 10);
        uint32_t namespace = pid > 0 ? process_namespace(pid) : 0;
        pid_t inner = namespace != 0 && namespace != own ? innermost_pid(pid) : 0;
        for (guint j = foreign->len; inner && j-- > 0;) {
            struct slot_head *head = foreign->pdata[j];
            if (head->pid_namespace != namespace || head->pid != inner)
                continue;
            head->pid = pid;
            g_ptr_array_remove_index_fast(foreign, j);
        }
    }
    for (guint i = 0; i < foreign->len; i++)
        ((struct slot_head *)foreign->pdata[i])->pid = 0;
}

bool process_read(const struct slot_head *head, const struct board_owner *owner,
                  struct process *process)
{
    struct proc_stat stat = head->pid > 0 ? proc_stat(NULL, head->pid) : (struct proc_stat){0};
    if (!stat.state || stat.uid != owner->uid)
        return false;
    *process = (struct process){
        .state = proc_is_blocked(stat.state)              ? PROCESS_IN_IO
                 : stat.state == 'T' || stat.state == 't' ? PROCESS_STOPPED
                                                          : PROCESS_LIVE,
        .age_ns = clock_ns(CLOCK_BOOTTIME) - stat.started_ns,
        .cpu_ns = stat.cpu_ns,
        .threads = stat.threads,
    };
    int64_t begun_ns = clock_ns(CLOCK_MONOTONIC) + owner->clock_offset_ns - process->age_ns;
    int64_t slack_ns = NS_PER_SECOND / 4;
    return begun_ns + slack_ns >= owner->opened_ns && begun_ns - slack_ns <= head->begun_ns;
}

struct cpus {
    cpu_set_t sets[MOST_CPUS / CPU_SETSIZE];
};

// Adds the CPUs that a process may run on, and returns how many it has.
static uint32_t add_affinity(pid_t pid, struct cpus *all)
{
    struct cpus own = {0};
    if (sched_getaffinity(pid, sizeof own, own.sets) != 0)
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(own.sets); i++)
        CPU_OR(&all->sets[i], &all->sets[i], &own.sets[i]);
    return (uint32_t)CPU_COUNT_S(sizeof own, own.sets);
}

// Those of the first process, so that a container's limits count as the node's.
static uint32_t node_cpus(void)
{
    struct cpus all = {0};
    add_affinity(1, &all);
    add_affinity(0, &all);
    return (uint32_t)CPU_COUNT_S(sizeof all, all.sets);
}

// Returns the percentage of its life for which the main thread waited for a CPU.
static uint32_t sample_queue(pid_t pid, const struct process *process, uint32_t cpus,
                             struct crowding *crowding)
{
    struct proc_schedule schedule = proc_schedule(pid);
    double main_ns = (double)schedule.run_ns;
    double percent = MIN(100 * (double)schedule.queued_ns / (double)MAX(process->age_ns, 1), 100);

    // Other jobs' load would slow all threads alike, so it cannot raise this.
    double busy_threads = (double)process->cpu_ns / MAX(main_ns, (double)process->age_ns / 50);
    if (cpus < crowding->node_cpus && busy_threads > cpus + 0.6 &&
        percent >= CROWDED_QUEUE_PERCENT) {
        crowding->threads = process->threads;
        crowding->thread_cpus = cpus;
    }
    return (uint32_t)percent;
}

struct crowding process_crowding(const struct live_rank *live_ranks, size_t count,
                                 const struct board_owner *owner)
{
    struct crowding crowding = {.node_cpus = node_cpus()};
    struct cpus allowed = {0};
    uint32_t sampled = 0;
    bool trusted = true;
    for (size_t i = 0; i < count; i++) {
        const struct slot_head *head = &live_ranks[i].head;
        struct process process;
        if (head->stage != SLOT_RUNNING)
            continue;
        uint32_t cpus = head->pid > 0 ? add_affinity(head->pid, &allowed) : 0;
        trusted &= cpus > 0;
        if (crowding.ranks++ % (count / MOST_SAMPLED + 1) != 0 || !trusted)
            continue;
        trusted = process_read(head, owner, &process);
        crowding.queued_percent += trusted ? sample_queue(head->pid, &process, cpus, &crowding) : 0;
        sampled++;
    }
    if (!trusted || sampled == 0)
        return (struct crowding){.ranks = crowding.ranks};
    crowding.allowed_cpus = (uint32_t)CPU_COUNT_S(sizeof allowed, allowed.sets);
    crowding.queued_percent /= sampled;
    return crowding;
}
