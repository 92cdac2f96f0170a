// SPDX-License-Identifier: GPL-2.0-or-later
// Looks up a job and its steps by the names that sacct gives them.
#pragma once

#include "reporter/model/job.h"
#include "reporter/model/job_report.h"

// Whether the text has the form JOBID[_TASK|+OFFSET][.STEP].
bool job_is_named(const char *text);

// Whether such a name, whatever its step, is that of this job. A bare id also names the members of
// the array or the heterogeneous job that it leads.
bool job_has_name(const struct job *job, const char *name);

// For the lines that end a batch job's output.
struct ending_request {
    int status; // of its script, as wait gives it
    const char *folder;
};

struct job_request {
    const char *name;
    const char *config_path;             // may be NULL
    unsigned attempt;                    // of a requeued job, from 1; 0 for all
    const char *input;                   // a dump to read in place of Slurm's accounting; or NULL
    struct observer observer;            // of that reading
    const struct ending_request *ending; // or NULL
    void (*take_job)(void *context, struct job *job); // is shown each run; or NULL
    void *context;
    const char *viewer; // the user whom the server answers; else NULL
};

typedef struct job_answer {
    struct job_report *report;
    GPtrArray *summaries; // of the steps that were named
    bool names_step;
} JobAnswer;

// Summaries come from the database for those who can read its password, else from the job's digest.
// `answer` starts as zeros.
bool job_look_up(const struct job_request *request, struct job_answer *answer, GError **error);

static inline void job_answer_clear(struct job_answer *answer)
{
    g_clear_pointer(&answer->report, job_report_free);
    g_clear_pointer(&answer->summaries, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobAnswer, job_answer_clear)
