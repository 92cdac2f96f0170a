// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/finding_balance.h"

#include <math.h>

#include "reporter/findings/finding.h"
#include "reporter/merge/run.h"
#include "reporter/timeline/call_tree.h"
#include "schema/abi/calls.h"

#define LEAST_COMMUNICATION_SHARE 0.5
#define LEAST_COMMUNICATION_SECONDS 1.0

// The part of the blame that marks one rank, or a few ranks or a node, as the cause.
#define ONE_RANK_SHARE (2.0 / 3)
#define GROUP_SHARE 0.8

// From this run_blame_turnover, the late ranks change.
#define LEAST_TURNOVER 1.5

// A rank that works alone in more stretches is late again and again, unless the ranks meet several
// times as often, as with checkpoints. Each such stretch takes at least this part of the runs'
// time.
#define LEAST_RECURRING_SHARE 0.01
enum { MOST_SERIAL_PHASES = 2, LEAST_MEETINGS_A_PHASE = 5 };

enum { MOST_STRAGGLERS_NAMED = 4 };

static double percent_of_step(const struct summary *summary, double seconds)
{
    return 100 * seconds / summary->elapsed_seconds;
}

// The lost time in which some rank worked.
static double late_seconds(const struct summary *summary)
{
    return summary->lost_seconds - summary->deadlock_seconds;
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
    double longest_seconds;
    double first_at_seconds; // from the end of its run's start-up
};

// The unbroken stretches of at least this length in which one rank worked and all others waited.
static struct phases find_phases(const GPtrArray *runs, double least_seconds)
{
    struct phases phases = {0};
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        for (size_t first = 0, next = 0; first < run->instant_count; first = next + 1) {
            for (next = first; next < run->instant_count && run->tallies[next].workers == 1 &&
                               run_class_at(run, next) == MOMENT_LOST;)
                next++;
            if (next == first)
                continue;
            double seconds = run_weight(run) * (double)(next - first) * run_instant_seconds(run);
            if (seconds < least_seconds)
                continue;
            if (phases.count++ == 0)
                phases.first_at_seconds = (double)first * run_instant_seconds(run);
            phases.seconds += seconds;
            phases.longest_seconds = MAX(phases.longest_seconds, seconds);
        }
    }
    return phases;
}

static double collectives_of_a_rank(const struct summary *summary)
{
    double count = 0;
    for (guint i = 0; i < summary->calls->len; i++) {
        const struct call_total *call = &g_array_index(summary->calls, struct call_total, i);
        count += call_group_named(call->name) == GROUP_COLLECTIVE ? call->count : 0;
    }
    return count / summary->ranks;
}

// None, unless the worst rank could have done them all.
static struct phases find_serial_phases(const struct summary *summary, const GPtrArray *runs)
{
    double blamed = culprit_at(summary, 0)->seconds;
    double least_seconds = LEAST_RECURRING_SHARE * summary_run_seconds(summary);
    struct phases phases = find_phases(runs, least_seconds);
    if (phases.count == 0)
        return phases;
    // Much shorter ones are more likely another rank's jitter.
    phases = find_phases(runs, MAX(least_seconds, phases.longest_seconds / 4));
    if (!finding_matters(summary, phases.seconds) || phases.seconds < GROUP_SHARE * blamed ||
        phases.count * LEAST_MEETINGS_A_PHASE > collectives_of_a_rank(summary)) {
        phases = find_phases(runs, finding_least_seconds(summary));
        if (phases.count > MOST_SERIAL_PHASES)
            return (struct phases){0};
    }
    return blamed >= GROUP_SHARE * phases.seconds ? phases : (struct phases){0};
}

// Where the blamed ranks waited much for a CPU, that is all that can be said of the cause.
static void tell_cause(struct summary *summary, GString *text, const char *otherwise)
{
    if (!finding_lacked_cpus(summary)) {
        g_string_append_printf(text, ". %s", otherwise);
        return;
    }
    g_string_append_printf(text,
                           ". The late ranks lacked CPUs, which could explain %s of the lost time. "
                           "Give each rank a CPU of its own, and check what else runs on the node.",
                           finding_time(summary, summary->cpu_wait_seconds));
}

