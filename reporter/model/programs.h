// SPDX-License-Identifier: GPL-2.0-or-later
// The programs that a step's usage goes to, and the one text in which a database or a dump has
// them: SHARE/NAME/SCRIPT for each, with / between, as no file's name holds one.
#pragma once

#include <glib.h>

enum { MOST_PROGRAMS = 8 };

struct program_share {
    const char *name;
    const char *script; // that it interprets; or NULL
    double share;
};

struct programs {
    size_t count;
    struct program_share list[MOST_PROGRAMS];
    char text[2048]; // which the list points into
};

// Of an array of struct program_share, for the caller to free; NULL if that is empty.
char *programs_write(const GArray *list);

// The shares add up to 1. There are none if the text is NULL, or not sound.
void programs_read(struct programs *programs, const char *text);
