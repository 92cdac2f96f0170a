// SPDX-License-Identifier: GPL-2.0-or-later
// The plugin inside slurmstepd, as root.
#pragma once

#include <slurm/spank.h>

// Before Slurm has processed the options.
void remote_detect_container(spank_t spank);

// Makes the step's ticket and, if it is to be profiled, its board and environment.
void remote_open(spank_t spank, int argc, char **argv);

// In each task, just before its program is run.
void remote_task(spank_t spank);

void remote_close(void);
