// SPDX-License-Identifier: GPL-2.0-or-later
// Catalogs in YAML, whose form etc/catalog.yaml shows.
#pragma once

#include "reporter/analysis/catalog.h"

bool catalog_read_file(struct catalog *catalog, const char *path, GError **error);

// The one that comes with workviz.
bool catalog_read_built_in(struct catalog *catalog, GError **error);
