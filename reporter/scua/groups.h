// SPDX-License-Identifier: GPL-2.0-or-later
// SCUA's groups, which differ from a report's in a few labels.
#pragma once

#include "reporter/scua/options.h"
#include "reporter/usage/labels.h"

struct unknown_executable {
    const char *name;
    double amount;
    double steps;
};

typedef struct scua_groups {
    struct selection *selection;
    const struct scua_options *options;
    struct tally *tally;
    GHashTable *unknown; // struct unknown_executable, by name
    bool decimal_sizes;  // some size was missing, or written as a decimal

    // After scua_groups_close.
    struct group overall;
    GPtrArray *listed; // the unknown executables above the threshold, largest first
    GPtrArray *motif_words;
} ScuaGroups;

struct scua_groups scua_groups_new(struct selection *selection, const struct scua_options *options);
void scua_groups_clear(struct scua_groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScuaGroups, scua_groups_clear)

void scua_groups_add(struct scua_groups *groups, struct usage *usage);
void scua_groups_close(struct scua_groups *groups);

// A table of sizes covers every row, and one of power those on whole nodes.
struct table *scua_table(struct scua_groups *groups, enum dimension dimension,
                         enum measure measure);
