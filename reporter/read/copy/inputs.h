// SPDX-License-Identifier: GPL-2.0-or-later
// The files that a user's paths stand for, sorted by what they hold.
#pragma once

#include "schema/base/error.h"

enum input_kind {
    INPUT_PART,
    INPUT_TRACE,
    INPUT_CALIPER,
    INPUT_JSON,
    INPUT_NO_PART,
    INPUT_NO_TRACES,
    INPUT_KIND_COUNT
};

typedef struct inputs {
    GPtrArray *paths[INPUT_KIND_COUNT];
} Inputs;

// A folder gives its parts, traces and Caliper traces, by their suffixes and in order of name. A
// file of another name is known by its first bytes. A path that does not exist but names a job, as
// 1234, 1234.0 and workviz-1234.0 do, stands for its folders among the user's copies. Clear the
// inputs even after a failure.
bool inputs_find(struct inputs *inputs, const char *const *paths, GError **error);

// Why nodes could not write their files of INPUT_NO_PART or INPUT_NO_TRACES; NULL if all could.
char *inputs_unwritten_text(const struct inputs *inputs, enum input_kind kind);

void inputs_clear(struct inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inputs, inputs_clear)
