// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/model/summary.h"

// Brings a summary that 0.1, 0.2 or 0.3 stored up to date: a deadlock is lost time, and places have
// labels. It leaves any other summary alone.
void old_summary_update(struct summary *summary);
