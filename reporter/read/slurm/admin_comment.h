// SPDX-License-Identifier: GPL-2.0-or-later
// Writes the AdminComment or SystemComment of finished jobs, through slurmdbd.
#pragma once

#include "reporter/read/slurm/slurmdb.h"

// Why digests may not be written, in words that say how to change that; NULL if they may. Any user
// can read them in Slurm's transactions, so `auto` needs job records to be public already.
const char *admin_comment_barred(struct slurmdb *slurm, enum choice setting);

// A bare id also selects the members of the array that it leads.
struct job_selector admin_comment_selector(const struct job *job);

// A NULL one is left as it is.
struct comments {
    const char *admin;
    const char *system;
};

// Replaces comments of this run of an ended job, and changes nothing else. Until the commit, its
// row is locked, and other connections still read the old ones. `*denied` tells a caller who is no
// operator from other faults.
bool admin_comment_set(struct slurmdb *slurm, const struct job *job, struct comments comments,
                       bool *denied, GError **error);

// Makes the changes final, and lets later reads see other people's.
bool admin_comment_commit(struct slurmdb *slurm, GError **error);

// Undoes them. slurmdbd commits what is left when a connection ends.
bool admin_comment_roll_back(struct slurmdb *slurm, GError **error);
