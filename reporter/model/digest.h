// SPDX-License-Identifier: GPL-2.0-or-later
// A job's summaries as a few numbers, for a comment in Slurm. doc/formats.md gives the text.
#pragma once

#include "reporter/model/summary.h"

enum { DIGEST_VERSION = 1, DIGEST_MOST_BYTES = 1024 };

struct summary_loader {
    // Returns the step's summary for the caller to free, or fails.
    struct summary *(*load)(void *context, const struct job *job, const struct job_step *step,
                            GError **error);
    void *context;
};

// The digest of a job whose steps have their measurements attached. It lists the steps that lost
// the most, loading only those, and pools the others. The caller frees it.
char *digest_write(const struct job *job, struct summary_loader loader, GError **error);

typedef struct digest Digest;

// NULL, with no error, for a comment that is not wholly a digest. A newer version is an error.
struct digest *digest_read(const char *comment, GError **error);
void digest_free(struct digest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digest, digest_free)

// The job's, from its AdminComment or else its SystemComment.
struct digest *digest_of(const struct job *job, GError **error);

// Whether a comment holds text that is not a digest of any version.
bool digest_is_others_text(const char *comment);

// Whether a job that has no digest may lack it because of another tool's text.
bool digest_is_crowded_out(const struct job *job);

// What the digest knows of a step, for the caller to free; NULL if nothing.
struct summary *digest_summary(const struct digest *digest, const struct job *job,
                               const struct job_step *step);

// Fills in what was measured of the job's steps. With `pooled`, the steps in the pool each take its
// mean, which is right only in their total; returns how many did.
size_t digest_attach(const struct digest *digest, struct job *job, bool pooled);
