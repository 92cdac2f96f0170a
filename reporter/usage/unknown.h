// SPDX-License-Identifier: GPL-2.0-or-later
// The programs that the catalog does not know, by their usage.
#pragma once

#include "reporter/model/numbering.h"
#include "reporter/model/usage.h"

struct unknown_program {
    char *name;
    double amount;
};

struct unknown {
    GArray *programs; // struct unknown_program
    struct numbering numbers;
    uint64_t seed;
};

struct unknown unknown_new(void);
void unknown_clear(struct unknown *unknown);
void unknown_add(struct unknown *unknown, const struct usage *usage, enum unit unit);

// Keeps the few largest, in order. Nothing may be added after it.
void unknown_finish(struct unknown *unknown);

// An entry for the catalog, for the caller to free; NULL if the name is not plain text.
char *unknown_entry(const char *name);
