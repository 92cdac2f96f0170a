// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/base/error.h"

// Opens the run directory's FAULT_FILE and keeps it open, as the fault may be a lack of
// descriptors.
void log_open(const char *run_dir);

// Prints an error and frees it, unless it repeats the last one printed through `last`: a fault
// that is retried for a day should not fill the journal. NULL forgets the last one. One that
// has an errno is also kept in that file.
void log_once(char **last, GError *error);