// Returns the lost time that it explains.
static double find_serial_phase(struct summary *summary, const GPtrArray *runs)
{
    struct phases phases = find_serial_phases(summary, runs);
    if (phases.count == 0)
        return 0;

    // With two ranks that could have held for so long, it is not known which did.
    const struct culprit *worst = culprit_at(summary, 0);
    bool known = summary->culprits->len == 1 ||
                 culprit_at(summary, 1)->seconds < GROUP_SHARE * phases.seconds;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "For %s (%.0f%% of the step), in %s %s into the run, only %s worked",
                    finding_time(summary, phases.seconds), percent_of_step(summary, phases.seconds),
                    phases.count == 1
                        ? "one stretch from"
                        : summary_printf(summary, "%u stretches, the first", phases.count),
                    finding_time(summary, phases.first_at_seconds),
                    known ? finding_rank(summary, worst->rank, worst->node) : "one rank");
    const struct site *site = tell_place(summary, text, late_seconds(summary) - phases.seconds / 2);
    tell_cause(summary, text,
               "What it did is not measured; often it is input, a checkpoint or partitioning. "
               "See whether that can be shared among the ranks, or overlap their work.");
    finding_add(summary, "serial_phase", text, site);
    return phases.seconds;
}

// How many of the worst ranks, if they are few, have most of the blame; else 0.
static guint count_stragglers(const struct summary *summary, double lost, double explained,
                              double *blamed)
{
    // Of two ranks that are late in turn, each has half.
    double one_rank_share = summary->ranks == 2 ? GROUP_SHARE : ONE_RANK_SHARE;
    *blamed = -explained;
    for (guint i = 0; i < summary->culprits->len; i++) {
        *blamed += culprit_at(summary, i)->seconds;
        if (i == 0 ? *blamed >= one_rank_share * lost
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

// Of the run that has the most blame.
static double turnover_of(const GPtrArray *runs)
{
    const struct run *worst = NULL;
    double most = 0;
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        struct run_split split = run_split(run);
        double seconds = run_weight(run) * (split.seconds[MOMENT_LOST] - split.deadlock_seconds);
        if (seconds > most) {
            most = seconds;
            worst = run;
        }
    }
    return worst ? run_blame_turnover(worst) : NAN;
}

// Who was waited for, and what can be said of it.
struct lateness {
    GString *who;
    const char *kind;
    const char *evidence;
    const char *advice;
};

#define NO_CAUSE "Why is not measured: "

static bool blame_node(struct summary *summary, struct node_share worst, double lost,
                       struct lateness *lateness)
{
    // A node with most of the ranks has most of the blame by chance alone.
    if (worst.seconds < GROUP_SHARE * lost || worst.rank_share > 0.501 || !worst.node)
        return false;
    g_string_append_printf(lateness->who, "ranks on node %s", worst.node);
    lateness->evidence =
        summary_printf(summary, "That node has %.0f%% of the blame, with %.2g%% of the ranks",
                       MIN(100 * worst.seconds / lost, 100), 100 * worst.rank_share);
    lateness->advice = summary_printf(summary,
                                      "Run again with --exclude=%s: if the delay goes, report the "
                                      "node; if it moves, it is in what those ranks do.",
                                      worst.node);
    return true;
}

static void blame_ranks(struct summary *summary, guint count, double share,
                        struct lateness *lateness)
{
    tell_stragglers(summary, lateness->who, count);
    lateness->evidence =
        summary_printf(summary, "%s %.0f%% of the blame",
                       count == 1 ? "That rank has" : "Those ranks have", MIN(100 * share, 100));
    lateness->advice = NO_CAUSE "it may be input or output done for all, more to compute, or a "
                                "slower CPU. Look first at what runs there.";
}

static void blame_many(struct summary *summary, double turnover, struct lateness *lateness)
{
    lateness->evidence = summary_printf(summary, "Load balance over the whole run is %.0f%%",
                                        100 * summary->load_balance);
    lateness->advice = NO_CAUSE "the work may be uneven, or ranks be disturbed.";
    lateness->kind = finding_lacked_cpus(summary) ? "oversubscribed" : "imbalance";
    if (turnover < LEAST_TURNOVER) {
        g_string_append(lateness->who, "the others, mostly the same ones each time, such as ");
        tell_stragglers(summary, lateness->who, MIN(summary->culprits->len, 2));
    } else if (turnover >= LEAST_TURNOVER) {
        g_string_append(lateness->who, "a few, but not the same few each time");
        lateness->advice = summary_printf(
            summary, "%s Synchronising less often lets one rank's delay overlap another's.",
            lateness->advice);
    } else {
        g_string_append(lateness->who, "a few");
    }
}

// `explained` is the worst rank's blame for a stall or a serial phase.
static void find_late_ranks(struct summary *summary, const struct time_evidence *evidence,
                            double explained)
{
    double lost = late_seconds(summary) - explained;
    if (!finding_matters(summary, lost))
        return;
    double blamed = 0;
    guint stragglers = count_stragglers(summary, lost, explained, &blamed);
    struct node_share node = evidence->worst_node;
    node.seconds -= explained;

    struct lateness lateness = {g_string_new(NULL), .kind = "straggler"};
    GString *text = lateness.who;
    g_string_printf(text, "For %s (%.0f%% of the step) %s waited for ", finding_time(summary, lost),
                    percent_of_step(summary, lost),
                    finding_half_waited(summary) ? "half of the ranks" : "most ranks");
    if (stragglers == 1 || !blame_node(summary, node, lost, &lateness)) {
        if (stragglers > 0)
            blame_ranks(summary, stragglers, blamed / lost, &lateness);
        else
            blame_many(summary, explained > 0 ? NAN : turnover_of(evidence->runs), &lateness);
    }
    const struct site *site = tell_place(summary, text, explained + lost / 2);
    g_string_append_printf(text, ". %s", lateness.evidence);
    tell_cause(summary, text, lateness.advice);
    finding_add(summary, lateness.kind, text, site);
}

static double queued_share(const GPtrArray *runs)
{
    double queued = 0;
    double running = 0;
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        queued += (double)run->queued_ns;
        running += (double)run->running_ns;
    }
    return queued / running;
}

static void advise_on_communication(GString *text, const char *call, double queued)
{
    int group = call_group_named(call);
    if (queued >= MUCH_QUEUED_SHARE)
        g_string_append_printf(text,
                               " The ranks waited for a CPU %.0f%% of the time, which may be why.",
                               100 * queued);
    else if (g_str_has_prefix(call, "MPI_File_"))
        g_string_append(text, " That is input or output, so look at the file system and at how "
                              "much is written or read.");
    else if (group != GROUP_FINALIZE && group != GROUP_COMMUNICATOR)
        g_string_append(text, " It may help to use fewer ranks or a larger problem, to send fewer "
                              "and larger messages, or to overlap them with work.");
}

static void find_communication(struct summary *summary, const struct time_evidence *evidence)
{
    double explained = evidence->stalled_communication_seconds;
    double seconds = summary->communication_seconds - explained;
    double whole = summary_run_seconds(summary) - summary->deadlock_seconds - explained;
    if (seconds < LEAST_COMMUNICATION_SECONDS || seconds < LEAST_COMMUNICATION_SHARE * whole)
        return;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "For %s (%.0f%% of the step) all ranks were inside MPI at once",
                    finding_time(summary, seconds), percent_of_step(summary, seconds));
    const char *longest = "";
    // The longest call may be the one that the ranks stalled in.
    for (guint i = 0; i < summary->calls->len && explained + summary->deadlock_seconds == 0; i++) {
        const struct call_total *call = &g_array_index(summary->calls, struct call_total, i);
        if (call_group_named(call->name) == GROUP_INIT)
            continue;
        longest = call->name;
        g_string_append_printf(text, "; %s took the longest, in %.0f call%s", longest, call->count,
                               plural(call->count));
        break;
    }
    g_string_append_c(text, '.');
    advise_on_communication(text, longest, queued_share(evidence->runs));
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
    find_communication(summary, evidence);
}
