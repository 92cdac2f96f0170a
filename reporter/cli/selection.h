// SPDX-License-Identifier: GPL-2.0-or-later
// Which usage a command is about, and where it comes from.
#pragma once

#include "reporter/analysis/labels.h"
#include "reporter/analysis/usage.h"
#include "schema/config.h"

typedef struct selection {
    // As given on the command line.
    char *config_path;
    char *start;
    char *end;
    char *month;
    char *accounts;
    char *user;
    char *catalog;
    char *projects;

    bool by_month;

    struct period period;
    struct config *config;
    GPtrArray *notes; // what a reader must know of the rows, a sentence each
} Selection;

void selection_clear(struct selection *selection);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

GOptionGroup *selection_options(struct selection *selection);

// Checks the options. If they are wrong, says so and returns false.
bool selection_check(struct selection *selection);

// Reads the configuration, the catalog and the research areas.
struct labeller *selection_open(struct selection *selection, GError **error);

bool selection_read(struct selection *selection, struct usage_sink sink, GError **error);
