// SPDX-License-Identifier: GPL-2.0-or-later
// The options that fill in a selection.
#pragma once

#include "reporter/query/selection.h"

GOptionGroup *selection_options(struct selection *selection, bool of_usage);

// For Slurm's accounting: unless a period was given, the last days; and with `own`, unless users or
// accounts were, the jobs of the user who asks.
void selection_default_to_recent(struct selection *selection, int days, bool own);

// Checks the options, and has the reading show its progress. If they are wrong, says so and returns
// false.
bool selection_accept(struct selection *selection);

// Prints the notes on standard error, for output that has no place for them.
void selection_say_notes(const GPtrArray *notes);
