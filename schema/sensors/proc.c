// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/abi/instant.h"

// Fields of /proc/PID/stat, as proc(5) numbers them.
enum {
    STAT_PARENT = 4,
    STAT_SESSION = 6,
    STAT_UTIME = 14,
    STAT_STIME,
    STAT_CUTIME,
    STAT_CSTIME,
    STAT_THREADS = 20,
    STAT_STARTTIME = 22,
    STAT_RSS = 24
};

struct proc_file {
    char text[1024];
    uid_t uid;
};

static struct proc_file read_file(struct sysfs *sysfs, pid_t pid, const char *name)
{
    struct proc_file file = {.uid = (uid_t)-1};
    struct stat status;
    snprintf(file.text, sizeof file.text, "/proc/%d/%s", pid, name);
    int fd = open(file.text, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, file.text, sizeof file.text - 1);
    file.text[MAX(size, 0)] = '\0';
    if (fd < 0) {
        sysfs_note_fault(sysfs);
        return file;
    }
    if (fstat(fd, &status) == 0)
        file.uid = status.st_uid;
    close(fd);
    return file;
}

struct proc_stat proc_stat(struct sysfs *sysfs, pid_t pid)
{
    struct proc_file file = read_file(sysfs, pid, "stat");
    const char *name = strchr(file.text, '(');
    char *at = strrchr(file.text, ')'); // the name may hold anything
    if (!name || !at || strlen(at) < strlen(") S "))
        return (struct proc_stat){0};
    struct proc_stat stat = {.state = at[2], .uid = file.uid};
    *at = '\0';
    g_strlcpy(stat.name, name + 1, sizeof stat.name);

    int64_t fields[STAT_RSS + 1];
    at += 3;
    for (int field = STAT_PARENT; field <= STAT_RSS; field++)
        fields[field] = strtoll(at, &at, 10);
    int64_t tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    stat.parent = (pid_t)fields[STAT_PARENT];
    stat.session = (pid_t)fields[STAT_SESSION];
    stat.threads = (uint32_t)fields[STAT_THREADS];
    stat.cpu_ns = (fields[STAT_UTIME] + fields[STAT_STIME]) * tick_ns;
    stat.reaped_ns = (fields[STAT_CUTIME] + fields[STAT_CSTIME]) * tick_ns;
    stat.started_ns = fields[STAT_STARTTIME] * tick_ns;
    stat.resident_bytes = (uint64_t)(fields[STAT_RSS] * sysconf(_SC_PAGESIZE));
    return stat;
}

struct proc_schedule proc_schedule(pid_t pid)
{
    struct proc_file file = read_file(NULL, pid, "schedstat");
    char *at = NULL;
    int64_t run_ns = strtoll(file.text, &at, 10);
    return (struct proc_schedule){run_ns, strtoll(at, NULL, 10)};
}

struct proc_bytes proc_bytes(pid_t pid)
{
    struct proc_file file = read_file(NULL, pid, "io");
    return (struct proc_bytes){sysfs_field(file.text, "read_bytes:"),
                               sysfs_field(file.text, "write_bytes:")};
}
