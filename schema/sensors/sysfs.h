// SPDX-License-Identifier: GPL-2.0-or-later
// The one-line files and the folders of /sys and /proc.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct sysfs_line {
    char text[96];
};

// The first line of `folder`/`file`; empty if it cannot be read. `file` may be NULL.
struct sysfs_line sysfs_line(const char *folder, const char *file);

// All of a file, to be freed; NULL if it cannot be read.
char *sysfs_text(const char *path);

// The whole number that starts a line, which may go on after a space.
bool sysfs_parse(const char *line, uint64_t *number);
bool sysfs_number(const char *folder, const char *file, uint64_t *number);

// How often these have failed on this thread for want of descriptors or memory. What was read while
// it rose may lack files that are there.
unsigned sysfs_passing_faults(void);

// The names in a folder, in order; none if it cannot be read.
GPtrArray *sysfs_list(const char *folder);
