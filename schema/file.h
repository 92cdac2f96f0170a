// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "schema/error.h"

// A whole file of at most `most` bytes, with a NUL after them; `size` may be NULL. Errors name the
// file.
char *file_read(const char *path, size_t most, size_t *size, GError **error);
