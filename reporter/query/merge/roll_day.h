// SPDX-License-Identifier: GPL-2.0-or-later
// Makes the roll-up of a day from its jobs, and that of a month from its days.
#pragma once

#include "reporter/query/selection.h"
#include "reporter/store/roll_ups.h"

// The selection is open, and of all jobs. The span has its `ends` and `job_rows`.
bool roll_day(struct roll_ups ups, struct selection *selection, struct roll_span span,
              GError **error);

// `days` are its struct roll_span, of which none may be missing.
bool roll_month(struct roll_ups ups, const struct catalog *catalog, struct period month,
                const GArray *days, GError **error);
