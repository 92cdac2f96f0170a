// SPDX-License-Identifier: GPL-2.0-or-later
// A board of the user's own running job, as a probe follows it.
#pragma once

#include "reporter/top/snapshot.h"

// Users cannot list the run directory, so this reads the paths of a job's boards from the
// environments of their processes. With a `run_dir`, only those in it count. Returns a set.
GHashTable *live_board_paths(uint32_t job_id, const char *run_dir);

// NULL if it is not a board of this release.
struct live_board *live_board_open(const char *path, const struct config *config);
void live_board_close(void *board);

// Whether its step is over and its file removed.
bool live_board_is_gone(const struct live_board *board);

// The state's texts hold until the next call.
void live_board_read(struct live_board *board, const struct port_reading *ports,
                     struct board_state *state);
