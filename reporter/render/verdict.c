// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/verdict.h"

#include <math.h>

#include "schema/base/text.h"

// Shares of the step.
#define NOTABLE 0.05
#define LARGE 0.25

// Of load balance, and of parallel efficiency.
#define EVEN 0.9
#define EFFICIENT 0.75

#define STALLED "Stalled: for a time, no rank completed an MPI call."

static char *title_of(const struct summary *summary)
{
    GString *title = g_string_new(summary->name ? NULL : "Run");
    g_autofree char *label = summary_label(summary);
    if (label)
        g_string_printf(title, "Step %s", label);
    if (summary->attempts > 1)
        g_string_append_printf(title, ", attempt %.0f of %.0f", summary->attempt,
                               summary->attempts);
    if (summary->name)
        g_string_append_printf(title, "%s%s", title->len ? ": " : "", summary->name);
    if (!isnan(summary->ranks) && !(summary->threads > 0 && summary->mpi_calls == 0))
        g_string_append_printf(title, ", %.0f rank%s", summary->ranks, plural(summary->ranks));
    if (summary->threads > 0)
        g_string_append_printf(title, ", %.0f threads", summary->threads);
    if (summary->runs > 1)
        g_string_append_printf(title, " in %.0f runs", summary->runs);
    if (!isnan(summary->nodes))
        g_string_append_printf(title, ", %.0f node%s", summary->nodes, plural(summary->nodes));
    if (!isnan(summary->elapsed_seconds))
        g_string_append_printf(title, ", %s",
                               text_duration(summary->elapsed_seconds, PRECISE).text);
    if (summary->account)
        g_string_append_printf(title, ", account %s", summary->account);
    return g_string_free(title, false);
}

// The share of the ranks' time that an even load would have saved; 0 if it was even, or unknown.
static double cost_of_uneven_load(const struct summary *summary)
{
    double cost = summary->parallel_efficiency * (1 / summary->load_balance - 1) -
                  fmax(summary->role_share, 0);
    return summary->load_balance < EVEN && cost > 0 ? cost : 0;
}

static bool is_mostly_io(const struct summary *summary)
{
    const GArray *calls = summary->calls;
    const char *longest = calls->len > 0 ? g_array_index(calls, struct call_total, 0).name : NULL;
    return longest && g_str_has_prefix(longest, "MPI_File_");
}

static const char *headline_of_loss(const struct summary *summary, bool large)
{
    bool late =
        summary_has_finding(summary, "straggler") || summary_has_finding(summary, "imbalance");
    if (2 * summary->deadlock_seconds >= summary->lost_seconds)
        return "Hung: all ranks waited in MPI until they were ended.";
    if (summary_has_finding(summary, "stall") && !late)
        return STALLED;
    if (summary_lacked_cpus(summary) ||
        (isnan(summary->cpu_wait_seconds) && summary_has_finding(summary, "oversubscribed")))
        return summary->threads > 0 ? "Time lost, and threads lacked CPUs."
               : large              ? "Much time lost, and ranks lacked CPUs."
                                    : "Time lost, and ranks lacked CPUs.";
    if (summary_has_finding(summary, "serial_phase") && !late)
        return large ? "Much time lost while one rank worked alone."
                     : "Time lost while one rank worked alone.";
    if (2 * summary->serial_seconds > summary->lost_seconds)
        return large ? "Much time lost to serial code." : "Time lost to serial code.";
    if (isnan(summary->productive_seconds)) // a digest, which has no findings
        return large ? "Much time lost." : "Time lost.";
    return large ? "Badly imbalanced." : "Imbalanced.";
}

