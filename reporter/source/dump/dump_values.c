// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/dump/dump_values.h"

#include <math.h>

#include "reporter/analysis/period.h"

// Reads a number from the start of a text, and returns where it ends; NULL if there is none.
static const char *read_number(const char *text, double *value)
{
    char copy[64];
    size_t length = MIN(strspn(text, G_CSET_DIGITS "+-.,eE"), sizeof copy - 1);
    g_strlcpy(copy, text, length + 1);
    char *comma = strchr(copy, ',');
    if (comma && (strspn(comma + 1, G_CSET_DIGITS) != 3 || strpbrk(comma, "eE")))
        *comma = '.';
    char *stop = NULL;
    *value = g_ascii_strtod(copy, &stop);
    return stop > copy && isfinite(*value) ? text + (stop - copy) : NULL;
}

bool parse_any_number(const char *text, double *value)
{
    const char *end = read_number(text, value);
    if (end && !*end)
        return true;
    *value = NAN;
    return false;
}

bool parse_scaled(const char *text, double step, double *value)
{
    static const char suffixes[] = "KMGTP";
    if (parse_digits(text, value))
        return true;
    const char *end = read_number(text, value);
    const char *suffix = end && *end && !end[1] ? strchr(suffixes, g_ascii_toupper(*end)) : NULL;
    if (suffix)
        *value *= pow(step, (double)(suffix - suffixes + 1));
    return suffix || (end && !*end);
}

bool parse_duration(const char *text, double *seconds)
{
    if (!strchr(text, ':'))
        return parse_number(text, seconds) && !(*seconds < 0);

    char *end = NULL;
    double days = 0;
    *seconds = 0;
    for (int part = 0; part < 4 && g_ascii_isdigit(*text); part++, text = end + 1) {
        double number = g_ascii_strtod(text, &end);
        if (*end == '-' && part == 0)
            days = number;
        else
            *seconds = *seconds * 60 + number;
        if (!*end) {
            *seconds += days * 24 * 3600;
            return true;
        }
        if (*end != ':' && (*end != '-' || part > 0))
            break;
    }
    return false;
}

bool parse_moment(const char *text, int64_t not_before, int64_t *time)
{
    *time = 0;
    if (!text[0] || g_ascii_strcasecmp(text, "Unknown") == 0 ||
        g_ascii_strcasecmp(text, "None") == 0)
        return true;
    // Shorter numbers are more likely a spreadsheet's days, or a date without its dashes.
    size_t digits = strspn(text, G_CSET_DIGITS);
    if (text[digits] || digits < 9 || digits > 10)
        return time_parse(text, not_before, time);
    *time = g_ascii_strtoll(text, NULL, 10);
    return true;
}

double named_tres_count(const char *tres, const char *name)
{
    size_t length = strlen(name);
    if (!tres[0])
        return NAN;
    for (const char *item = tres; item; item = strchr(item, ',')) {
        item += *item == ',';
        if (strncmp(item, name, length) != 0 || item[length] != '=')
            continue;
        char *end = NULL;
        double count = g_ascii_strtod(item + length + 1, &end);
        return *end == 'K' ? count * 1024 : count;
    }
    return 0;
}

const char *without_formula_guard(const char *text)
{
    const char *first = text + strspn(text, " '");
    return text + (text[0] == '\'' && *first && strchr("=+-@\t\r", *first));
}
