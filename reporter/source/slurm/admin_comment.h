// SPDX-License-Identifier: GPL-2.0-or-later
// Writes the AdminComment of finished jobs, through slurmdbd.
#pragma once

#include "reporter/source/slurm/slurmdb.h"

// Why digests may not be written, in words that say how to change that; NULL if they may. Any user
// can read them in Slurm's transactions, so `auto` needs job records to be public already.
const char *admin_comment_barred(struct slurmdb *slurm, enum choice setting);

// Replaces the comment of this run of an ended job, and changes nothing else. `*denied` tells a
// caller who is no operator from other faults.
bool admin_comment_set(struct slurmdb *slurm, const struct job *job, const char *text, bool *denied,
                       GError **error);

// Makes the changes final, and lets later reads see other people's.
bool admin_comment_commit(struct slurmdb *slurm, GError **error);
