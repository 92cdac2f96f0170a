// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/process_table.h"

#include <dirent.h>

#include "schema/abi/instant.h"
#include "schema/base/order.h"

enum { MOST_DEPTH = 64 };

// A process that is being started has its id a moment before it is listed.
enum { LISTINGS_PER_CHANGE = 2 };

struct process_table {
    GHashTable *processes; // by id
    uint64_t last_pid;
    unsigned listing;
    unsigned listings_due;
    guint steps_known; // a hash of the slurmstepds at the last listing
};

static void free_process(void *process)
{
    g_free(((struct listed_process *)process)->history);
    g_free(process);
}

struct process_table *process_table_new(void)
{
    struct process_table *table = g_new0(struct process_table, 1);
    table->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    return table;
}

void process_table_free(struct process_table *table)
{
    g_hash_table_unref(table->processes);
    g_free(table);
}

static struct listed_process *find(const struct process_table *table, pid_t pid)
{
    return g_hash_table_lookup(table->processes, GINT_TO_POINTER(pid));
}

static void list_process(struct process_table *table, struct sysfs *sysfs, pid_t pid, ino_t inode)
{
    struct listed_process *known = find(table, pid);
    if (!known || known->inode != inode) {
        struct proc_stat stat = proc_stat(sysfs, pid);
        if (!stat.state)
            return;
        if (!known || known->started_ns != stat.started_ns) {
            known = g_new(struct listed_process, 1);
            *known = (struct listed_process){pid, stat.parent, stat.session,
                                             .started_ns = stat.started_ns};
            g_hash_table_insert(table->processes, GINT_TO_POINTER(pid), known);
        }
    }
    known->inode = inode;
    known->listing = table->listing;
}

static gboolean is_gone(void *pid, void *process, void *table)
{
    (void)pid;
    return ((struct listed_process *)process)->listing != ((struct process_table *)table)->listing;
}

static bool list_processes(struct process_table *table)
{
    struct sysfs sysfs = {0};
    DIR *entries = opendir("/proc");
    if (!entries)
        return false;
    table->listing++;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (g_ascii_isdigit(entry->d_name[0]))
            list_process(table, &sysfs, (pid_t)strtol(entry->d_name, NULL, 10), entry->d_ino);
    closedir(entries);
    if (!sysfs.incomplete)
        g_hash_table_foreach_remove(table->processes, is_gone, table);
    return !sysfs.incomplete;
}

// `heads` gives a slurmstepd for its own id, and for that of its session.
static pid_t find_stepd(const struct process_table *table, GHashTable *heads,
                        const struct listed_process *process)
{
    for (int depth = 0; process && depth < MOST_DEPTH; depth++) {
        void *stepd = g_hash_table_lookup(heads, GINT_TO_POINTER(process->parent));
        stepd = stepd ? stepd : g_hash_table_lookup(heads, GINT_TO_POINTER(process->session));
        if (process->stepd || stepd)
            return process->stepd ? process->stepd : GPOINTER_TO_INT(stepd);
        const struct listed_process *parent = find(table, process->parent);
        process = parent && parent->started_ns <= process->started_ns ? parent : NULL;
    }
    return 0;
}

static void assign_steps(struct process_table *table, const GArray *stepds)
{
    g_autoptr(GHashTable) heads = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < stepds->len; i++) {
        const struct listed_process *stepd = find(table, g_array_index(stepds, pid_t, i));
        if (!stepd)
            continue;
        g_hash_table_insert(heads, GINT_TO_POINTER(stepd->pid), GINT_TO_POINTER(stepd->pid));
        // slurmd makes a session for each, in a process that then ends.
        if (stepd->session > 1 && !find(table, stepd->session))
            g_hash_table_insert(heads, GINT_TO_POINTER(stepd->session),
                                GINT_TO_POINTER(stepd->pid));
    }
    GHashTableIter all;
    struct listed_process *process = NULL;
    for (g_hash_table_iter_init(&all, table->processes);
         g_hash_table_iter_next(&all, NULL, (void **)&process);) {
        if (!g_hash_table_contains(heads, GINT_TO_POINTER(process->stepd)))
            process->stepd = 0;
        if (!g_hash_table_contains(heads, GINT_TO_POINTER(process->pid)))
            process->stepd = find_stepd(table, heads, process);
    }
}

bool process_table_update(struct process_table *table, const GArray *stepds)
{
    struct sysfs_line load = sysfs_line(NULL, "/proc/loadavg", NULL);
    const char *last = strrchr(load.text, ' ');
    uint64_t last_pid = 0;
    guint steps = 0;
    for (guint i = 0; i < stepds->len; i++)
        steps += (guint)scramble((uint64_t)g_array_index(stepds, pid_t, i));
    if (!last || !sysfs_parse(last + 1, &last_pid) || last_pid == 0 ||
        last_pid != table->last_pid || steps != table->steps_known)
        table->listings_due = LISTINGS_PER_CHANGE;
    if (table->listings_due == 0)
        return true;
    if (!list_processes(table))
        return false;
    assign_steps(table, stepds);
    table->listings_due--;
    table->last_pid = last_pid;
    table->steps_known = steps;
    return true;
}

static int by_start(const void *left, const void *right)
{
    const struct listed_process *a = *(const struct listed_process *const *)left;
    const struct listed_process *b = *(const struct listed_process *const *)right;
    return a->started_ns != b->started_ns ? ORDER(a->started_ns, b->started_ns)
                                          : ORDER(a->pid, b->pid);
}

GPtrArray *process_table_of_step(const struct process_table *table, pid_t stepd)
{
    GPtrArray *members = g_ptr_array_new();
    GHashTableIter all;
    struct listed_process *process = NULL;
    for (g_hash_table_iter_init(&all, table->processes);
         g_hash_table_iter_next(&all, NULL, (void **)&process);)
        if (process->stepd == stepd)
            g_ptr_array_add(members, process);
    g_ptr_array_sort(members, by_start);
    return members;
}

pid_t process_table_stepd(const struct process_table *table, pid_t pid)
{
    const struct listed_process *process = find(table, pid);
    return process ? process->stepd : 0;
}

void process_table_remove(struct process_table *table, pid_t pid)
{
    g_hash_table_remove(table->processes, GINT_TO_POINTER(pid));
}
