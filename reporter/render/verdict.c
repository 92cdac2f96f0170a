// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/verdict.h"

#include <math.h>

#include "reporter/render/text.h"

// Shares of the step.
#define NOTABLE 0.05
#define LARGE 0.25

static const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

static char *title_of(const struct summary *summary)
{
    GString *title = g_string_new(summary->name ? NULL : "Run");
    if (!isnan(summary->job_id))
        g_string_printf(title, "Step %.0f.%s", summary->job_id,
                        summary->step_id ? summary->step_id : "?");
    if (summary->name)
        g_string_append_printf(title, "%s%s", title->len ? ": " : "", summary->name);
    if (!isnan(summary->ranks))
        g_string_append_printf(title, ", %.0f rank%s", summary->ranks, plural(summary->ranks));
    if (summary->runs > 1)
        g_string_append_printf(title, " in %.0f runs", summary->runs);
    if (!isnan(summary->nodes))
        g_string_append_printf(title, ", %.0f node%s", summary->nodes, plural(summary->nodes));
    if (!isnan(summary->elapsed_seconds)) {
        g_autofree char *elapsed = text_duration(summary->elapsed_seconds);
        g_string_append_printf(title, ", %s", elapsed);
    }
    if (summary->account)
        g_string_append_printf(title, ", account %s", summary->account);
    return g_string_free(title, false);
}

// The first case that holds speaks. A comparison with an unknown figure does not hold.
static void judge(const struct summary *summary, struct verdict *verdict)
{
    double elapsed = summary->elapsed_seconds;
    double lost = isnan(summary->lost_fraction) ? summary->lost_share : summary->lost_fraction;
    const struct {
        bool holds;
        enum grade grade;
        const char *headline;
    } cases[] = {
        {isnan(lost), GRADE_UNKNOWN, "Lost time is unknown: too little was measured."},
        {summary->ranks == 1, GRADE_GOOD, "One rank, with no other to wait for."},
        {lost >= LARGE, GRADE_POOR, "Badly imbalanced."},
        {lost >= NOTABLE, GRADE_FAIR, "Imbalanced."},
        {isnan(summary->lost_share), GRADE_UNKNOWN,
         "Little was seen to be lost, but not all of the waiting was measured."},
        {summary->communication_seconds >= LARGE * elapsed, GRADE_FAIR,
         "Little imbalance, but much of the time all ranks wait in MPI."},
        {summary->unresolved_seconds >= LARGE * elapsed, GRADE_FAIR,
         "Much waiting, in spells too short to blame on any rank."},
        {summary->load_balance <= 1 - LARGE, GRADE_FAIR,
         "Unevenly loaded, though seldom with half of the ranks waiting."},
        {summary->productive_seconds < LARGE * elapsed, GRADE_UNKNOWN,
         "Little lost, but most of the step is outside the measured part of a run."},
        {isnan(summary->productive_seconds), GRADE_GOOD, "Little time lost."},
        {true, GRADE_GOOD, "Well balanced."},
    };
    size_t first = 0;
    while (!cases[first].holds)
        first++;
    verdict->grade = cases[first].grade;
    verdict->headline = g_strdup(cases[first].headline);
}

static void add_figures(const struct summary *summary, GPtrArray *lines)
{
    g_autofree char *lost = text_duration(summary->lost_seconds);
    double node_hours = summary->lost_share * summary->nodes * summary->elapsed_seconds / 3600;
    g_autofree char *hours = text_amount(node_hours);
    if (!isnan(summary->lost_seconds + summary->lost_fraction))
        g_ptr_array_add(
            lines,
            g_strdup_printf("Lost %s (%.1f%% of the step) with most ranks waiting for a few.", lost,
                            100 * summary->lost_fraction));
    if (!isnan(node_hours))
        g_ptr_array_add(lines,
                        g_strdup_printf("That waiting took %.1f%% of its usage: %s node-hours.",
                                        100 * summary->lost_share, hours));
    else if (!isnan(summary->lost_share))
        g_ptr_array_add(lines, g_strdup_printf("That waiting took %.1f%% of its ranks' time.",
                                               100 * summary->lost_share));
    if (summary->calls_left_out)
        g_ptr_array_add(
            lines, g_strdup_printf("These calls were not measured: %s.", summary->calls_left_out));
    if (summary->unfinished_ranks > 0)
        g_ptr_array_add(lines, g_strdup_printf("%.0f rank%s ended without completing MPI_Finalize.",
                                               summary->unfinished_ranks,
                                               plural(summary->unfinished_ranks)));
}

struct verdict verdict_of(const struct summary *summary)
{
    struct verdict verdict = {.title = title_of(summary),
                              .lines = g_ptr_array_new_with_free_func(g_free)};
    if (summary->status == STATUS_COMPLETE) {
        judge(summary, &verdict);
        add_figures(summary, verdict.lines);
    } else {
        verdict.headline = g_strdup_printf(
            "%s: %s.",
            summary->status == STATUS_PARTIAL ? "Partial, so lost time is unknown" : "Not measured",
            summary->reason ? summary->reason : "no reason given");
    }
    return verdict;
}

void verdict_clear(struct verdict *verdict)
{
    g_free(verdict->title);
    g_free(verdict->headline);
    g_clear_pointer(&verdict->lines, g_ptr_array_unref);
}

char *verdict_traces(const GArray *traces)
{
    double kept = 0;
    double dropped = 0;
    double cut = 0;
    for (guint i = 0; i < traces->len; i++) {
        const struct rank_trace *trace = &g_array_index(traces, struct rank_trace, i);
        kept += (double)trace->event_count;
        dropped += (double)trace->dropped;
        cut += trace->dropped > 0;
    }
    if (traces->len == 0)
        return NULL;
    if (dropped == 0)
        return g_strdup_printf("Traced: %.0f event%s of %u rank%s, none dropped.", kept,
                               plural(kept), traces->len, plural(traces->len));
    return g_strdup_printf("Traced: %.0f events of %u rank%s; %.0f reached the cap, and %.0f later "
                           "event%s dropped.",
                           kept, traces->len, plural(traces->len), cut, dropped,
                           dropped == 1 ? " was" : "s were");
}
