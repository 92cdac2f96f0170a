// SPDX-License-Identifier: GPL-2.0-or-later
// The values in an accounting dump. Each parser gives NaN for an empty field, and returns false for
// one that it cannot read.
#pragma once

#include "schema/error.h"

// Decimals may follow a point or, up to two of them, a comma. 1,234 could mean two things.
bool parse_number(const char *text, double *value);

// A number that may end in K, M, G, T or P, each worth `step` of the one before.
bool parse_scaled(const char *text, double step, double *value);

// Seconds, or [[days-]hours:]minutes:seconds.
bool parse_duration(const char *text, double *seconds);

// Unix time or a date and time; 0 for sacct's words for none. See time_parse for `not_before`.
bool parse_moment(const char *text, int64_t not_before, int64_t *time);

// The count under a name in a text such as cpu=64,gres/gpu=2: 0 if absent, NaN if the text is
// empty.
double named_tres_count(const char *tres, const char *name);

// NULL for an empty text.
static inline const char *text_or_null(const char *text)
{
    return text[0] ? text : NULL;
}

// Cuts "CANCELLED by 1234" to its first word.
const char *state_word(char *text);

// Undoes what text_csv puts before a formula.
const char *without_formula_guard(const char *text);
