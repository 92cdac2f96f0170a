// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a selection's jobs from Slurm's accounting, by the best way that is open to this user.
#pragma once

#include "reporter/model/capacity.h"
#include "reporter/query/selection.h"

// The jobs come with what was measured of them. Some may be outside the selection.
bool feed_slurm(struct selection *selection, struct job_sink sink, GError **error);

// That of the selection's period; zeros if slurmdbd does not tell.
struct capacity feed_capacity(const struct selection *selection);
