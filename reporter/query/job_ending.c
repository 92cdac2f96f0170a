// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/job_ending.h"

#include <sys/wait.h>

#include "reporter/query/profiles.h"
#include "reporter/read/slurm/admin_comment.h"
#include "schema/abi/closing.h"

// For the script's part, and for the other nodes' after it; for the controller to tell why the
// script was killed, and the steps' ends; and for a new job's row, which Slurm 22.05 completes
// every five seconds.
enum {
    PART_SECONDS = 3,
    COPIES_SECONDS = 2,
    ENDS_SECONDS = 1,
    ROW_SECONDS = CLOSING_MOST_SECONDS - 3
};

enum { PAUSE_US = 200 * 1000 };

struct job_ending {
    uint32_t job_id;
    int status;
    int64_t end;
    gint64 begun_us;
    GPtrArray *profiles; // of the steps that have parts; NULL if none has
    const struct job *row;
};

static double seconds_taken(const struct job_ending *ending)
{
    return (double)(g_get_monotonic_time() - ending->begun_us) / 1e6;
}

// A step on several nodes is whole only among the user's copies.
static GPtrArray *read_parts(uint32_t job_id, const char *folder)
{
    g_autofree char *copies = g_strdup_printf(COPY_PREFIX "%u.*", job_id);
    const char *paths[] = {folder, copies, NULL};
    GPtrArray *profiles = NULL;
    for (int count = 2; count > 0 && !profiles; paths[--count] = NULL) {
        g_autoptr(Copy) copy = copy_new();
        profiles = profiles_read(&(struct profile_query){.paths = paths}, copy, NULL);
    }
    return profiles;
}

static bool lacks_ranks(const GPtrArray *profiles)
{
    for (guint i = 0; profiles && i < profiles->len; i++) {
        const struct summary *summary = profile_at(profiles, i)->summary;
        if (summary->status == STATUS_PARTIAL && summary->runs > 0)
            return true;
    }
    return false;
}

struct job_ending *job_ending_new(uint32_t job_id, const struct ending_request *request)
{
    struct job_ending *ending = g_new(struct job_ending, 1);
    *ending = (struct job_ending){job_id, request->status, time(NULL),
                                  .begun_us = g_get_monotonic_time()};
    g_autofree char *last = g_build_filename(request->folder, CLOSING_SCRIPT_PART, NULL);
    // A node that does not run makes no folder.
    while (g_file_test(request->folder, G_FILE_TEST_IS_DIR) &&
           !g_file_test(last, G_FILE_TEST_EXISTS) && seconds_taken(ending) < PART_SECONDS)
        g_usleep(PAUSE_US / 20);

    double deadline = fmin(seconds_taken(ending) + COPIES_SECONDS, PART_SECONDS);
    while (lacks_ranks(ending->profiles = read_parts(job_id, request->folder)) &&
           seconds_taken(ending) < deadline) {
        g_ptr_array_unref(ending->profiles);
        g_usleep(PAUSE_US);
    }
    return ending;
}

void job_ending_free(struct job_ending *ending)
{
    g_clear_pointer(&ending->profiles, g_ptr_array_unref);
    g_free(ending);
}

// A requeued job, or one of another cluster, may have left a copy with the same numbers.
static void attach(const struct job_ending *ending, struct job *job, struct job_step *step)
{
    struct step_label label = step_label(step->id, NO_COMPONENT);
    for (guint i = 0; ending->profiles && i < ending->profiles->len; i++) {
        struct summary *summary = profile_at(ending->profiles, i)->summary;
        if (summary->job_id == job->id && text_is(summary->step_id, label.text) &&
            summary->start_time + CLOSING_MOST_SECONDS >= (double)job->allocation.start)
            step->measured = summary_measured(summary);
    }
}

static bool has_caught_up(const struct job_ending *ending, const struct job *job)
{
    bool ended = job->allocation.end != 0 || !WIFSIGNALED(ending->status);
    for (size_t i = 0; i < job->step_count; i++)
        ended &= job->steps[i].id < 0 || job->steps[i].allocation.end != 0;
    return job->allocation.nodes > 0 && job_script(job) &&
           (ended || seconds_taken(ending) > ENDS_SECONDS);
}

static void end_now(const struct job_ending *ending, struct allocation *allocation)
{
    if (allocation->end != 0 || allocation->start == 0)
        return;
    allocation->end = MAX(ending->end, allocation->start);
    allocation->state = ending->status == 0 ? "COMPLETED" : "FAILED";
}

bool job_ending_apply(struct job_ending *ending, struct job *jobs, size_t count)
{
    struct job *last = NULL;
    for (struct job *job = jobs; job < jobs + count; job++)
        if (job->id == ending->job_id && job->allocation.start != 0 &&
            (!last || job->allocation.start >= last->allocation.start))
            last = job;
    if (!last || !has_caught_up(ending, last))
        return false;
    ending->row = last;
    end_now(ending, &last->allocation);
    for (struct job_step *step = last->steps; step < last->steps + last->step_count; step++) {
        end_now(ending, &step->allocation);
        attach(ending, last, step);
    }
    return true;
}

bool job_ending_is_of(const struct job_ending *ending, const struct job *job)
{
    return job == ending->row;
}

bool job_ending_wait(struct job_ending *ending, struct slurmdb *slurm)
{
    g_usleep(PAUSE_US);
    // Until it commits, a connection sees the rows as they first were.
    return seconds_taken(ending) < ROW_SECONDS && admin_comment_commit(slurm, NULL);
}
