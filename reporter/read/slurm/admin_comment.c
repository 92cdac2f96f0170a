// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/slurm/admin_comment.h"

#include <errno.h>

#include "reporter/read/slurm/roles.h"
#include "reporter/read/slurm/slurmdb_private.h"

const char *admin_comment_barred(struct slurmdb *slurm, enum choice setting)
{
    if (setting != CHOICE_AUTO)
        return setting == CHOICE_OFF ? "merge.digest is off" : NULL;
    enum privacy privacy = roles_privacy(slurm);
    if (privacy == JOBS_PRIVATE)
        return "Slurm has PrivateData=jobs, and any user could read digests with 'sacctmgr list "
               "transactions'; merge.digest: on writes them all the same";
    return privacy == JOBS_PUBLIC
               ? NULL
               : "slurmdbd does not say whether it has PrivateData=jobs, and slurmdbd.conf "
                 "cannot be read here; set merge.digest to on or off";
}

struct job_selector admin_comment_selector(const struct job *job)
{
    return job->row.array_id == 0
               ? job_selector(job->id)
               : (struct job_selector){job->row.array_id, job->row.array_task, NO_COMPONENT};
}

bool admin_comment_set(struct slurmdb *slurm, const struct job *job, struct comments comments,
                       bool *denied, GError **error)
{
    struct job_selector selector = admin_comment_selector(job);
    // Only a state makes Slurm heed the times, which tell the runs of a requeued job apart.
    g_autofree char *state = g_strdup_printf("%u", job->row.state);
    g_autoptr(SlurmList) selection = slurmdb_selection(&selector, 1);
    g_autoptr(SlurmList) states = libslurm_strings((const char *[]){state}, 1);
    slurmdb_job_cond_t condition = {
        .cluster_list = slurm->clusters,
        .db_flags = SLURMDB_JOB_FLAG_NOTSET,
        .flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_TRUNC | JOBCOND_FLAG_NO_DEFAULT_USAGE |
                 JOBCOND_FLAG_NO_WHOLE_HETJOB,
        .state_list = states,
        .step_list = selection,
        .usage_start = job->allocation.end,
        .usage_end = job->allocation.end,
    };
    slurmdb_job_rec_t change = {.admin_comment = (char *)comments.admin,
                                .system_comment = (char *)comments.system,
                                .derived_ec = NO_VAL};

    libslurm_enter();
    g_autoptr(SlurmList) changed = slurmdb_job_modify(slurm->connection, &condition, &change);
    *denied = !changed && errno == ESLURM_ACCESS_DENIED;
    g_autofree char *what = g_strdup_printf("slurmdbd, writing the digest of job %u", job->id);
    return libslurm_leave(changed != NULL, what, error);
}

static bool end_transaction(struct slurmdb *slurm, bool commit, GError **error)
{
    libslurm_enter();
    return libslurm_leave(slurmdb_connection_commit(slurm->connection, commit) == SLURM_SUCCESS,
                          "slurmdbd", error);
}

bool admin_comment_commit(struct slurmdb *slurm, GError **error)
{
    return end_transaction(slurm, true, error);
}

bool admin_comment_roll_back(struct slurmdb *slurm, GError **error)
{
    return end_transaction(slurm, false, error);
}
