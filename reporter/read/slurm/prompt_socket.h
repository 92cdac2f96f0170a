// SPDX-License-Identifier: GPL-2.0-or-later
// libslurm and slurmdbd both write a message's length apart from its body, and TCP then holds the
// body back until the length is acknowledged: 40 ms each way, for every call. This avoids the wait.
#pragma once

#include <glib.h>

// Finds this process's connection to a port, and makes it send at once. -1 if there is none.
int prompt_socket_find(unsigned port);

// While this lives, what arrives on the socket is acknowledged at once. It takes a thread, as the
// kernel forgets that setting during each call. A socket of -1 gives NULL.
typedef struct prompter Prompter;
struct prompter *prompter_start(int socket);
void prompter_stop(struct prompter *prompter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prompter, prompter_stop)
