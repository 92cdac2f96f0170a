// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/findings/finding_balance.h"

#include <math.h>

#include "reporter/analysis/findings/finding.h"
#include "reporter/analysis/merge/timeline.h"

// An effect is worth a finding from this part of the runs' time, and this long.
#define LEAST_SHARE 0.1
#define LEAST_SECONDS 0.5
#define LEAST_COMMUNICATION_SHARE 0.5
#define LEAST_COMMUNICATION_SECONDS 1.0

// The part of the blame that marks one rank, or a few ranks or a node, as the cause.
#define ONE_RANK_SHARE (2.0 / 3)
#define GROUP_SHARE 0.8

// More stretches than this are a rank that is late again and again.
enum { MOST_SERIAL_PHASES = 2, MOST_STRAGGLERS_NAMED = 4 };

static double run_seconds(const struct summary *summary)
{
    return summary->productive_seconds + summary->lost_seconds + summary->communication_seconds +
           summary->unresolved_seconds;
}

static bool matters(const struct summary *summary, double seconds)
{
    return seconds >= LEAST_SECONDS && seconds >= LEAST_SHARE * run_seconds(summary);
}

static double percent_of_step(const struct summary *summary, double seconds)
{
    return 100 * seconds / summary->elapsed_seconds;
}

static const struct culprit *culprit_at(const struct summary *summary, guint index)
{
    return &g_array_index(summary->culprits, struct culprit, index);
}

// Names the place that has at least `seconds` of blame, if there is one.
static const struct site *tell_place(struct summary *summary, GString *text, double seconds)
{
    if (summary->places->len == 0)
        return NULL;
    const struct blamed_place *place = &g_array_index(summary->places, struct blamed_place, 0);
    if (place->seconds < seconds)
        return NULL;
    bool region =
        !g_str_has_prefix(place->name, "before ") && !g_str_has_prefix(place->name, "after ");
    g_string_append_printf(text, ", mostly %s%s", region ? "in " : "", place->name);
    return &place->site;
}

struct phases {
    unsigned count;
    double seconds;
    double first_at_seconds; // from the end of its run's start-up
};

// The unbroken stretches, long enough to matter, in which one rank worked and all others waited.
static void add_phases(const struct summary *summary, const struct run *run, double weight,
                       struct phases *phases)
{
    for (size_t first = 0, next = 0; first < run->instant_count; first = next + 1) {
        for (next = first; next < run->instant_count && run->tallies[next].workers == 1 &&
                           run_class_at(run, next) == MOMENT_LOST;)
            next++;
        if (next == first)
            continue;
        double seconds = weight * (double)(next - first) * run_instant_seconds(run);
        if (!matters(summary, seconds))
            continue;
        if (phases->count++ == 0)
            phases->first_at_seconds = (double)first * run_instant_seconds(run);
        phases->seconds += seconds;
    }
}

// Returns the lost time that it explains.
static double find_serial_phase(struct summary *summary, const GPtrArray *runs)
{
    struct phases phases = {0};
    for (guint i = 0; i < runs->len; i++)
        add_phases(summary, runs->pdata[i], run_weight(runs->pdata[i]), &phases);
    const struct culprit *worst = culprit_at(summary, 0);
    if (phases.count == 0 || phases.count > MOST_SERIAL_PHASES ||
        worst->seconds < GROUP_SHARE * phases.seconds)
        return 0;

    // With two ranks that could have held for so long, it is not known which did.
    bool known = summary->culprits->len == 1 ||
                 culprit_at(summary, 1)->seconds < GROUP_SHARE * phases.seconds;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "For %s (%.0f%% of the step), in %s %s into the run, only %s worked",
                    finding_time(summary, phases.seconds), percent_of_step(summary, phases.seconds),
                    phases.count == 1 ? "one stretch from" : "two stretches, the first",
                    finding_time(summary, phases.first_at_seconds),
                    known ? finding_rank(summary, worst->rank, worst->node) : "one rank");
    const struct site *site = tell_place(summary, text, summary->lost_seconds - phases.seconds / 2);
    g_string_append(text, ". Share that work among the ranks (often it is input, output or "
                          "partitioning), or do it in a smaller job of its own.");
    finding_add(summary, "serial_phase", text, site);
    return phases.seconds;
}

