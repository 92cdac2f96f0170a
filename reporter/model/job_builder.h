// SPDX-License-Identifier: GPL-2.0-or-later
// Puts a job together from rows that do not outlive their turn, copying their texts.
#pragma once

#include "reporter/model/job.h"

typedef struct job_builder {
    bool open;
    struct job job;
    GArray *steps;
    struct text_block *texts;
    struct job_sink sink;
} JobBuilder;

struct job_builder job_builder_new(struct job_sink sink);
void job_builder_clear(struct job_builder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobBuilder, job_builder_clear)

// One whose `job` is a copy of this one, without its row.
struct job_builder job_builder_copy(const struct job *job);

// Passes on the open job, if there is one.
bool job_builder_flush(struct job_builder *builder, GError **error);

// Flushes, then opens another job.
bool job_builder_start(struct job_builder *builder, const struct job *job, GError **error);

void job_builder_add(struct job_builder *builder, const struct job_step *step);
