// SPDX-License-Identifier: GPL-2.0-or-later
// The values in an accounting dump. Each parser gives NaN for an empty field, and returns false for
// one that it cannot read.
#pragma once

#include <math.h>

#include "reporter/model/period.h"
#include "schema/base/error.h"

// The common case: nothing but digits, few enough to be exact.
static inline bool parse_digits(const char *text, double *value)
{
    const char *end = text;
    uint64_t whole = 0;
    for (unsigned digit; (digit = (unsigned)(*end - '0')) < 10; end++)
        whole = whole * 10 + digit;
    *value = end > text ? (double)(int64_t)whole : NAN;
    return !*end && end - text <= 15;
}

// Reads the digits that a text starts with, as strtoul does at several times the cost.
static inline uint64_t read_digits(const char **text)
{
    uint64_t whole = 0;
    for (unsigned digit; (digit = (unsigned)(**text - '0')) < 10; ++*text)
        whole = whole < UINT64_MAX / 10 ? whole * 10 + digit : UINT64_MAX;
    return whole;
}

bool parse_any_number(const char *text, double *value);

// For what workviz wrote, in which a point is always decimal.
bool parse_exact_number(const char *text, double *value);

// Why a number or a duration could not be read, as the end of a sentence about it.
const char *number_fault(const char *text, const char *otherwise);
const char *duration_fault(const char *text);

// Decimals may follow a point or a comma; but 1,234 and 1.234 could each mean two things.
static inline bool parse_number(const char *text, double *value)
{
    return G_LIKELY(parse_digits(text, value)) || parse_any_number(text, value);
}

// A number that may end in K, M, G, T or P, each worth `step` of the one before.
bool parse_scaled(const char *text, double step, double *value);

// Whole seconds, [days-]hours:minutes:seconds, or minutes:seconds.fraction.
bool parse_duration(const char *text, double *seconds);

// Unix time or a date and time; 0 for sacct's words for none. See time_parse for `not_before`.
bool parse_moment(struct zone_cache *zone, const char *text, int64_t not_before, int64_t *time);

// The count under a name in a text such as cpu=64,gres/gpu=2: 0 if absent, NaN if the text is
// empty. Counts by type, as gres/gpu:a100=2, are added up where there is no total.
double named_tres_count(const char *tres, const char *name);

// A size such as 16G, which ends at a comma or at Slurm's c or n. One with no letter counts in
// `unit`s. NaN if it is no size.
double memory_bytes(const char *text, double unit);

// The same for the mem of a text such as cpu=4,mem=16G.
double tres_memory_bytes(const char *tres, double unit);

// The cpu of a text such as cpu=03:48:00,mem=12G; NaN if it has none.
double tres_cpu_seconds(const char *tres);

// The GPUs in a text such as gpu:2 or gpu:a100:2,mps:100, which Slurm gave before 20.11.
double gres_gpu_count(const char *gres);

// NULL for an empty text.
static inline const char *text_or_null(const char *text)
{
    return text[0] ? text : NULL;
}

// Slurm's word for a state, whatever its case or what follows it, as in "CANCELLED by 1234".
const char *state_word(const char *text);

// Undoes what text_csv puts before a formula.
const char *without_formula_guard(const char *text);
