// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the steps that a user's files hold.
#pragma once

#include "reporter/read/copy/copy.h"
#include "reporter/timeline/profile.h"

// Each level takes longer to read than the one before, and includes it.
enum depth {
    DEPTH_SUMMARY,
    DEPTH_SMALL_TRACES, // which traces there are, if that is quickly known
    DEPTH_TRACES,
    DEPTH_DETAIL, // for the steps that lost the most
};

enum { MOST_DETAILED_STEPS = 8 };

struct reading {
    const char *const *paths;
    struct step_choice choice;
    enum depth depth;
    bool subset; // see struct traced_wishes
};

// The struct profile of each chosen step; there is at least one. `copy` may already know some of
// the parts.
GPtrArray *profiles_read(const struct reading *reading, struct copy *copy, GError **error);
