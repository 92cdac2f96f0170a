// SPDX-License-Identifier: GPL-2.0-or-later
// Reads sacct's rows one by one. sacct escapes nothing, so a user's text may hold the delimiter or
// a line end, and the row must then be put together again.
#pragma once

#include "reporter/read/dump/dump_file.h"
#include "reporter/read/dump/sacct_row.h"

typedef struct sacct_rows SacctRows;

struct sacct_rows *sacct_rows_new(struct dump_file *dump);
void sacct_rows_free(struct sacct_rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SacctRows, sacct_rows_free)

// Reads the next row that is not rejected, which holds until the next call, and returns its line.
// 0 at the end, and with `*error` set on a fault.
size_t sacct_rows_next(struct sacct_rows *rows, struct sacct_row *row, GError **error);
