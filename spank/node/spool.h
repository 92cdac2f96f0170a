// SPDX-License-Identifier: GPL-2.0-or-later
// The folder in which parts wait for the database.
#pragma once

#include "schema/config.h"

// Stores a part durably. One already there under the name is kept: it was made with more at hand.
bool spool_add(const char *spool_dir, const char *name, GBytes *part, GError **error);

// Sends every part, removing each once the database has it. A file that is not a sound part is
// renamed *.damaged and does not hold up the rest. Connects only if there is something to send.
bool spool_ship(const struct config *config, GError **error);