// The first case that holds speaks. A comparison with an unknown figure does not hold.
static void judge(const struct summary *summary, struct verdict *verdict)
{
    double elapsed = summary->elapsed_seconds;
    double lost = isnan(summary->lost_fraction) ? summary->lost_share : summary->lost_fraction;
    double uneven = cost_of_uneven_load(summary);
    bool mostly_threads =
        2 * summary->thread_wait_share > summary->lost_share + summary->waiting_share;
    const struct {
        bool holds;
        enum grade grade;
        const char *headline;
    } cases[] = {
        {isnan(lost), GRADE_UNKNOWN, "Lost time is unknown: too little was measured."},
        {lost >= LARGE, GRADE_POOR, headline_of_loss(summary, true)},
        {lost >= NOTABLE, uneven >= LARGE ? GRADE_POOR : GRADE_FAIR,
         headline_of_loss(summary, false)},
        {summary_has_finding(summary, "stall"), GRADE_FAIR, STALLED},
        {summary_has_finding(summary, "oversubscribed"), GRADE_FAIR,
         uneven >= NOTABLE ? "Short of CPUs, and uneven: some ranks work much less than others."
                           : "Short of CPUs."},
        {summary_has_finding(summary, "unmeasured"), GRADE_UNKNOWN,
         "Little was seen to be lost, but a program in the step could not be measured."},
        {summary_workers(summary) == 1, GRADE_GOOD, "One rank, with no other to wait for."},
        {isnan(summary->lost_share), GRADE_UNKNOWN,
         "Little was seen to be lost, but not all of the waiting was measured."},
        {mostly_threads && summary->parallel_efficiency < EFFICIENT, GRADE_FAIR,
         "Threads often wait for each other, though seldom most of them for a few."},
        {uneven >= NOTABLE, uneven >= LARGE ? GRADE_POOR : GRADE_FAIR,
         mostly_threads ? "Unevenly loaded: some threads work much less than others."
                        : "Unevenly loaded: some ranks work much less than others."},
        {summary->communication_seconds >= LARGE * elapsed, GRADE_FAIR,
         is_mostly_io(summary) ? "Much of the time all ranks are in MPI-IO."
                               : "Much of the time all ranks wait in MPI."},
        {summary->unresolved_seconds >= LARGE * elapsed, GRADE_FAIR,
         "Much waiting, in spells too short to blame on any rank."},
        {summary_run_seconds(summary) < LARGE * elapsed, GRADE_UNKNOWN,
         "Little lost, but most of the step is outside the measured part of a run."},
        {summary->parallel_efficiency + fmax(summary->role_share, 0) < EFFICIENT, GRADE_FAIR,
         "Much waiting in MPI, though seldom of most ranks for a few."},
        {isnan(summary->load_balance), GRADE_UNKNOWN,
         "Seldom did most ranks wait for a few; how evenly they were loaded is not known."},
        {isnan(summary->productive_seconds) || summary->load_balance < EVEN ||
             summary->calls_left_out,
         GRADE_GOOD, "Little time lost."},
        {true, GRADE_GOOD, "Well balanced."},
    };
    size_t first = 0;
    while (!cases[first].holds)
        first++;
    verdict->grade = cases[first].grade;
    verdict->headline = g_strdup(cases[first].headline);
}

G_GNUC_PRINTF(2, 3) static void add_line(GPtrArray *lines, const char *format, ...)
{
    g_ptr_array_add(lines, FORMATTED(format));
}

static const char *worker_word(const struct summary *summary)
{
    return summary->threads > 0 ? "thread" : "rank";
}

static void add_lost_time(const struct summary *summary, GPtrArray *lines)
{
    double percent = 100 * summary->lost_fraction;
    if (isnan(summary->lost_seconds + percent))
        return;
    if (summary->deadlock_seconds > 0)
        add_line(lines, "Lost %s (%.1f%% of the step), %s of it with all ranks stuck in MPI.",
                 text_duration(summary->lost_seconds, PRECISE).text, percent,
                 text_duration(summary->deadlock_seconds, PRECISE).text);
    else
        add_line(lines,
                 summary_half_waited(summary)
                     ? "Lost %s (%.1f%% of the step) with half of the %ss waiting for the rest."
                     : "Lost %s (%.1f%% of the step) with most %ss waiting for a few.",
                 text_duration(summary->lost_seconds, PRECISE).text, percent, worker_word(summary));
    if (summary->threads > 0 && summary->mpi_calls > 0 && summary->lost_fraction >= NOTABLE)
        add_line(
            lines, "Of that, %s was waiting for a rank's own threads, and %s for other ranks.",
            text_duration(summary->thread_lost_seconds, PRECISE).text,
            text_duration(fmax(summary->lost_seconds - summary->thread_lost_seconds, 0), PRECISE)
                .text);
}

