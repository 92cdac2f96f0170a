// SPDX-License-Identifier: GPL-2.0-or-later
// The folder in which parts wait for the database. One thread may store while another ships.
#pragma once

#include "schema/base/config.h"

// Parts that were set aside, but are sound, get another try.
struct spool *spool_open(const struct config *config);
void spool_close(struct spool *spool);

// Stores a part durably. One already there under the name is kept: it was made with more at hand.
// One that would take the spool past its cap is dropped, and counted.
bool spool_store(struct spool *spool, const char *name, GBytes *part, GError **error);

// Sends every part, removing each once the database has it, and the counts of drops. A file that is
// not a sound part, or that the database cannot take, is renamed *.damaged. One that cannot be read
// now stays, and is an error. Neither holds up the rest. Connects only if there is something to
// send.
bool spool_ship(struct spool *spool, GError **error);
