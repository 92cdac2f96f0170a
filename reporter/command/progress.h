// SPDX-License-Identifier: GPL-2.0-or-later
// A bar on standard error, shown only on a terminal and once the work has taken a second.
#pragma once

// An observer's `progress`.
void progress_show(void *context, double done);

// Wipes the bar, if it is showing.
void progress_hide(void);
