// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "reporter/usage/step_ledger.h"

// Fills in what the claims tell, beyond the ledger and the energy. `elapsed_seconds` must be set.
void job_use_describe(struct job_use *use, const struct job *job, const struct ledger_plan *plan,
                      const struct claim *claims, size_t count);
