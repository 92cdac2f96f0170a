// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/old_summary.h"

#include "reporter/model/finding.h"

#define TEXT_START "No rank completed an MPI call in the last "

// The length in the text, or else `most` if that could have been rounded to it. 0 for another text.
static double deadlock_seconds(const char *text, double most)
{
    if (!text || !g_str_has_prefix(text, TEXT_START) || strstr(text, " Outside MPI:"))
        return 0;
    char *unit = NULL;
    double number = g_ascii_strtod(text + strlen(TEXT_START), &unit);
    double unit_seconds = g_str_has_prefix(unit, " h")     ? 3600
                          : g_str_has_prefix(unit, " min") ? 60
                                                           : 1;
    double rounding = unit[-2] == '.' ? 0.05 : 0.5;
    return (number + rounding) * unit_seconds >= most ? most : number * unit_seconds;
}

static void move_last_slices(struct summary *summary, double share)
{
    double rest = 100 * share * summary->lost_timeline->len;
    for (guint i = MIN(summary->lost_timeline->len, summary->communication_timeline->len);
         rest >= 1 && i-- > 0;) {
        double *communication = &g_array_index(summary->communication_timeline, double, i);
        double moved = fmin(*communication, round(rest));
        *communication -= moved;
        g_array_index(summary->lost_timeline, double, i) += moved;
        rest -= moved;
    }
}

// A deadlock was stored as communication. Its finding gives its length.
static void count_deadlock(struct summary *summary)
{
    if (summary->status != STATUS_COMPLETE || !isnan(summary->deadlock_seconds) ||
        summary->findings->len == 0)
        return;
    double seconds =
        deadlock_seconds(g_array_index(summary->findings, struct finding, 0).stored_text,
                         summary->communication_seconds);
    double share = seconds / summary->elapsed_seconds;
    if (!(share > 0 && share <= 1))
        return;
    summary->deadlock_seconds = seconds;
    summary->communication_seconds -= seconds;
    summary->lost_seconds += seconds;
    summary->lost_rank_seconds += seconds * summary->ranks;
    summary->lost_fraction += share;
    summary->lost_share += share;
    summary->lost_energy_joules = summary->lost_share * summary->energy_joules;
    move_last_slices(summary, share);
}

// A call site's label is the first two words of its name, as in "before MPI_Wait at solver+0x12".
static void label_place(struct summary *summary, struct blamed_place *place)
{
    if (place->label || !place->name)
        return;
    const char *call = place->site.object ? strchr(place->name, ' ') : NULL;
    const char *end = call ? strchr(call + 1, ' ') : NULL;
    place->label =
        end ? summary_printf(summary, "%.*s", (int)(end - place->name), place->name) : place->name;
}

void old_summary_update(struct summary *summary)
{
    count_deadlock(summary);
    for (guint i = 0; i < summary->places->len; i++)
        label_place(summary, &g_array_index(summary->places, struct blamed_place, i));
}
