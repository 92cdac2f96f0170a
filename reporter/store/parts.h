// SPDX-License-Identifier: GPL-2.0-or-later
// The part table, in which parts wait to be merged.
#pragma once

#include "schema/record/part.h"
#include "schema/sql/db.h"

struct stored_part {
    uint64_t id;
    uint32_t job_id;
    int32_t step_id;
    uint32_t uid;
    char *node;
    int64_t opened; // Unix time
    double age_seconds;
    double idle_seconds; // that, or the time since its job ended if less; below 0 while it runs
    bool kept;           // it is in a partial summary already
    bool accepted;       // its body has been read once
};

// The usable parts of the next `most_jobs` jobs from `first_job_id` up, as struct stored_part, by
// job and then by arrival.
GArray *parts_list(struct db *db, const char *cluster, uint32_t first_job_id, unsigned most_jobs,
                   GError **error);

// `*damaged` tells a part that cannot be decoded from a database that cannot be read.
struct part *parts_load(struct db *db, struct stored_part *stored, bool *damaged, GError **error);

// These take an array of pointers to struct stored_part.
bool parts_drop(struct db *db, const GPtrArray *parts, GError **error);
bool parts_keep(struct db *db, const GPtrArray *parts, GError **error);

// Notes why their job could not be merged, for `workviz doctor`. They are tried again.
void parts_note_failure(struct db *db, const GPtrArray *parts, const char *cause);

// Puts the cluster's parts that were set aside back among the others.
bool parts_bring_back(struct db *db, const char *cluster, GError **error);

bool parts_set_aside(struct db *db, const struct stored_part *stored, const char *note,
                     GError **error);
