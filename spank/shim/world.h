// SPDX-License-Identifier: GPL-2.0-or-later
// Which run this process belongs to, found without a message.
#pragma once

#include "schema/abi/board.h"

struct session {
    const void *handle; // NULL after MPI_Init
    bool fortran;
};

// Fills in the rank, world size and launch once MPI is initialised. False if they cannot be known.
bool world_identify(struct slot_head *head, struct session session);

// Whether any MPI in this process says that it has been initialised.
bool world_has_started(void);

// The size of a valid communicator, given as the argument of a call. 0 for an intercommunicator, or
// if it cannot be known.
uint32_t world_size_of(uintptr_t communicator, bool fortran);
