// SPDX-License-Identifier: GPL-2.0-or-later
// The calls that begin, pause and end a rank's measurement.
#pragma once

#include "spank/shim/measured.h"
#include "spank/shim/recorder.h"
#include "spank/shim/world.h"

// Whether a process that has loaded MPI or OpenMP is to be measured.
bool lifecycle_is_wanted(void);

// Whether a process that has just loaded an OpenMP runtime is to have its threads followed. If it
// never starts MPI, its run counts from the first such call.
bool lifecycle_follows_threads(void);

// Before a team of several threads, in a process that is not measured. On its first thread, and
// once, this makes it a run of its own, which ends if it starts MPI.
COLD void lifecycle_start_solo(void);

struct entry lifecycle_enter_init(enum call call);

// `session` is where MPI_Session_init put its handle.
void lifecycle_leave_init(enum call call, struct entry entry, struct session session);

struct entry lifecycle_enter_finalize(enum call call, const void *site);
void lifecycle_leave_finalize(enum call call, struct entry entry);

// MPI_Pcontrol: level 0 pauses, 1 resumes, and the others are for other tools.
void lifecycle_control(int level, const void *site);
