// SPDX-License-Identifier: GPL-2.0-or-later
// Follows the steps in the run directory, and spools a part for each that ends.
#pragma once

#include "spank/node/spool.h"

// The configuration's paths must already name this node. Without `metered` it reads no sensor and
// no port, as a single pass could make nothing of them.
struct collector *collector_new(const struct config *config, struct spool *spool, bool metered);
void collector_free(struct collector *collector);

// Takes in the meters' readings and the tickets once, and counts the parts spooled. A step that
// cannot be spooled is left for the next pass and does not hold up the others.
bool collector_pass(struct collector *collector, unsigned *spooled, GError **error);

// Whether the last pass left a step for the names of its places.
bool collector_awaits_names(const struct collector *collector);

// How soon the next pass is due, unless a ticket changes first.
double collector_due_seconds(const struct collector *collector);

// Between passes: looks at the steps' processes, for their use and for suspensions, as far as that
// is due; and how soon to look again.
void collector_look(struct collector *collector);
double collector_look_seconds(const struct collector *collector);
