// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

char *file_read(const char *path, size_t most, size_t *size, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char block[16 * 1024];
    ssize_t count = -1;

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    while (fd >= 0 && text->len <= most && (count = read(fd, block, sizeof block)) > 0)
        g_string_append_len(text, block, count);
    int cause = errno;
    if (fd >= 0)
        close(fd);

    if (count < 0) {
        error_set(error, "%s: %s", path, g_strerror(cause));
        return NULL;
    }
    if (text->len > most) {
        error_set(error, "%s: over the limit of %zu bytes", path, most);
        return NULL;
    }
    if (size)
        *size = text->len;
    return g_string_free(g_steal_pointer(&text), false);
}
