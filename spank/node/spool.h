// SPDX-License-Identifier: GPL-2.0-or-later
// The folder in which parts wait for the database.
#pragma once

#include "schema/config.h"

#define SPOOL_DRAFT_SUFFIX ".draft"
#define SPOOL_ASIDE_SUFFIX ".damaged"

// Stores a part durably. One already there under the name is kept: it was made with more at hand.
// One that would take the spool past its cap is dropped, and counted.
bool spool_store(const struct config *config, const char *name, GBytes *part, GError **error);

// Sends every part, removing each once the database has it, and the counts of drops. A file that is
// not a sound part, or that the database cannot take, is renamed *.damaged and does not hold up the
// rest. Connects only if there is something to send.
bool spool_ship(const struct config *config, GError **error);