// How many of the worst ranks, if they are few, have most of the blame; else 0.
static guint count_stragglers(const struct summary *summary, double lost, double explained,
                              double *blamed)
{
    *blamed = -explained;
    for (guint i = 0; i < summary->culprits->len; i++) {
        *blamed += culprit_at(summary, i)->seconds;
        if (i == 0 ? *blamed >= ONE_RANK_SHARE * lost
                   : *blamed >= GROUP_SHARE * lost && 4 * (i + 1) <= summary->ranks)
            return i + 1;
    }
    return 0;
}

static void tell_stragglers(struct summary *summary, GString *text, guint count)
{
    for (guint i = 0; i < MIN(count, MOST_STRAGGLERS_NAMED); i++)
        g_string_append_printf(
            text, "%s%s", i ? ", " : "",
            finding_rank(summary, culprit_at(summary, i)->rank, culprit_at(summary, i)->node));
    if (count > MOST_STRAGGLERS_NAMED)
        g_string_append_printf(text, " and %u more", count - MOST_STRAGGLERS_NAMED);
}

// `explained` is the worst rank's blame for a stall or a serial phase.
static void find_late_ranks(struct summary *summary, const struct time_evidence *evidence,
                            double explained)
{
    double lost = summary->lost_seconds - explained;
    if (!matters(summary, lost))
        return;
    double blamed = 0;
    guint stragglers = count_stragglers(summary, lost, explained, &blamed);
    double node_blamed = evidence->worst_node_seconds - explained;
    bool by_node = stragglers != 1 && evidence->worst_node && node_blamed >= GROUP_SHARE * lost;

    GString *text = g_string_new(NULL);
    g_string_printf(text, "For %s (%.0f%% of the step) most ranks waited for ",
                    finding_time(summary, lost), percent_of_step(summary, lost));
    if (by_node)
        g_string_append_printf(text, "ranks on node %s", evidence->worst_node);
    else if (stragglers > 0)
        tell_stragglers(summary, text, stragglers);
    else
        g_string_append(text, "a few, but not the same few each time");
    const struct site *site = tell_place(summary, text, explained + lost / 2);

    if (by_node)
        g_string_append_printf(text,
                               ". That node has %.0f%% of the blame. Run again with --exclude=%s: "
                               "if the delay goes, report the node; if it moves, those ranks have "
                               "more work.",
                               MIN(100 * node_blamed / lost, 100), evidence->worst_node);
    else if (stragglers > 0)
        g_string_append_printf(text,
                               ". %s %.0f%% of the blame. Give %s less work, or check the binding "
                               "and what else runs on the node.",
                               stragglers == 1 ? "That rank has" : "Those ranks have",
                               MIN(100 * blamed / lost, 100), stragglers == 1 ? "it" : "them");
    else
        g_string_append_printf(
            text,
            ". Load balance over the whole run is %.0f%%. Balance the work of each iteration, or "
            "synchronise less often, so that one rank's delay overlaps another's.",
            100 * summary->load_balance);
    finding_add(summary, by_node || stragglers > 0 ? "straggler" : "imbalance", text, site);
}

static void find_communication(struct summary *summary, double explained)
{
    double seconds = summary->communication_seconds - explained;
    if (seconds < LEAST_COMMUNICATION_SECONDS ||
        seconds < LEAST_COMMUNICATION_SHARE * (run_seconds(summary) - explained))
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "For %s (%.0f%% of the step) all ranks were inside MPI at once",
                    finding_time(summary, seconds), percent_of_step(summary, seconds));
    if (summary->calls->len > 0) {
        const struct call_total *call = &g_array_index(summary->calls, struct call_total, 0);
        g_string_append_printf(text, "; %s took the longest, in %.0f calls", call->name,
                               call->count);
    }
    g_string_append(text, ". Use fewer ranks or a larger problem, send fewer and larger messages, "
                          "or overlap them with work.");
    finding_add(summary, "communication_bound", text, NULL);
}

void findings_of_time(struct summary *summary, const struct time_evidence *evidence)
{
    if (summary->ranks < 2)
        return;
    if (summary->culprits->len > 0)
        find_late_ranks(summary, evidence,
                        evidence->stalled_lost_seconds > 0
                            ? evidence->stalled_lost_seconds
                            : find_serial_phase(summary, evidence->runs));
    find_communication(summary, evidence->stalled_communication_seconds);
}
