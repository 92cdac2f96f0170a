// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/finding.h"

#include <math.h>

// Of the runs' time.
#define LEAST_SHARE 0.1
#define LEAST_SECONDS 0.5

void finding_add(struct summary *summary, const char *kind, GString *text, const struct site *site)
{
    struct finding finding = {kind, summary_text(summary, text->str),
                              site ? *site : (struct site){.offset = NAN}};
    g_array_append_val(summary->findings, finding);
    g_string_free(text, true);
}

double finding_least_seconds(const struct summary *summary)
{
    return fmax(LEAST_SECONDS, LEAST_SHARE * summary_run_seconds(summary));
}

bool finding_matters(const struct summary *summary, double seconds)
{
    return seconds >= finding_least_seconds(summary);
}

bool finding_lacked_cpus(const struct summary *summary)
{
    return summary->cpu_wait_seconds > 0 &&
           2 * summary->cpu_wait_seconds >= summary->lost_seconds - summary->deadlock_seconds;
}

bool finding_half_waited(const struct summary *summary)
{
    double waiting = summary->lost_rank_seconds / summary->lost_seconds / summary->ranks;
    return summary->ranks == 2 || fabs(waiting - 0.5) < 0.01;
}

const char *finding_time(struct summary *summary, double seconds)
{
    if (seconds >= 7200)
        return summary_printf(summary, "%.1f h", seconds / 3600);
    if (seconds >= 120)
        return summary_printf(summary, "%.0f min", seconds / 60);
    return summary_printf(summary, "%.*f s", seconds < 10, seconds);
}

char *rank_name(double rank, const char *node)
{
    bool placed = node && node[0];
    return g_strdup_printf("rank %.0f%s%s", rank, placed ? " on " : "", placed ? node : "");
}

const char *finding_rank(struct summary *summary, double rank, const char *node)
{
    g_autofree char *name = rank_name(rank, node);
    return summary_text(summary, name);
}

struct size_text size_text(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct size_text size = {"-"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    if (!isnan(bytes))
        g_snprintf(size.text, sizeof size.text, "%.3g %s", unit ? bytes : round(bytes),
                   units[unit]);
    return size;
}
