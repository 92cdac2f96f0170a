// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <stdio.h>

#include "schema/error.h"

// Creates a file and has `write` fill it. An error names the file.
bool output_file_write(const char *path, void (*write)(const void *data, FILE *out),
                       const void *data, GError **error);
