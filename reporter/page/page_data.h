// SPDX-License-Identifier: GPL-2.0-or-later
// What the page's script is given. data.d.ts describes it.
#pragma once

#include "reporter/model/job_report.h"
#include "reporter/model/json.h"
#include "reporter/timeline/profile.h"

json_object *page_data(const struct job_report *job, const GPtrArray *profiles, GError **error);

// The traces of as many ranks as fit in about `most_bytes`, the most notable first.
json_object *page_traces(const struct profile *profile, size_t most_bytes, GError **error);

// A list of whole numbers, kept as text: a json_object for each would take 20 times the memory.
void numbers_add(GString *numbers, int64_t value);
json_object *numbers_take(GString *numbers);

// Anyone's text, with control characters spelled out, and cut short if very long.
json_object *json_name(const char *text);
