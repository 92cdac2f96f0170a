// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/sensors/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "schema/base/file.h"
#include "schema/base/order.h"

enum { TEXT_MOST_BYTES = 1 << 20 };

static void note_fault(struct sysfs *sysfs, int cause)
{
    if (sysfs && (cause == EMFILE || cause == ENFILE || cause == ENOMEM))
        sysfs->incomplete = true;
}

void sysfs_note_fault(struct sysfs *sysfs)
{
    note_fault(sysfs, errno);
}

struct sysfs_line sysfs_line(struct sysfs *sysfs, const char *folder, const char *file)
{
    struct sysfs_line line = {""};
    char path[PATH_MAX];
    if (file && snprintf(path, sizeof path, "%s/%s", folder, file) >= (int)sizeof path)
        return line;
    int fd = open(file ? path : folder, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        note_fault(sysfs, errno);
        return line;
    }
    if (read(fd, line.text, sizeof line.text - 1) > 0)
        line.text[strcspn(line.text, "\r\n")] = '\0';
    close(fd);
    return line;
}

char *sysfs_text(struct sysfs *sysfs, const char *path)
{
    g_autoptr(GError) error = NULL;
    char *text = file_read(path, TEXT_MOST_BYTES, NULL, &error);
    note_fault(sysfs, file_errno(error));
    return text;
}

bool sysfs_parse(const char *line, uint64_t *number)
{
    char *end = NULL;
    if (!g_ascii_isdigit(line[0]))
        return false;
    *number = g_ascii_strtoull(line, &end, 10);
    return *number <= INT64_MAX && (*end == '\0' || *end == ' ');
}

bool sysfs_number(struct sysfs *sysfs, const char *folder, const char *file, uint64_t *number)
{
    struct sysfs_line line = sysfs_line(sysfs, folder, file);
    return sysfs_parse(line.text, number);
}

uint64_t sysfs_field(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || at[-1] == '\n') && at[strlen(word)] == ' ')
            return g_ascii_strtoull(at + strlen(word), NULL, 10);
    return 0;
}

GPtrArray *sysfs_list(struct sysfs *sysfs, const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    DIR *entries = opendir(folder);
    if (!entries) {
        note_fault(sysfs, errno);
        return names;
    }
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(entries);
    g_ptr_array_sort(names, order_texts);
    return names;
}
