// SPDX-License-Identifier: GPL-2.0-or-later
// The calls that begin, pause and end a rank's measurement.
#pragma once

#include "spank/shim/recorder.h"
#include "spank/shim/world.h"

struct entry lifecycle_enter_init(enum call call);

// `session` is where MPI_Session_init put its handle.
void lifecycle_leave_init(enum call call, struct entry entry, struct session session);

struct entry lifecycle_enter_finalize(enum call call, const void *site);
void lifecycle_leave_finalize(enum call call, struct entry entry);

// MPI_Pcontrol: level 0 pauses, 1 resumes, and the others are for other tools.
void lifecycle_control(int level, const void *site);
