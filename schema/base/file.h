// SPDX-License-Identifier: GPL-2.0-or-later
// Whole files. Errors name the file.
#pragma once

#include "schema/base/error.h"

#define FILE_DRAFT_SUFFIX ".draft"

// A whole file of at most `most` bytes, with a NUL after them; `size` may be NULL.
char *file_read(const char *path, size_t most, size_t *size, GError **error);

// The same for a name that someone else chose, which must be a regular file: a FIFO would never
// end.
char *file_read_regular(const char *path, size_t most, size_t *size, GError **error);

// Writes a file of mode 600 beside `path`, or nothing. A `durable` one is on the disk by then.
bool file_draft(const char *path, const void *bytes, size_t size, bool durable, GError **error);

// Renames that draft into place, so that a link of that name is replaced and never followed.
bool file_publish(const char *path, GError **error);

// Both, without waiting for the disk.
bool file_write(const char *path, const void *bytes, size_t size, GError **error);

// Sets the error "PATH: cause" for an errno, which decides whether it is passing, and is false.
bool file_fail(GError **error, const char *path, int cause);

// The errno behind an error from this file; 0 if the system did not fail.
int file_errno(const GError *error);
