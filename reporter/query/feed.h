// SPDX-License-Identifier: GPL-2.0-or-later
// Reads what a selection asks for, from whichever source it names.
#pragma once

#include "reporter/model/scua_row.h"
#include "reporter/query/selection.h"

struct feed_sinks {
    void (*take_job)(void *context, struct job *job);      // its shape is filled in
    void (*take_row)(void *context, struct scua_row *row); // NULL refuses a dump of SCUA's
    void *context;
    bool keeps_rows_apart; // those of a resized job come as jobs of their own
};

// The jobs, or the rows of SCUA's dump, that pass the filter on whose they are. For rows it sets
// the selection's shape.
bool feed_records(struct selection *selection, struct feed_sinks sinks, GError **error);

// The same, as rows of usage within the period.
bool feed_usage(struct selection *selection, struct usage_sink sink, GError **error);

struct usage_target {
    struct period period;
    struct usage_sink sink;
    void (*take_job)(void *context, const struct job *job); // each that gave it a row; or NULL
    struct rolled_sinks rolled;
};

// The same for several periods, of which the first is the selection's. A file is read once.
bool feed_periods(struct selection *selection, const struct usage_target *targets, size_t count,
                  GError **error);
