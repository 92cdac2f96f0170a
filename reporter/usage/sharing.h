// SPDX-License-Identifier: GPL-2.0-or-later
// The rule by which steps share their job's allocation.
#pragma once

#include "reporter/usage/claims.h"

// What one row of a job held: nodes, cores and GPUs. Only a one-node job can have part of a node.
double row_capacity(const struct job *row, enum unit unit);

// Adds to what each claim is granted its share of a row, within a window of the row's life. The
// steps on a node share all that the job has of that node, by their CPUs. GPUs go to the steps that
// asked for them.
void sharing_grant(const struct job *row, struct period window, struct claim *claims, size_t count);
