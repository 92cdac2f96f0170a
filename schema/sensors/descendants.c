// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/descendants.h"

#include "schema/sensors/proc.h"

enum { MOST_MEMBERS = 16 * 1024, MOST_DEPTH = 64 };

// As ps shows it; 0 if the process has ended.
static char state_letter(struct sysfs *sysfs, pid_t pid)
{
    struct proc_stat stat = proc_stat(sysfs, pid);
    if (stat.state != 'Z' && stat.state != 'X')
        return stat.state;
    // Its first thread may have left the others at work.
    return stat.threads > 1 ? 'R' : 0;
}

// A line of /proc/PID/cgroup is "0::PATH" for version 2, and "N:freezer:PATH" for version 1.
static bool is_frozen(struct sysfs *sysfs, pid_t pid)
{
    static const char *const kinds[][4] = {{":freezer:", "freezer", "freezer.state", "FROZEN"},
                                           {"0::", "", "cgroup.events", "frozen 1"}};
    g_autofree char *file = g_strdup_printf("/proc/%d/cgroup", pid);
    g_autofree char *groups = sysfs_text(sysfs, file);
    for (size_t i = 0; groups && i < G_N_ELEMENTS(kinds); i++) {
        const char *line = strstr(groups, kinds[i][0]);
        if (!line)
            continue;
        line += strlen(kinds[i][0]);
        g_autofree char *path = g_strdup_printf("%s/fs/cgroup/%s%.*s/%s", sysfs->root, kinds[i][1],
                                                (int)strcspn(line, "\n"), line, kinds[i][2]);
        g_autofree char *state = sysfs_text(sysfs, path);
        if (state && strstr(state, kinds[i][3]))
            return true;
    }
    return false;
}

enum descendant_state descendant_state(struct sysfs *sysfs, pid_t pid)
{
    char letter = state_letter(sysfs, pid);
    if (!letter)
        return DESCENDANT_GONE;
    return letter == 'T' || (letter != 'R' && is_frozen(sysfs, pid)) ? DESCENDANT_STOPPED
                                                                     : DESCENDANT_RUNS;
}

// Each thread lists the children that it made.
static void add_children(struct sysfs *sysfs, pid_t pid, GArray *pids)
{
    g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GPtrArray) threads = sysfs_list(sysfs, tasks);
    for (guint i = 0; i < threads->len; i++) {
        g_autofree char *path = g_build_filename(tasks, threads->pdata[i], "children", NULL);
        g_autofree char *list = sysfs_text(sysfs, path);
        char *at = list;
        for (pid_t child; at && (child = (pid_t)strtol(at, &at, 10)) > 0;)
            g_array_append_val(pids, child);
    }
}

pid_t descendant_leaf(struct sysfs *sysfs, pid_t ancestor)
{
    pid_t leaf = 0;
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(pid_t));
    for (int depth = 0; depth < MOST_DEPTH; depth++) {
        add_children(sysfs, leaf ? leaf : ancestor, g_array_set_size(children, 0));
        guint i = 0;
        while (i < children->len && !state_letter(sysfs, g_array_index(children, pid_t, i)))
            i++;
        if (i == children->len)
            break;
        leaf = g_array_index(children, pid_t, i);
    }
    return leaf;
}

bool descendants_are_stopped(struct sysfs *sysfs, pid_t ancestor)
{
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(pid_t));
    add_children(sysfs, ancestor, members);
    for (guint i = 0; i < members->len; i++) {
        pid_t pid = g_array_index(members, pid_t, i);
        if (i == MOST_MEMBERS || descendant_state(sysfs, pid) == DESCENDANT_RUNS)
            return false;
        add_children(sysfs, pid, members);
    }
    return true;
}
