// SPDX-License-Identifier: GPL-2.0-or-later
// The variables by which the shim gets into programs, or stays out.
#pragma once

#include <stdbool.h>
#include <string.h>

#define PRELOAD_VARIABLE "LD_PRELOAD"
#define SHIM_FILE "libworkviz-shim.so"
#define KOKKOS_TOOL_FILE "libworkviz-kokkos.so"

// Programs that are not handed the shim, as they would pass it into a container unseen.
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

// A variable's value, or NULL. Of several, the dynamic linker takes the last.
static inline const char *environment_value(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    const char *value = NULL;
    for (; environment && *environment; environment++)
        if (**environment == *name && strncmp(*environment, name, length) == 0 &&
            (*environment)[length] == '=')
            value = *environment + length + 1;
    return value;
}

// The first entry of LD_PRELOAD that names a file, and its length; NULL if there is none.
static inline const char *preload_find(const char *list, const char *file, size_t *length)
{
    size_t file_length = strlen(file);
    for (const char *entry = list; *entry; entry += *length + (entry[*length] != '\0')) {
        *length = strcspn(entry, ": ");
        const char *name = *length >= file_length ? entry + *length - file_length : NULL;
        if (name && strncmp(name, file, file_length) == 0 && (name == entry || name[-1] == '/'))
            return entry;
    }
    return NULL;
}

// Removes those entries, and says whether there were any.
static inline bool preload_remove(char *list, const char *file)
{
    bool removed = false;
    size_t length = 0;
    for (char *entry; (entry = (char *)preload_find(list, file, &length)); removed = true) {
        const char *next = entry + length + (entry[length] != '\0');
        entry -= !entry[length] && entry > list; // the last one goes with the separator before it
        memmove(entry, next, strlen(next) + 1);
    }
    return removed;
}
