// SPDX-License-Identifier: GPL-2.0-or-later
// Which run this process belongs to, found without a message.
#pragma once

#include "schema/board.h"

struct session {
    const void *handle; // NULL after MPI_Init
    bool fortran;
};

// Fills in the rank, world size and launch once MPI is initialised. False if they cannot be known.
bool world_identify(struct slot_head *head, struct session session);
