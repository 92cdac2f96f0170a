// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/base/error.h"

// Reads a CSV of projects or accounts and their research areas, into a table by lower-case name.
GHashTable *areas_load(const char *path, GError **error);
