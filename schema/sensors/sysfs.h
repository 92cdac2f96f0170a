// SPDX-License-Identifier: GPL-2.0-or-later
// The one-line files and the folders of /sys and /proc.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// One reading of any number of files. A caller that needs neither member passes NULL for it.
struct sysfs {
    const char *root; // "/sys"
    bool incomplete;  // descriptors or memory ran out, so files that are there may seem missing
};

struct sysfs_line {
    char text[96];
};

// After a file could not be opened, with its errno still set.
void sysfs_note_fault(struct sysfs *sysfs);

// The first line of `folder`/`file`; empty if it cannot be read. `file` may be NULL.
struct sysfs_line sysfs_line(struct sysfs *sysfs, const char *folder, const char *file);

// All of a file, to be freed; NULL if it cannot be read.
char *sysfs_text(struct sysfs *sysfs, const char *path);

// The whole number that starts a line, which may go on after a space.
bool sysfs_parse(const char *line, uint64_t *number);
bool sysfs_number(struct sysfs *sysfs, const char *folder, const char *file, uint64_t *number);

// The number after a word that starts a line; 0 if there is none.
uint64_t sysfs_field(const char *text, const char *word);

// The names in a folder, in order; none if it cannot be read.
GPtrArray *sysfs_list(struct sysfs *sysfs, const char *folder);
