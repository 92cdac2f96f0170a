// SPDX-License-Identifier: GPL-2.0-or-later
// Catalogs in YAML, whose form etc/catalog.yaml shows.
#pragma once

#include "reporter/read/catalog/code_files.h"

// `overlay`, if there is one; then SCUA's definitions in `codes` if that is given, else the catalog
// that comes with workviz.
struct catalog *catalog_load(const char *overlay, const char *codes, struct code_style style,
                             GError **error);
