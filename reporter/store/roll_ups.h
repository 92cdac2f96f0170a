// SPDX-License-Identifier: GPL-2.0-or-later
// The tables roll_span and roll_piece, which schema/sql/migrations/004_roll_ups.sql describes.
#pragma once

#include "reporter/model/period.h"
#include "reporter/model/usage.h"
#include "schema/sql/db.h"

// One cluster's, as they were made by one set of rules.
struct roll_ups {
    struct db *db;
    const char *cluster;
    const char *rules;
};

struct roll_span {
    uint64_t id;
    bool is_month;
    struct period ends; // of its jobs
    int64_t first_start;
    int64_t job_rows;
    uint64_t witness;
    int64_t witness_steps;
};

// A piece of a lower kind is a packed tally in that unit.
enum { PIECE_OF_INDEX = UNIT_COUNT };

struct roll_piece {
    uint64_t id;
    bool is_month;
    struct period ends; // of its span
    int64_t started_from;
};

// These two list what overlaps `ends`, in order of time.
GArray *roll_spans_list(struct roll_ups ups, struct period ends, GError **error);
GArray *roll_pieces_list(struct roll_ups ups, unsigned kind, struct period ends, GError **error);

// Passes on the bodies of an array of struct roll_piece. `take` is false for a damaged one.
bool roll_pieces_read(struct roll_ups ups, const GArray *pieces,
                      bool (*take)(void *context, GBytes *body), void *context, GError **error);

// A span and its pieces belong in one transaction. This sets its id.
bool roll_span_put(struct roll_ups ups, struct roll_span *span, GError **error);
bool roll_piece_put(struct roll_ups ups, const struct roll_span *span, unsigned kind,
                    int64_t started_from, GBytes *body, GError **error);

// Deletes the spans that may hold a job which ended within `ends` and started before a time.
bool roll_ups_forget(struct db *db, const char *cluster, struct period ends, int64_t started_before,
                     GError **error);

// Deletes those that other rules made.
bool roll_ups_forget_others(struct roll_ups ups, GError **error);
