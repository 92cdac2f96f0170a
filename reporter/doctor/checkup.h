// SPDX-License-Identifier: GPL-2.0-or-later
// One run of `workviz doctor`, and its checks. Each prints what it finds.
#pragma once

#include "schema/base/config.h"

struct checkup {
    const struct config *config;
    GPtrArray *local_nodes; // the names of Slurm's nodes that are this host
    char *plugin_run_dir;   // as plugstack.conf has it; NULL if the plugin is not listed
    unsigned failures;
    unsigned warnings;
};

// `mend` says what to do about it.
void checkup_ok(const char *topic, const char *format, ...) G_GNUC_PRINTF(2, 3);
void checkup_warn(struct checkup *checkup, const char *topic, const char *mend, const char *format,
                  ...) G_GNUC_PRINTF(4, 5);
void checkup_fail(struct checkup *checkup, const char *topic, const char *mend, const char *format,
                  ...) G_GNUC_PRINTF(4, 5);

// What this user, or this host, cannot or need not check.
void checkup_skip(const char *topic, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The passwords, the server, the schema and the backlog.
void check_database(struct checkup *checkup);

// The server, and its roll-ups.
void check_server(struct checkup *checkup);

// The controller, slurmdbd and the digest. It finds the local nodes, unless some are given. False
// if there is no slurm.conf to go on with.
bool check_slurm(struct checkup *checkup);

// plugstack.conf, and the plugin and shim that it names.
void check_plugin(struct checkup *checkup);

// One local node's folders, workviz-node and sensors.
void check_node(struct checkup *checkup, const char *node);

void check_clock(struct checkup *checkup);

// Runs a step on each of some nodes, to see that it is given a board.
void check_by_probe(struct checkup *checkup, const char *node_list);
