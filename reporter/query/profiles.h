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

struct profile_query {
    const char *const *paths; // ends with NULL
    struct step_choice choice;
    enum depth depth;
    bool subset;       // see struct traced_options
    bool only_folders; // in waiting, a missing path does not stand for a job, and only parts count
};

// Reads parts into `copy` as they arrive, until the chosen steps are whole or the time is up. False
// only for a fault that waiting will not mend.
bool profiles_await(const struct profile_query *query, struct copy *copy, double seconds,
                    bool *whole, GError **error);

// The struct profile of each chosen step; there is at least one. `copy` may already know some of
// the parts.
GPtrArray *profiles_read(const struct profile_query *query, struct copy *copy, GError **error);

// Finds the functions and lines of their call sites. It opens files that the steps' users named, so
// it is only for a process that runs as the person who looks.
void profiles_name_places(const GPtrArray *profiles);
