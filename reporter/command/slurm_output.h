// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// From now on, what libslurm prints, even on its way to ending the process, becomes a one-line
// error. It redirects the process's standard error, so it is for commands alone.
void slurm_output_hold_back(void);
