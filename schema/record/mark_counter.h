// SPDX-License-Identifier: GPL-2.0-or-later
// Counts the marks of a run's ranks on this node into a piece's moments, places, threads and
// activity, and adds up their kernels and regions.
#pragma once

#include "schema/record/rank.h"
#include "schema/record/team.h"

// The piece's level and first cell must be set. Workers of at least `wanted_reach` are the first
// to be named: it is the reach that the run's margin is expected to ask for.
struct mark_counter *mark_counter_new(struct part *part, struct piece *piece, size_t moment_count,
                                      unsigned wanted_reach);

// Counts a completed slot as the piece's last rank.
void mark_counter_add(struct mark_counter *counter, const struct slot *slot, struct team team);

// A slot's meetings, with the numbers of the piece's places for their sites.
struct meetings mark_counter_place_meetings(struct mark_counter *counter, const struct slot *slot);

// Writes the moments to the piece, and frees the counter.
void mark_counter_finish(struct mark_counter *counter);
