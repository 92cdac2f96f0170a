// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/error.h"

// Prints an error and frees it, unless it repeats the last one printed through `last`: a fault
// that is retried for a day should not fill the journal. NULL forgets the last one.
void log_once(char **last, GError *error);
