// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_fail(GError **error, const char *path, int cause)
{
    g_set_error(error, ERRNO_DOMAIN, cause, "%s: %s", path, g_strerror(cause));
    return false;
}

int file_errno(const GError *error)
{
    return error && error->domain == ERRNO_DOMAIN ? error->code : 0;
}

// Closes `fd`. If it is -1, errno has the cause.
static char *read_all(int fd, const char *path, size_t most, size_t *size, GError **error)
{
    if (fd < 0) {
        file_fail(error, path, errno);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    char block[16 * 1024];
    ssize_t count = -1;

    while (text->len <= most && (count = read(fd, block, sizeof block)) > 0)
        g_string_append_len(text, block, count);
    int cause = errno;
    close(fd);

    if (count < 0) {
        file_fail(error, path, cause);
        return NULL;
    }
    if (text->len > most) {
        error_set_as(error, ERROR_TOO_LARGE, "%s: over the limit of %zu bytes", path, most);
        return NULL;
    }
    if (size)
        *size = text->len;
    return g_string_free(g_steal_pointer(&text), false);
}

char *file_read(const char *path, size_t most, size_t *size, GError **error)
{
    return read_all(open(path, O_RDONLY | O_CLOEXEC), path, most, size, error);
}

char *file_read_regular(const char *path, size_t most, size_t *size, GError **error)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, &status) != 0 || S_ISREG(status.st_mode))
        return read_all(fd, path, most, size, error);
    close(fd);
    error_set(error, "%s: not a regular file", path);
    return NULL;
}

static bool write_all(int fd, const char *bytes, size_t size)
{
    for (ssize_t count; size > 0; bytes += count, size -= (size_t)count)
        if ((count = write(fd, bytes, size)) < 0)
            return false;
    return true;
}

bool file_draft(const char *path, const void *bytes, size_t size, bool durable, GError **error)
{
    g_autofree char *draft = g_strconcat(path, FILE_DRAFT_SUFFIX, NULL);
    unlink(draft);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return file_fail(error, path, errno);
    int cause = write_all(fd, bytes, size) && (!durable || fsync(fd) == 0) ? 0 : errno;
    if (close(fd) != 0 && cause == 0)
        cause = errno;
    if (cause != 0)
        unlink(draft);
    return cause == 0 || file_fail(error, path, cause);
}

bool file_publish(const char *path, GError **error)
{
    g_autofree char *draft = g_strconcat(path, FILE_DRAFT_SUFFIX, NULL);
    if (rename(draft, path) == 0)
        return true;
    file_fail(error, path, errno);
    unlink(draft);
    return false;
}

bool file_write(const char *path, const void *bytes, size_t size, GError **error)
{
    return file_draft(path, bytes, size, false, error) && file_publish(path, error);
}
