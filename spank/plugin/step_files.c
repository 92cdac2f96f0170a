// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/step_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "schema/abi/board_file.h"
#include "schema/abi/clock.h"
#include "schema/abi/drops.h"

enum { AMPLE_BYTES = 1 << 30 };

static int create(const char *path)
{
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool write_start(int fd, const void *data, size_t size)
{
    errno = ENOSPC; // the cause of a short write, which sets none
    return pwrite(fd, data, size, 0) == (ssize_t)size;
}

static bool name_file(char *path, const char *run_dir, const struct ticket *ticket,
                      const char *suffix)
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/%" PRIu32 ".%" PRId32 ".%" PRId64 "%s", run_dir,
                    ticket->job_id, ticket->step_id, ticket->opened_ns, suffix) < PATH_MAX;
}

// Root must not create files for users where a user could have swapped a name.
static const char *check_run_dir(const char *run_dir)
{
    struct stat status;
    if (stat(run_dir, &status) != 0)
        return strerror(errno);
    if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
        return "it must belong to slurmd's user and be writable by nobody else";
    return NULL;
}

// While workviz-node is down, nothing empties the directory, and it is held in memory.
static bool has_room(const char *run_dir, unsigned most_steps)
{
    struct statvfs space;
    if (statvfs(run_dir, &space) == 0 && space.f_bavail < space.f_blocks / 10 &&
        space.f_bavail * space.f_frsize < AMPLE_BYTES)
        return false;

    unsigned steps = 0;
    DIR *files = opendir(run_dir);
    for (const struct dirent *file; files && steps < most_steps && (file = readdir(files));)
        steps += strstr(file->d_name, TICKET_SUFFIX) != NULL;
    if (files)
        closedir(files);
    return steps < most_steps;
}

const char *step_files_open(struct step_files *files, const char *run_dir, unsigned most_steps)
{
    struct ticket *ticket = &files->ticket;
    char draft_path[PATH_MAX];
    char ticket_path[PATH_MAX];
    int board_fd = -1;

    const char *cause = check_run_dir(run_dir);
    if (cause)
        return cause;
    if (!has_room(run_dir, most_steps)) {
        if (ticket->slot_count > 0)
            drops_add(run_dir);
        return "it is full; is workviz-node running?";
    }

    ticket->magic = TICKET_MAGIC;
    ticket->version = TICKET_VERSION;
    ticket->clock_offset_ns = clock_offset_ns();
    ticket->opened_ns = clock_ns(CLOCK_MONOTONIC) + ticket->clock_offset_ns;
    if (!name_file(draft_path, run_dir, ticket, TICKET_DRAFT_SUFFIX) ||
        !name_file(ticket_path, run_dir, ticket, TICKET_SUFFIX) ||
        !name_file(files->board_path, run_dir, ticket, BOARD_SUFFIX))
        return strerror(errno);

    int fd = create(draft_path);
    if (fd < 0)
        return strerror(errno);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 || !write_start(fd, ticket, sizeof *ticket))
        goto failed;
    if (ticket->slot_count > 0) {
        board_fd = create(files->board_path);
        if (board_fd < 0 ||
            !board_create(board_fd, ticket->slot_count, files->event_cap,
                          ticket->clock_offset_ns) ||
            fchown(board_fd, ticket->uid, (gid_t)-1) != 0)
            goto failed;
    }
    if (rename(draft_path, ticket_path) != 0)
        goto failed;

    if (board_fd >= 0)
        close(board_fd);
    files->ticket_fd = fd;
    return NULL;

failed:
    cause = strerror(errno);
    if (board_fd >= 0) {
        unlink(files->board_path);
        close(board_fd);
    }
    unlink(draft_path);
    close(fd);
    return cause;
}

static struct waited_use waited_use(void)
{
    enum { BLOCK_BYTES = 512 };
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    return (struct waited_use){(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * NS_PER_SECOND +
                                   (used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1000,
                               (uint64_t)used.ru_inblock * BLOCK_BYTES,
                               (uint64_t)used.ru_oublock * BLOCK_BYTES,
                               (uint64_t)used.ru_maxrss * 1024};
}

void step_files_close(struct step_files *files)
{
    struct ticket *ticket = &files->ticket;
    if (files->ticket_fd < 0)
        return;

    ticket->closed_ns = clock_ns(CLOCK_MONOTONIC) + ticket->clock_offset_ns;
    ticket->clock_step_ns = clock_offset_ns() - ticket->clock_offset_ns;
    ticket->waited = waited_use();
    // Should this fail, workviz-node finds the lock gone and reports the step as cut short.
    write_start(files->ticket_fd, ticket, sizeof *ticket);
    close(files->ticket_fd);
    files->ticket_fd = -1;
}
