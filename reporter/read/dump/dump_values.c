// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/dump/dump_values.h"

#include <math.h>

#include "reporter/model/job.h"

// As 1,234 and 1.234 are, and 0.234 and 1.2345 are not.
static bool may_be_grouped(const char *text)
{
    size_t whole = strspn(text, G_CSET_DIGITS);
    if (whole == 0 || whole > 3 || text[0] == '0' || !text[whole] || g_ascii_isalpha(text[whole]))
        return false;
    const char *group = g_utf8_next_char(text + whole);
    return text[whole] != ':' && strspn(group, G_CSET_DIGITS) == 3 &&
           g_ascii_toupper(group[3]) != 'E';
}

const char *number_fault(const char *text, const char *otherwise)
{
    return may_be_grouped(text) ? "may separate thousands; save numbers without separators"
                                : otherwise;
}

// Reads a number from the start of a text, and returns where it ends; NULL if there is none.
static const char *read_number(const char *text, double *value)
{
    char copy[64];
    size_t length = MIN(strspn(text, G_CSET_DIGITS "+-.,eE"), sizeof copy - 1);
    g_strlcpy(copy, text, length + 1);
    char *stop = NULL;
    *value = g_ascii_strtod(g_strdelimit(copy, ",", '.'), &stop);
    return stop > copy && isfinite(*value) && !may_be_grouped(text) ? text + (stop - copy) : NULL;
}

bool parse_exact_number(const char *text, double *value)
{
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return g_ascii_isdigit(text[0]) && !*end && isfinite(*value);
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
    if (parse_digits(text, seconds))
        return true;
    if (!strchr(text, ':'))
        return parse_number(text, seconds) && !(*seconds < 0) && !(fmod(*seconds, 1) > 0);

    const char *end = text;
    double days = (double)read_digits(&end);
    if (end > text && *end == '-')
        text = end + 1;
    else
        days = 0;
    int parts = 0;
    for (*seconds = 0; g_ascii_isdigit(*text) && parts < 3; text += *text == ':', parts++) {
        *seconds = *seconds * 60 + (double)read_digits(&text);
        end = text;
    }
    if (parts == 0 || text != end)
        return false;
    bool has_fraction = (*text == '.' || *text == ',') && g_ascii_isdigit(text[1]);
    double fraction = 0;
    if (has_fraction && !parse_any_number(text, &fraction))
        return false;
    *seconds += days * DAY_SECONDS + fraction;
    return has_fraction ? parts > 1 : parts == 3 && !*text;
}

const char *duration_fault(const char *text)
{
    double value = NAN;
    const char *colon = strchr(text, ':');
    if (colon && !strchr(colon + 1, ':'))
        return "may be hours and minutes, or minutes and seconds; save it as HH:MM:SS";
    if (parse_number(text, &value) && fmod(value, 1) > 0)
        return "is not whole seconds; a spreadsheet saves a time as a fraction of a day, so keep "
               "the column as text, or use ElapsedRaw";
    return number_fault(text, "is not a duration");
}

bool parse_moment(struct zone_cache *zone, const char *text, int64_t not_before, int64_t *time)
{
    *time = 0;
    if (!g_ascii_isdigit(text[0]))
        return !text[0] || g_ascii_strcasecmp(text, "Unknown") == 0 ||
               g_ascii_strcasecmp(text, "None") == 0;
    // Shorter numbers are more likely a spreadsheet's days, or a date without its dashes.
    const char *end = text;
    uint64_t number = read_digits(&end);
    if (*end || end - text < 9 || end - text > 10)
        return time_parse(zone, text, not_before, time);
    *time = (int64_t)number;
    return true;
}

double named_tres_count(const char *tres, const char *name)
{
    size_t length = strlen(name);
    double typed = 0;
    if (!tres[0])
        return NAN;
    for (const char *item = tres; (item = strstr(item, name)); item++) {
        if ((item > tres && item[-1] != ',') || (item[length] != '=' && item[length] != ':'))
            continue;
        const char *equals = item + strcspn(item, "=,");
        char *end = NULL;
        double count = *equals == '=' ? g_ascii_strtod(equals + 1, &end) : 0;
        count *= end && *end == 'K' ? 1024 : 1;
        if (item[length] == '=')
            return count;
        typed += count;
    }
    return typed;
}

double memory_bytes(const char *text, double unit)
{
    static const char letters[] = "KMGTP";
    const char *end = text;
    double value = (double)read_digits(&end);
    if (*end == '.')
        value = g_ascii_strtod(text, (char **)&end);
    const char *letter = *end ? strchr(letters, *end) : NULL;
    if (end == text || !strchr(",cn", end[letter != NULL]))
        return NAN;
    return value * (letter ? (double)(UINT64_C(1) << 10 * (letter - letters + 1)) : unit);
}

// What follows "NAME=", which is four bytes; NULL if there is none.
static const char *tres_value(const char *tres, const char *name)
{
    for (; tres; tres = strchr(tres + 1, ',')) {
        tres += *tres == ',';
        if (strncmp(tres, name, 4) == 0)
            return tres + 4;
        if (!*tres)
            break;
    }
    return NULL;
}

double tres_memory_bytes(const char *tres, double unit)
{
    const char *value = tres_value(tres, "mem=");
    return value ? memory_bytes(value, unit) : NAN;
}

double tres_cpu_seconds(const char *tres)
{
    const char *value = tres_value(tres, "cpu=");
    char copy[32] = "";
    double seconds = NAN;
    if (value)
        memcpy(copy, value, MIN(strcspn(value, ","), sizeof copy - 1));
    return strchr(copy, ':') && parse_duration(copy, &seconds) ? seconds : NAN;
}

double gres_gpu_count(const char *gres)
{
    double counts[2] = {0}; // with no type, and with one
    g_auto(GStrv) items = g_strsplit(gres, ",", 0);
    for (char **item = items; *item; item++) {
        bool prefixed = g_str_has_prefix(*item, "gres:") || g_str_has_prefix(*item, "gres/");
        (*item)[strcspn(*item, "(")] = '\0';
        g_auto(GStrv) words = g_strsplit_set(*item + (prefixed ? strlen("gres:") : 0), ":=", 0);
        // Slurm 19.05 may write its number for "gpu".
        if (g_strcmp0(words[0], "gpu") != 0 && g_strcmp0(words[0], "7696487") != 0)
            continue;
        guint last = g_strv_length(words) - 1;
        double count = NAN;
        bool counted = last > 0 && parse_digits(words[last], &count) && !isnan(count);
        counts[last > counted] += counted ? count : 1;
    }
    return MAX(counts[0], counts[1]);
}

const char *state_word(const char *text)
{
    static const char *const words[] = {"COMPLETED",     "CANCELLED", "FAILED",   "TIMEOUT",
                                        "OUT_OF_MEMORY", "NODE_FAIL", "RUNNING",  "PENDING",
                                        "SUSPENDED",     "PREEMPTED", "REQUEUED", "RESIZING",
                                        "DEADLINE",      "BOOT_FAIL"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (text_is(text, words[i]))
            return words[i];
    for (size_t i = 0; i < G_N_ELEMENTS(words) && text[0]; i++) {
        size_t length = strlen(words[i]);
        if (g_ascii_strncasecmp(text, words[i], length) == 0 && !g_ascii_isalpha(text[length]))
            return words[i];
    }
    return text_or_null(text);
}

const char *without_formula_guard(const char *text)
{
    const char *first = text + strspn(text, " '");
    return text + (text[0] == '\'' && *first && strchr("=+-@\t\r", *first));
}
