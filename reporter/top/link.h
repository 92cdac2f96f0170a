// SPDX-License-Identifier: GPL-2.0-or-later
// The srun through which `workviz top` talks to one probe on each of a job's nodes.
#pragma once

#include "reporter/top/running_job.h"
#include "reporter/top/snapshot.h"

// `config_path` may be NULL.
struct link *link_start(const struct running_job *job, const char *config_path, GError **error);

// Ends the probes, and waits a little for srun.
void link_stop(struct link *link);

// Asks every probe for a snapshot.
void link_ask(struct link *link);

struct link_sink {
    void (*take)(void *context, uint32_t node_index, struct snapshot *snapshot); // owns it then
    void *context;
};

// Waits up to `wait_ms` for something from srun or for input on `other_fd`, which may be -1, and
// passes on the snapshots that came. False once srun has ended.
bool link_wait(struct link *link, int wait_ms, int other_fd, struct link_sink sink);

// What srun first complained of; NULL if nothing.
const char *link_complaint(const struct link *link);
