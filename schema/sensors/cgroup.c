// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/cgroup.h"

#include <unistd.h>

// A line is NUMBER:CONTROLLERS:PATH, with no controller for version 2. A task's path is
// .../step_N/..., and under version 2 slurmstepd is in step_N/slurm and the tasks in step_N/user.
static char *step_folder(const char *line, const char *controller, const char *own_groups)
{
    g_auto(GStrv) fields = g_strsplit(line, ":", 3);
    if (g_strv_length(fields) < 3)
        return NULL;
    g_auto(GStrv) controllers = g_strsplit(fields[1], ",", 0);
    char *step = strstr(fields[2], "/step_");
    if (!step || (fields[1][0] && !g_strv_contains((const char *const *)controllers, controller)))
        return NULL;
    char *end = strchrnul(step + 1, '/');
    bool has_user = g_str_has_prefix(end, "/user/") || strcmp(end, "/user") == 0;
    if (!fields[1][0] && !has_user)
        return NULL;
    end[has_user ? strlen("/user") : 0] = '\0';
    return strstr(own_groups, fields[2])
               ? NULL
               : g_strconcat(fields[1][0] ? controller : ".", fields[2], NULL);
}

static char *find_file(const char *sysfs_root, char **lines, const char *own_groups,
                       const char *controller, const char *const names[2])
{
    for (; *lines; lines++) {
        g_autofree char *folder = step_folder(*lines, controller, own_groups);
        g_autofree char *path = folder ? g_build_filename(sysfs_root, "fs/cgroup", folder,
                                                          names[folder[0] == '.'], NULL)
                                       : NULL;
        if (path && access(path, R_OK) == 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}

struct cgroup cgroup_find(const char *sysfs_root, const char *groups, const char *own_groups)
{
    g_auto(GStrv) lines = g_strsplit(groups, "\n", 0);
    return (struct cgroup){find_file(sysfs_root, lines, own_groups, "cpuacct",
                                     (const char *[]){"cpuacct.usage", "cpu.stat"}),
                           find_file(sysfs_root, lines, own_groups, "memory",
                                     (const char *[]){"memory.stat", "memory.stat"})};
}

void cgroup_clear(struct cgroup *cgroup)
{
    g_clear_pointer(&cgroup->cpu, g_free);
    g_clear_pointer(&cgroup->memory, g_free);
}

int64_t cgroup_cpu_ns(const struct cgroup *cgroup)
{
    uint64_t ns = 0;
    struct sysfs_line line =
        cgroup->cpu ? sysfs_line(NULL, cgroup->cpu, NULL) : (struct sysfs_line){""};
    return (int64_t)(sysfs_parse(line.text, &ns) ? ns
                                                 : 1000 * sysfs_field(line.text, "usage_usec"));
}

uint64_t cgroup_memory_bytes(const struct cgroup *cgroup)
{
    g_autofree char *text = cgroup->memory ? sysfs_text(NULL, cgroup->memory) : NULL;
    if (!text)
        return 0;
    return strstr(text, "total_rss")
               ? sysfs_field(text, "total_rss") + sysfs_field(text, "total_shmem")
               : sysfs_field(text, "anon") + sysfs_field(text, "shmem");
}
