// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdbool.h>
#include <string.h>

// Copies a path, with the node's name for each %n. False if it does not fit in `size` bytes.
static inline bool node_path_expand(char *path, size_t size, const char *pattern, const char *node)
{
    size_t used = 0;
    while (*pattern) {
        bool named = pattern[0] == '%' && pattern[1] == 'n';
        size_t length = named ? strlen(node) : 1;
        if (length >= size - used)
            return false;
        memcpy(path + used, named ? node : pattern, length);
        used += length;
        pattern += named ? 2 : 1;
    }
    path[used] = '\0';
    return true;
}
