// SPDX-License-Identifier: GPL-2.0-or-later
// The kinds of finding, and their wording. A wording is text with these in it:
//   {name}   that fact. A number is a time, a size or a percentage if its name ends in "seconds",
//            "bytes", "bytes_per_second" or "share"; a "mean" has a decimal. A list is worded by
//            its row of finding_lists
//   {s}      "s", unless the last number was 1
//   {?name}  nothing, but the fact must be true, or above 0
//   [a|b]    the first choice that has all its facts; nothing if none has
#pragma once

#include <stdbool.h>

struct finding_kind {
    const char *kind;
    const char *cause;
    const char *severity;
    const char *first_sentence;
    const char *rest;
    const char *change; // a line to paste into the job's script, or NULL
};

// NULL if there is no such row. Either name may be NULL.
const struct finding_kind *finding_kind_named(const char *kind, const char *cause);

// The rows for a whole job. A NULL kind ends them.
const struct finding_kind *finding_kinds_of_jobs(void);

// A NULL name ends these.
extern const struct finding_list {
    const char *name;
    const char *item;
    const char *between;
} finding_lists[];

bool finding_kind_exists(const char *kind);
