// SPDX-License-Identifier: GPL-2.0-or-later
// Hands a part to its user, through a process that is wholly that user and has a time limit.
#pragma once

#include "schema/abi/ticket.h"
#include "schema/record/part.h"

// The name under which workviz-node starts itself for that.
#define USER_COPY_PROGRAM "workviz-copy"

// Starts the copy, if the ticket asks for one, and does not wait for it. False if it could not be
// started; that process logs its own failures.
bool user_copy_start(const struct ticket *ticket, const struct part *part, int board,
                     GError **error);

// What that process runs. Returns its exit status.
int user_copy_main(void);