static void add_figures(const struct summary *summary, GPtrArray *lines)
{
    add_lost_time(summary, lines);
    double node_hours = summary->lost_share * summary_node_hours(summary);
    g_autofree char *hours = text_amount(node_hours);
    if (!isnan(node_hours))
        add_line(lines, "That waiting took %.1f%% of its usage: %s node-hours.",
                 100 * summary->lost_share, hours);
    else if (!isnan(summary->lost_share))
        add_line(lines, "That waiting took %.1f%% of its ranks' time.", 100 * summary->lost_share);
    double in_runs = fmin(summary_run_seconds(summary) / summary->elapsed_seconds, 1);
    if (cost_of_uneven_load(summary) * in_runs >= NOTABLE + summary->lost_share)
        add_line(lines, "On average a %s worked %.0f%% as long as the busiest one.",
                 worker_word(summary), 100 * summary->load_balance);
    if (summary->role_share >= NOTABLE)
        add_line(lines, "Ranks with a role of their own waited for %.0f%% of its usage, by design.",
                 100 * summary->role_share);
    if (summary->calls_left_out)
        add_line(lines, "These calls were not measured: %s.", summary->calls_left_out);
    if (summary->unfinished_ranks > 0)
        add_line(lines, "%.0f rank%s ended without completing MPI_Finalize.",
                 summary->unfinished_ranks, plural(summary->unfinished_ranks));
}

// What Slurm did to it.
static void add_course(const struct summary *summary, GPtrArray *lines)
{
    static const char *const usual[] = {"COMPLETED", "RUNNING", "SUSPENDED", NULL};
    if (summary->suspended_seconds > 0)
        add_line(lines, "It was also suspended for %s, which is left out.",
                 text_duration(summary->suspended_seconds, PRECISE).text);
    if (g_strcmp0(summary->state, "TIMEOUT") == 0)
        add_line(lines, "The job hit its time limit (TIMEOUT).");
    else if (summary->state && !g_strv_contains(usual, summary->state))
        add_line(lines, "It ended as %s.", summary->state);
}

struct verdict verdict_of(const struct summary *summary)
{
    struct verdict verdict = {.title = title_of(summary),
                              .lines = g_ptr_array_new_with_free_func(g_free)};
    if (summary->status == STATUS_COMPLETE) {
        judge(summary, &verdict);
        add_figures(summary, verdict.lines);
    } else if (summary->status == STATUS_NOT_MEASURED && !summary->obstructed &&
               summary->cpus > 0 && summary->cpu_seconds / summary->elapsed_seconds >= 0) {
        verdict.headline = g_strdup_printf("It kept %.1f of its %.0f CPU%s busy on average.",
                                           summary->cpu_seconds / summary->elapsed_seconds,
                                           summary->cpus, plural(summary->cpus));
        if (summary->unprofiled)
            add_line(verdict.lines, "If it uses MPI, --workviz tells how much of that is waiting.");
        else
            add_line(verdict.lines, "No waits in MPI are shown: %s.",
                     summary->reason ? summary->reason : "no reason given");
    } else {
        verdict.headline = g_strdup_printf(
            "%s: %s.",
            summary->status == STATUS_PARTIAL ? "Partial, so lost time is unknown" : "Not measured",
            summary->reason ? summary->reason : "no reason given");
    }
    add_course(summary, verdict.lines);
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
    EACH(const struct rank_trace, trace, traces) {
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
