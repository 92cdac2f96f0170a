// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/model/summary.h"

// Releases 0.2 and 0.3 stored a deadlock as communication. This moves it to the lost time, by the
// length that its finding gives. It leaves any other summary alone.
void old_summary_count_deadlock(struct summary *summary);
