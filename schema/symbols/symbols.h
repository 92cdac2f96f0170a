// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the function, file and line of addresses in programs. It opens files that users name, so it
// must run as the user whose step it is.
#pragma once

#include "schema/record/part.h"
#include "schema/symbols/debug_info.h"

typedef struct symbols Symbols;

struct symbols *symbols_new(void);
void symbols_free(struct symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

// False unless the place's binary is at hand, is the one that ran at that Unix time, and names it.
// All questions together take at most 30 s.
bool symbols_ask(struct symbols *symbols, const struct part_place *place, double start_time,
                 enum naming naming, struct debug_answer *answer);

// Names all of a part's places that it can.
void symbols_name_part(struct part *part);
