// SPDX-License-Identifier: GPL-2.0-or-later
// Spans of Unix time, written in the local time zone.
#pragma once

#include <stdint.h>

#include "schema/base/error.h"

enum { DAY_SECONDS = 24 * 3600 };

// From `start` up to, but not including, `end`.
struct period {
    int64_t start;
    int64_t end;
};

#define PERIOD_ALL ((struct period){0, INT64_MAX})

// What is known of some days: a dump has millions of times on few days, and localtime is slow. It
// starts as zeros.
struct zone_cache {
    struct known_day {
        int key;
        int64_t midnight; // read as if it were UTC
        int64_t offset_before;
        int64_t offset_after;
    } days[64];
};

// Reads YYYY-MM-DD[THH:MM[:SS]], with an optional Z or offset. Where the clocks went back and a
// local time came twice, it is the first that is not before `not_before`.
bool time_parse(struct zone_cache *zone, const char *text, int64_t not_before, int64_t *time);

// Reads YYYY-MM, "this" or "last".
bool month_parse(const char *text, int64_t now, struct period *month);

struct period month_around(int64_t time);
struct period day_around(int64_t time);

// The start of the next Monday.
int64_t week_end(int64_t time);

struct time_text {
    char text[32];
};

// `format` is strftime's.
struct time_text time_text(int64_t time, const char *format);
