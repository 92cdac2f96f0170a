// SPDX-License-Identifier: GPL-2.0-or-later
// Removes what crashes and upgrades leave behind on a node.
#pragma once

#include "schema/base/config.h"

// Removes boards that have no ticket, drafts that nobody is writing, ended steps whose ticket is
// damaged or of another version (counted as drops), and parts that were set aside a month ago. Call
// it from the thread that fills the spool.
void sweep_node(const struct config *config);
