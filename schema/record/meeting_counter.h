// SPDX-License-Identifier: GPL-2.0-or-later
// Gathers the meetings that all ranks of one run on one node have kept.
#pragma once

#include "schema/abi/meetings.h"
#include "schema/record/part.h"

// `ranks` is an array of each rank's struct meetings, as the user may have written them, but with
// the numbers of the piece's places for sites.
void meetings_gather(const GArray *ranks, const struct part *part, struct piece *piece);
