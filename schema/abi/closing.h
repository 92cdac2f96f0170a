// SPDX-License-Identifier: GPL-2.0-or-later
// The lines that end a batch job's output. While its script runs, workviz-node leaves the parts of
// the job's steps on that node in a folder beside the script's ticket, for the job's user to read.
#pragma once

#define CLOSING_SUFFIX ".closing"
#define CLOSING_SCRIPT_PART "script.part" // which comes last

// The longest that the lines hold a job up: far below Slurm's UnkillableStepTimeout.
enum { CLOSING_MOST_SECONDS = 10 };
