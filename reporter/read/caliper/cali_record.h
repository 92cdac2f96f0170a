// SPDX-License-Identifier: GPL-2.0-or-later
// One line of Caliper's text format: KEY=ITEM=ITEM,KEY=ITEM, in which \ escapes the next character.
#pragma once

#include "schema/base/error.h"

enum { CALI_MOST_ITEMS = 256 };

// The keys that workviz reads.
enum cali_key { CALI_REC, CALI_REF, CALI_ATTR, CALI_DATA, CALI_ID, CALI_PARENT, CALI_KEY_COUNT };

struct cali_record {
    unsigned counts[CALI_KEY_COUNT];
    const char *items[CALI_KEY_COUNT][CALI_MOST_ITEMS];
};

// Cuts up a line, in place. `line[length]` must be NUL.
bool cali_record_cut(struct cali_record *record, char *line, size_t length, GError **error);

// A whole number of at most `most`, which is under 2^60. `what` is for the error.
bool cali_number(const char *text, uint64_t most, const char *what, uint64_t *value,
                 GError **error);
