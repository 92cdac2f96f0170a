// SPDX-License-Identifier: GPL-2.0-or-later
// Just enough of each of many jobs to choose which of them to read.
#pragma once

#include "reporter/model/packing.h"
#include "reporter/model/usage.h"

// What many jobs have in common. A list has a line feed before and after each word.
struct job_traits {
    const char *user;
    const char *account;
    const char *partition;
    const char *qos;
    const char *applications; // a list of the labels that its usage goes to
    const char *findings;     // a list of their kinds
};

struct indexed_job {
    uint64_t db_index; // of its last row
    uint32_t start;
    uint32_t end;
    float wasted_core_seconds;
    float wait_seconds; // in the queue; NaN if unknown
    uint32_t traits;
    uint32_t size_class;
};

// All but its waste and its traits.
struct indexed_job job_indexed(const struct job *job, int64_t now);

void words_add(GString *list, const char *word);

// In any letter case.
bool words_have(const char *list, const char *word);

struct job_index *job_index_new(void);
void job_index_add(struct job_index *index, struct indexed_job job,
                   const struct job_traits *traits);

// Frees the index.
GBytes *job_index_pack(struct job_index *index);

struct index_reader {
    bool (*wants)(void *context, const struct job_traits *traits);
    void (*take)(void *context, const struct indexed_job *job);
    void *context;
};

// False if the bytes are damaged.
bool job_index_read(GBytes *packed, struct index_reader reader);
