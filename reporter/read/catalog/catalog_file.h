// SPDX-License-Identifier: GPL-2.0-or-later
// Catalogs in YAML, whose form etc/catalog.yaml shows.
#pragma once

#include "reporter/model/catalog.h"

// `overlay`, if there is one; then SCUA's definitions in `codes` if that is given, else the catalog
// that comes with workviz. For `as_scua`, see code_files_read.
struct catalog *catalog_load(const char *overlay, const char *codes, bool as_scua, GError **error);
