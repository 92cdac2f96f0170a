// SPDX-License-Identifier: GPL-2.0-or-later
// The files that commands save. One takes the place of an earlier file only when it is whole, and
// only if that is empty or is one that workviz saved. Errors name the file.
#pragma once

#include <stdio.h>

#include "schema/base/error.h"

enum output_access { OUTPUT_PRIVATE, OUTPUT_PUBLIC };

// What is saved is its owner's alone, unless it comes from files and folders that everyone can
// read. The list ends with NULL, and may be NULL.
enum output_access output_access_for(const char *const *sources);

// Creates a file and has `write` fill it.
bool output_file_write(const char *path, enum output_access allowed,
                       void (*write)(const void *data, FILE *out), const void *data,
                       GError **error);

// The same in steps. What is cleared before it is finished leaves nothing behind.
typedef struct output_file {
    FILE *out;
    char *path;
    char *draft; // NULL for a link, a pipe or a device, which is written in place
} OutputFile;

bool output_file_open(struct output_file *file, const char *path, enum output_access allowed,
                      GError **error);
bool output_file_finish(struct output_file *file, GError **error);
void output_file_clear(struct output_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OutputFile, output_file_clear)
