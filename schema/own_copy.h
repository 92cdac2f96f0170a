// SPDX-License-Identifier: GPL-2.0-or-later
// The user's own copy of a step on one node: its part, and a trace of each rank if there are any.
#pragma once

#include "schema/part.h"

// Writes NAME.part into a folder, which it makes, and before that NAME.SLOT.trace for the traced
// ranks on the part's board. Only the user may run this.
bool own_copy_write(const char *folder, const char *name, const struct part *part, int board,
                    GError **error);
