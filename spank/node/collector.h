// SPDX-License-Identifier: GPL-2.0-or-later
// Follows the steps in the run directory, and spools a part for each that ends.
#pragma once

#include "schema/config.h"

// The configuration's paths must already name this node.
struct collector *collector_new(const struct config *config);
void collector_free(struct collector *collector);

// Reads the sensors and the tickets once, and counts the parts spooled. A step that cannot be
// spooled is left for the next pass and does not hold up the others.
bool collector_pass(struct collector *collector, unsigned *spooled, GError **error);
