// SPDX-License-Identifier: GPL-2.0-or-later
// How a cluster's records are getting on.
#pragma once

#include "schema/base/config.h"

struct health {
    double parts_waiting;
    double parts_failed; // of those
    double parts_aside;
    double lag_seconds; // 0 if none waits
    double digests_due;
    double nodes_dropping_boards; // these two in the last 24 hours
    double nodes_dropping_parts;
};

bool health_read(const struct config *config, struct health *health, GError **error);
