// SPDX-License-Identifier: GPL-2.0-or-later
// Looks up steps by the names that sacct gives them.
#pragma once

#include "schema/base/error.h"

// Whether the text has the form JOBID[_TASK|+OFFSET][.STEP].
bool job_is_named(const char *text);

// The struct summary of each step that the text names: from the database for those who can read its
// password, else from the job's digest.
GPtrArray *job_summaries(const char *text, const char *config_path, GError **error);

// Keeps the steps of one run of a requeued job, from 1. Any other job has just its first.
bool job_keep_attempt(GPtrArray *summaries, const char *job, int attempt, GError **error);
