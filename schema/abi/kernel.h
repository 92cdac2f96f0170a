// SPDX-License-Identifier: GPL-2.0-or-later
// Files, asked of the kernel directly. These calls are safe after fork and vfork even where another
// preloaded tool wraps libc's, are no cancellation points, and need no version of glibc.
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline int kernel_open(int folder, const char *path, int flags)
{
    return (int)syscall(SYS_openat, folder, path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static inline void kernel_close(int fd)
{
    syscall(SYS_close, fd);
}

static inline ssize_t kernel_read_at(int fd, void *bytes, size_t count, off_t offset)
{
    return syscall(SYS_pread64, fd, bytes, count, offset);
}

// An empty path stands for `folder` itself.
static inline bool kernel_stat(int folder, const char *path, struct stat *status)
{
    return syscall(SYS_newfstatat, folder, path, status, AT_EMPTY_PATH) == 0;
}

static inline bool kernel_allows(const char *path, int access_mode)
{
    return syscall(SYS_faccessat, AT_FDCWD, path, access_mode) == 0;
}
