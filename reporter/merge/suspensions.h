// SPDX-License-Identifier: GPL-2.0-or-later
// When a step was suspended, and the clock that stands still meanwhile. All of a summary's times
// are on that clock.
#pragma once

#include "schema/record/part.h"
#include "schema/record/trace.h"

// Both are struct interval, in order and apart.
struct suspension_total {
    GArray *stopped; // on some node
    GArray *running; // likewise
};

struct suspension_total suspension_total_new(void);
void suspension_total_clear(struct suspension_total *total);

// The order of these does not matter, nor does a repeat.
void suspension_total_add_part(struct suspension_total *total, const struct part *part);
void suspension_total_add(struct suspension_total *total, const struct suspension_total *other);

// The suspensions, for the functions below: each from the first node's stop to the last one's
// start. A stop that left some node running is none, as it holds the others up.
GArray *suspensions_of(const struct suspension_total *total);

// A time, less all that was suspended before it.
int64_t suspensions_cut(const GArray *suspensions, int64_t time_ns);

bool suspensions_hold(const GArray *suspensions, int64_t time_ns);

// A copy of a trace's events with their times cut.
GArray *suspensions_cut_events(const GArray *suspensions, const GArray *events);
