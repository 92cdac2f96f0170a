// SPDX-License-Identifier: GPL-2.0-or-later
// What a step comes to, in the words that the terminal and the page both open with.
#pragma once

#include "reporter/timeline/profile.h"

enum grade { GRADE_UNKNOWN, GRADE_GOOD, GRADE_FAIR, GRADE_POOR };

// The texts hold users' names as they are.
typedef struct verdict {
    enum grade grade;
    char *title; // which step it is, and how large
    char *headline;
    GPtrArray *lines; // sentences that give the figures, and what qualifies them
} Verdict;

struct verdict verdict_of(const struct summary *summary);
void verdict_clear(struct verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

// A sentence on what the struct rank_trace kept and dropped, for the caller to free; NULL if there
// are none.
char *verdict_traces(const GArray *traces);
