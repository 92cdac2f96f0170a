// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/sysfs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "schema/order.h"

struct sysfs_line sysfs_line(const char *folder, const char *file)
{
    struct sysfs_line line = {""};
    char path[PATH_MAX];
    if (file && snprintf(path, sizeof path, "%s/%s", folder, file) >= (int)sizeof path)
        return line;
    int fd = open(file ? path : folder, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return line;
    if (read(fd, line.text, sizeof line.text - 1) > 0)
        line.text[strcspn(line.text, "\r\n")] = '\0';
    close(fd);
    return line;
}

bool sysfs_parse(const char *line, uint64_t *number)
{
    char *end = NULL;
    if (!g_ascii_isdigit(line[0]))
        return false;
    *number = g_ascii_strtoull(line, &end, 10);
    return *number <= INT64_MAX && (*end == '\0' || *end == ' ');
}

bool sysfs_number(const char *folder, const char *file, uint64_t *number)
{
    struct sysfs_line line = sysfs_line(folder, file);
    return sysfs_parse(line.text, number);
}

GPtrArray *sysfs_list(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, order_texts);
    return names;
}
