// SPDX-License-Identifier: GPL-2.0-or-later
// Reads one node for `workviz top`, as the user.
#pragma once

#include "reporter/top/snapshot.h"

// With a `job_id` of 0 it reads only ports and power. The configuration's paths must name the node.
struct probe *probe_new(struct config *config, uint32_t job_id);
void probe_free(struct probe *probe);

// Its boards' texts hold until the next call.
struct snapshot *probe_take(struct probe *probe);

// Answers each line on standard input with a snapshot on standard output, until either is closed.
void probe_serve(struct probe *probe);
