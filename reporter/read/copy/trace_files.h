// SPDX-License-Identifier: GPL-2.0-or-later
// The traces that --workviz=trace writes, of which only one need be in memory at a time.
#pragma once

#include "reporter/read/copy/copy.h"
#include "reporter/timeline/profile.h"

// Gives each trace to the profile of the step that it belongs to, if there is one. `steps` holds
// struct copied_step, and `profiles` a profile for each.
bool trace_files_deal(const GPtrArray *paths, const GPtrArray *steps, const GPtrArray *profiles,
                      GError **error);

// The events. If they had to be read, `*loaded` is also set, for the caller to free.
const struct trace *trace_files_open(const struct rank_trace *trace, struct trace **loaded,
                                     GError **error);
