// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/period.h"

#include <time.h>

static inline bool digits(const char **text, int count, int *value)
{
    *value = 0;
    for (; count > 0; count--, ++*text) {
        if (**text < '0' || **text > '9')
            return false;
        *value = *value * 10 + (**text - '0');
    }
    return true;
}

// Skips a byte that is one of one or two.
static inline bool skip(const char **text, const char *either)
{
    bool found = **text == either[0] || (either[1] && **text == either[1]);
    *text += found;
    return found;
}

static int64_t offset_at(int64_t time)
{
    struct tm local;
    return localtime_r(&time, &local) ? local.tm_gmtoff : 0;
}

// NULL if there is no such day.
static const struct known_day *day_of(struct zone_cache *zone, int year, int month, int day)
{
    enum { JULIAN_1970 = 719163 };
    int key = (year * 100 + month) * 100 + day;
    struct known_day *known = &zone->days[(size_t)(month * 31 + day) % G_N_ELEMENTS(zone->days)];
    if (known->key == key)
        return known;
    GDate date = {0};
    if (!g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year))
        return NULL;
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    int64_t midnight = ((int64_t)g_date_get_julian(&date) - JULIAN_1970) * DAY_SECONDS;
    *known = (struct known_day){key, midnight, offset_at(midnight - DAY_SECONDS),
                                offset_at(midnight + INT64_C(2) * DAY_SECONDS)};
    return known;
}

static int64_t from_local(const struct known_day *day, int64_t seconds, int64_t not_before)
{
    int64_t first = day->midnight + seconds - day->offset_before;
    int64_t second = day->midnight + seconds - day->offset_after;
    if (first == second || offset_at(second) != day->offset_after)
        return first;
    return offset_at(first) == day->offset_before && first >= not_before ? first : second;
}

static bool parse_clock(const char **text, int64_t *seconds)
{
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (skip(text, "T ") &&
        !(digits(text, 2, &hour) && skip(text, ":") && digits(text, 2, &minute) &&
          (!skip(text, ":") || digits(text, 2, &second))))
        return false;
    if (skip(text, "."))
        *text += strspn(*text, G_CSET_DIGITS);
    *seconds = (hour * 60 + minute) * 60 + second;
    return minute < 60 && second <= 60 && *seconds <= DAY_SECONDS;
}

bool time_parse(struct zone_cache *zone, const char *text, int64_t not_before, int64_t *time)
{
    int year = 0;
    int month = 0;
    int day = 0;
    int64_t seconds = 0;
    if (!digits(&text, 4, &year) || !skip(&text, "-/") || !digits(&text, 2, &month) ||
        !skip(&text, "-/") || !digits(&text, 2, &day) || year < 1970 ||
        !parse_clock(&text, &seconds))
        return false;
    const struct known_day *known = day_of(zone, year, month, day);
    if (!known)
        return false;
    *time = known->midnight + seconds;
    if (!*text) {
        *time = from_local(known, seconds, not_before);
        return true;
    }
    int sign = *text == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    if (!skip(&text, "Z")) {
        if (!skip(&text, "+-") || !digits(&text, 2, &hours))
            return false;
        skip(&text, ":");
        if (*text && !digits(&text, 2, &minutes))
            return false;
    }
    *time -= (int64_t)sign * (hours * 60 + minutes) * 60;
    return !*text;
}

static struct period month_of(int year, int month)
{
    struct zone_cache zone = {0};
    const struct known_day *first = day_of(&zone, year, month, 1);
    const struct known_day *next = day_of(&zone, year + month / 12, month % 12 + 1, 1);
    return first && next ? (struct period){from_local(first, 0, 0), from_local(next, 0, 0)}
                         : PERIOD_ALL;
}

struct period month_around(int64_t time)
{
    struct tm local = {0};
    localtime_r(&time, &local);
    return month_of(local.tm_year + 1900, local.tm_mon + 1);
}

static int64_t midnight_after(const struct tm *local, int days)
{
    return mktime(&(struct tm){.tm_year = local->tm_year,
                               .tm_mon = local->tm_mon,
                               .tm_mday = local->tm_mday + days,
                               .tm_isdst = -1});
}

struct period day_around(int64_t time)
{
    struct tm local = {0};
    localtime_r(&time, &local);
    // Where the clocks change at midnight, mktime may choose the wrong one of two.
    return (struct period){MIN(midnight_after(&local, 0), time),
                           MAX(midnight_after(&local, 1), time + 1)};
}

int64_t week_end(int64_t time)
{
    struct tm local = {0};
    localtime_r(&time, &local);
    return midnight_after(&local, 7 - (local.tm_wday + 6) % 7);
}

bool month_parse(const char *text, int64_t now, struct period *month)
{
    int year = 0;
    int number = 0;
    if (strcmp(text, "this") == 0)
        *month = month_around(now);
    else if (strcmp(text, "last") == 0)
        *month = month_around(month_around(now).start - 1);
    else if (digits(&text, 4, &year) && skip(&text, "-") && digits(&text, 2, &number) && !*text &&
             year >= 1970 && number >= 1 && number <= 12)
        *month = month_of(year, number);
    else
        return false;
    return true;
}

struct time_text time_text(int64_t time, const char *format)
{
    struct time_text made = {""};
    struct tm local;
    if (localtime_r(&time, &local))
        (void)strftime(made.text, sizeof made.text, format, &local);
    return made;
}
