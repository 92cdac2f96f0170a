// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the delimiter of a file that someone saved.
#pragma once

#include <stddef.h>

struct delimiter {
    char text[16];
};

// How well a delimiter suits the file; 0 for not at all.
typedef size_t delimiter_score(const char *delimiter, const void *context);

// The first that scores highest: of the usual ones, and whatever follows the first word or job id
// of `line`. If one is `given`, it is the only one tried. Both may be NULL.
size_t delimiter_guess(struct delimiter *best, const char *given, const char *line,
                       delimiter_score *score, const void *context);
