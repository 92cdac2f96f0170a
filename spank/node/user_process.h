// SPDX-License-Identifier: GPL-2.0-or-later
// Work on a step's part that opens paths of its user's choosing. It is done by this program,
// started anew so that it holds no password, as wholly that user and for at most two minutes.
#pragma once

#include "schema/abi/ticket.h"
#include "schema/record/part.h"

// What such a process is given beside its order.
enum { USER_PROCESS_FD = 4 };

// `name` is its argv[0]. Nobody need wait for it.
bool user_process_start(const char *name, const struct ticket *ticket, const struct part *part,
                        int fd, GError **error);

// In that process: becomes the user, and returns the part.
struct part *user_process_begin(struct ticket *ticket, GError **error);
