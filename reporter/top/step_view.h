// SPDX-License-Identifier: GPL-2.0-or-later
// Draws what a job's steps are doing.
#pragma once

#include "reporter/read/symbols/late_names.h"
#include "reporter/top/frame.h"
#include "reporter/top/live_step.h"

// `steps` is an array of struct live_step.
void step_view_draw(const GArray *steps, struct symbols *symbols, struct frame *frame);
