// SPDX-License-Identifier: GPL-2.0-or-later
// The files that a user's paths stand for, sorted by what they hold.
#pragma once

#include "schema/error.h"

enum input_kind { INPUT_PART, INPUT_TRACE, INPUT_CALIPER, INPUT_JSON, INPUT_KIND_COUNT };

typedef struct inputs {
    GPtrArray *paths[INPUT_KIND_COUNT];
} Inputs;

// A folder gives its parts, traces and Caliper traces, by their suffixes and in order of name. A
// file of another name is known by its first bytes. Clear the inputs even after a failure.
bool inputs_find(struct inputs *inputs, const char *const *paths, GError **error);

void inputs_clear(struct inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)
