// SPDX-License-Identifier: GPL-2.0-or-later
// Applies a retention period to one cluster's rows.
#pragma once

#include "schema/base/config.h"

struct purged {
    uint64_t summaries;
    uint64_t parts;
};

// Deletes the summaries of steps that started before the Unix time `before`, and the parts and
// notes received before it. It goes a few thousand rows at a time, so that nothing waits long.
bool purge(const struct config *config, int64_t before, bool only_count, struct purged *purged,
           GError **error);
