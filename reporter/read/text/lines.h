// SPDX-License-Identifier: GPL-2.0-or-later
// The lines of a text file as people save them: in UTF-8, or in the encoding that its byte-order
// mark gives, and with any line ends. Bytes that are not text become U+FFFD. The file is streamed,
// so it may be a pipe and of any size.
#pragma once

#include "schema/base/error.h"

enum {
    LINE_MOST_BYTES = 1024 * 1024,
    LINE_PADDING = 64, // bytes after a line that can be read, whatever they hold
};

typedef struct lines Lines;

// "-" is standard input.
struct lines *lines_open(const char *path, GError **error);
void lines_close(struct lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_close)

// The next line without its end, which the caller may change until the next call. NULL at the end,
// and with `*error` set on a fault.
char *lines_next(struct lines *lines, size_t *length, GError **error);

// Copies of up to `most` lines from the start, before any has been read. Free with g_strfreev.
char **lines_preview(const struct lines *lines, unsigned most);

const char *lines_path(const struct lines *lines);

// Of the last line read, from 1.
size_t lines_number(const struct lines *lines);

// How much of the file has been read, from 0 to 1; NaN for a pipe.
double lines_progress(const struct lines *lines);

// Whether the last line read ends the file with no line end.
bool lines_may_be_cut(const struct lines *lines);

// Fails, naming the first line, if any bytes met so far were not text.
bool lines_check_text(const struct lines *lines, GError **error);
