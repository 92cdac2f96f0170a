// SPDX-License-Identifier: GPL-2.0-or-later
// A summary as JSON: what `workviz job` prints, and what the database keeps.
#pragma once

#include "reporter/model/json.h"
#include "reporter/model/summary.h"

json_object *summary_to_json(const struct summary *summary);

struct finding;
json_object *finding_to_json(const struct finding *finding);

// A field that the text lacks is unknown. NULL if it is not a JSON object.
struct summary *summary_from_json(const char *text);
