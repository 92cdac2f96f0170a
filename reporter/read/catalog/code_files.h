// SPDX-License-Identifier: GPL-2.0-or-later
// SCUA's application definitions: a folder of INI files named *.code.
#pragma once

#include "reporter/model/catalog.h"

// With `as_scua`, the last file wins, and every word of a code type is a motif of its own.
bool code_files_read(struct catalog *catalog, const char *folder, bool as_scua, GError **error);
