// SPDX-License-Identifier: GPL-2.0-or-later
// Reads one rank's Caliper event trace, a line at a time. Errors name neither file nor line.
#pragma once

#include "reporter/model/traced_rank.h"

typedef struct cali Cali;

struct cali *cali_new(void);
void cali_free(struct cali *cali);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cali, cali_free)

// Changes the line, whose `length` bytes must be followed by a NUL.
bool cali_read_line(struct cali *cali, char *line, size_t length, GError **error);

// The rank, for the caller to free; NULL if the trace is cut short or has no events.
struct traced_rank *cali_finish(struct cali *cali, GError **error);
