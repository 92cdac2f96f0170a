// SPDX-License-Identifier: GPL-2.0-or-later
// SCUA's groups, which differ from a report's in a few labels.
#pragma once

#include "reporter/analysis/labels.h"
#include "reporter/scua/options.h"

typedef struct scua_groups {
    struct tally *tally;
    struct labeller *labeller;
    bool as_scua;
    bool user_split;
    Table *unknown;      // the executables that no definition matches
    double least_listed; // the usage from which one of them is listed, and split by user
    GHashTable *listed;  // their names
    GPtrArray *motif_words;
} ScuaGroups;

struct scua_groups scua_groups_new(struct tally *tally, const struct selection *selection,
                                   const struct scua_options *options);
void scua_groups_clear(struct scua_groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScuaGroups, scua_groups_clear)

// A table of sizes covers every row, and one of power those on whole nodes.
struct table *scua_table(struct scua_groups *groups, enum dimension dimension,
                         enum measure measure);
