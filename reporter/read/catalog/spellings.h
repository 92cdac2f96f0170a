// SPDX-License-Identifier: GPL-2.0-or-later
// Gives one spelling to labels that differ only in letter case, blanks or a final point, so that
// they make one row of a table.
#pragma once

#include <glib.h>

GHashTable *spellings_new(void);

// The spelling that was met first, with single plain blanks. It lives as long as the table.
const char *spelling_of(GHashTable *spellings, const char *label);
