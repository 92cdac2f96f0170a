// SPDX-License-Identifier: GPL-2.0-or-later
// A bar on standard error, shown only on a terminal and once the work has taken a second.
#pragma once

// `done` is from 0 to 1, or NaN if that is not known.
void progress_show(double done);

// Wipes the bar, if it is showing.
void progress_hide(void);
