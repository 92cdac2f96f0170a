// SPDX-License-Identifier: GPL-2.0-or-later
// How the shim gets into programs, and stays out of containers. It needs libc alone.
#pragma once

#include <stdbool.h>
#include <string.h>

#define PRELOAD_VARIABLE "LD_PRELOAD"
#define SHIM_FILE "libworkviz-shim.so"
#define KOKKOS_TOOL_FILE "libworkviz-kokkos.so"

// Programs that must not pass the shim on, as their children could not load it.
#define SKIP_VARIABLE "WORKVIZ_SKIP"
#define KNOWN_LAUNCHERS \
    "apptainer,singularity,ch-run,docker,enroot,podman,podman-hpc,sarus,shifter,udocker"

static inline const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// Whether a list with commas, which may be NULL, holds a word.
static inline bool list_holds(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (; list; list = strchr(list, ',')) {
        list += *list == ',';
        if (strncmp(list, word, length) == 0 && (list[length] == ',' || !list[length]))
            return length > 0;
    }
    return false;
}

// Removes the entries of LD_PRELOAD that name a file, and says whether there were any.
static inline bool preload_remove(char *list, const char *file)
{
    size_t file_length = strlen(file);
    bool removed = false;
    char *entry = list;
    while (*entry) {
        size_t length = strcspn(entry, ": ");
        char *next = entry + length + (entry[length] != '\0');
        char *name = length >= file_length ? entry + length - file_length : NULL;
        if (name && memcmp(name, file, file_length) == 0 && (name == entry || name[-1] == '/')) {
            memmove(entry, next, strlen(next) + 1);
            removed = true;
        } else {
            entry = next;
        }
    }
    if (removed && entry > list && strchr(": ", entry[-1]))
        entry[-1] = '\0';
    return removed;
}
