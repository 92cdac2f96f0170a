// SPDX-License-Identifier: GPL-2.0-or-later
// Places as summaries name them.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

// A place with no seconds yet. A call site is named "at FILE+0xOFFSET" until someone who may read
// that file views the summary: see reporter/read/symbols/symbols.h.
struct blamed_place place_describe(struct summary *summary, const struct part_place *place);

// The words that stand for a call site in a name or a finding. The caller frees them.
char *place_address(const struct site *site);
