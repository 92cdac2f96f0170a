// SPDX-License-Identifier: GPL-2.0-or-later
// One step on this node, followed from its ticket's arrival until it has become a part.
#pragma once

#include "schema/config.h"
#include "schema/ticket.h"
#include "spank/node/ledger.h"
#include "spank/node/sensor.h"

struct step {
    char *name; // of its files, less their suffix
    char *ticket_path;
    char *board_path;
    struct ticket ticket;
    bool cut_short;
    int64_t seen_ns;  // when it was last known to run, in board time
    int64_t *gone_ns; // for each slot, when its rank was first found dead, or 0
    struct ledger_entry energy;
};

// NULL, with an error, for a ticket that this program cannot read.
struct step *step_open(const char *run_dir, const char *ticket_file, GError **error);
void step_free(struct step *step);

// Looks at whether the step, and each of its ranks, has ended. `now_ns` is on the monotonic clock.
void step_refresh(struct step *step, int64_t now_ns);

bool step_ended(const struct step *step);

// The encoded part of a step that has a board and has ended. `sensor` may be NULL.
GBytes *step_record(const struct step *step, const struct config *config,
                    const struct sensor *sensor, GError **error);

void step_remove_files(const struct step *step);
