// SPDX-License-Identifier: GPL-2.0-or-later
// A step's ticket and board in the run directory.
#pragma once

#include <limits.h>

#include "schema/abi/ticket.h"

struct step_files {
    struct ticket ticket;
    uint32_t event_cap;
    int ticket_fd; // -1 while no ticket is open
    char board_path[PATH_MAX];
};

// Stamps and publishes the ticket, whose identity the caller has filled in, and creates a board if
// it has slots. Returns NULL, or why it failed; then no file is left.
const char *step_files_open(struct step_files *files, const char *run_dir, unsigned most_steps);

// Stamps the end of the step, which hands both files to workviz-node.
void step_files_close(struct step_files *files);
