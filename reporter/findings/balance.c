// SPDX-License-Identifier: GPL-2.0-or-later
// Where a complete step's time went that was not productive.
#include "reporter/findings/rules.h"
#include "schema/abi/calls.h"

#define LEAST_COMMUNICATION_SHARE 0.5
#define LEAST_COMMUNICATION_SECONDS 1.0

// The part of the blame that marks one rank, or a few ranks or a node, as the cause.
#define ONE_RANK_SHARE (2.0 / 3)
#define GROUP_SHARE 0.8

// A function whose excess is this part of the lost time is named as its cause.
#define LEAST_HOT_SHARE 0.25

// From this turnover, the late ranks change.
#define LEAST_TURNOVER 1.5

// A rank that works alone in more stretches is late again and again, unless the ranks meet several
// times as often, as with checkpoints.
enum { MOST_SERIAL_PHASES = 2, LEAST_MEETINGS_A_PHASE = 5 };

enum { MOST_STRAGGLERS_NAMED = 4, MOST_EXAMPLES_NAMED = 2 };

// The lost time in which some rank worked.
static double late_seconds(const struct summary *summary)
{
    return summary->lost_seconds - summary->deadlock_seconds;
}

static const struct culprit *culprit_at(const struct summary *summary, guint index)
{
    return &g_array_index(summary->culprits, struct culprit, index);
}

static double cost_of(const struct summary *summary, const struct evidence *evidence,
                      double rank_seconds)
{
    return rank_seconds > 0 ? rank_seconds * evidence->cpus / summary_workers(summary) : NAN;
}

// Adds the place that has at least `seconds` of blame, and the waits for a CPU or for files if they
// are a cause.
static void add_place_and_cpu_waits(const struct summary *summary, struct finding *finding,
                                    double seconds)
{
    const struct blamed_place *place = (const struct blamed_place *)summary->places->data;
    if (summary->places->len > 0 && place->seconds >= seconds)
        FACTS_ADD(finding->evidence,
                  {"place", facts_of_place(finding, place->label, &place->site)});
    const struct blamed_place *hot = (const struct blamed_place *)summary->hot_functions->data;
    if (summary->hot_functions->len > 0 && hot->site.function &&
        hot->seconds >= LEAST_HOT_SHARE * late_seconds(summary))
        FACTS_ADD(finding->evidence, FACT_TEXT("hot_function", hot->name),
                  FACT_NUMBER("hot_seconds", hot->seconds));
    if (summary->holder_blocked_share >= LEAST_BLOCKED_SHARE)
        FACTS_ADD(finding->evidence, FACT_NUMBER("blocked_seconds", summary->holder_blocked_share *
                                                                        summary->lost_seconds));
    if (summary_lacked_cpus(summary))
        FACTS_ADD(finding->evidence, FACT_NUMBER("cpu_wait_seconds", summary->cpu_wait_seconds));
}

struct phases {
    unsigned count;
    struct stretch total; // which starts with the first
    double longest_seconds;
};

static struct phases add_up(const GArray *stretches, double least_seconds)
{
    struct phases phases = {0};
    for (guint i = 0; i < stretches->len; i++) {
        struct stretch stretch = g_array_index(stretches, struct stretch, i);
        if (stretch.seconds < least_seconds)
            continue;
        if (phases.count++ == 0)
            phases.total.start_seconds = stretch.start_seconds;
        phases.total.seconds += stretch.seconds;
        phases.total.rank_seconds += stretch.rank_seconds;
        phases.longest_seconds = MAX(phases.longest_seconds, stretch.seconds);
    }
    return phases;
}

static double collectives_of_a_rank(const struct summary *summary)
{
    double count = 0;
    EACH(const struct call_total, call, summary->calls)
        count += call_group_named(call->name) == GROUP_COLLECTIVE ? call->count : 0;
    return count / summary->ranks;
}

// None, unless the worst rank could have done them all.
static struct phases serial_phases(const struct summary *summary, const GArray *stretches)
{
    double blamed = culprit_at(summary, 0)->seconds;
    // Much shorter ones than the longest are more likely another rank's jitter.
    struct phases phases = add_up(stretches, add_up(stretches, 0).longest_seconds / 4);
    if (phases.total.seconds < fmax(least_finding_seconds(summary), GROUP_SHARE * blamed) ||
        phases.count * LEAST_MEETINGS_A_PHASE > collectives_of_a_rank(summary)) {
        phases = add_up(stretches, least_finding_seconds(summary));
        if (phases.count > MOST_SERIAL_PHASES)
            return (struct phases){0};
    }
    return blamed >= GROUP_SHARE * phases.total.seconds ? phases : (struct phases){0};
}

static struct explained find_serial_phase(struct summary *summary, const struct evidence *evidence)
{
    struct phases phases = serial_phases(summary, evidence->stretches);
    struct stretch total = phases.total;
    if (phases.count == 0)
        return (struct explained){0};

    // With two ranks that could have worked for so long, it is not known which did.
    const struct culprit *worst = culprit_at(summary, 0);
    bool known = summary->culprits->len == 1 ||
                 culprit_at(summary, 1)->seconds < GROUP_SHARE * total.seconds;
    json_object *facts = FACTS_ADD(
        known ? facts_of_rank(worst->rank, worst->node) : json_object_new_object(),
        FACTS_OF_TIME(summary, total.seconds), FACT_NUMBER("start_seconds", total.start_seconds),
        FACT_NUMBER("stretches", phases.count), FACT_FLAG("recurring", phases.count > 1));
    struct finding *finding = finding_add(summary->findings, "serial_phase", "one_rank",
                                          cost_of(summary, evidence, total.rank_seconds), facts);
    add_place_and_cpu_waits(summary, finding, late_seconds(summary) - total.seconds / 2);
    return (struct explained){total.seconds, total.rank_seconds, 0};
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

static json_object *list_worst_ranks(const struct summary *summary, guint count)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; i < MIN(count, summary->culprits->len); i++)
        json_object_array_add(
            list, facts_of_rank(culprit_at(summary, i)->rank, culprit_at(summary, i)->node));
    return list;
}

// What is already explained is taken from the worst rank's blame.
static void find_late_ranks(struct summary *summary, const struct evidence *evidence,
                            struct explained explained)
{
    double lost = late_seconds(summary) - explained.lost_seconds;
    if (!(lost >= least_finding_seconds(summary)))
        return;
    double blamed = 0;
    guint stragglers = count_stragglers(summary, lost, explained.lost_seconds, &blamed);
    struct node_blame node = evidence->worst_node;
    node.seconds -= explained.lost_seconds;
    // A node with most of the ranks has most of the blame by chance alone.
    bool by_node = node.node && node.seconds >= GROUP_SHARE * lost && node.rank_share <= 0.501;

    const char *kind = "straggler";
    const char *cause = stragglers == 1 ? "rank" : "ranks";
    json_object *facts =
        FACTS(FACTS_OF_TIME(summary, lost), FACT_FLAG("half_waited", summary_half_waited(summary)));
    if (by_node && stragglers != 1) {
        cause = "node";
        FACTS_ADD(facts, FACT_TEXT("node", node.node), FACT_NUMBER("rank_share", node.rank_share),
                  FACT_NUMBER("blame_share", MIN(node.seconds / lost, 1)));
    } else if (stragglers > 0) {
        guint named = MIN(stragglers, MOST_STRAGGLERS_NAMED);
        FACTS_ADD(facts, {"late", list_worst_ranks(summary, named)},
                  FACT_NUMBER("more_late", stragglers - named),
                  FACT_NUMBER("blame_share", MIN(blamed / lost, 1)));
    } else {
        double turnover = explained.lost_seconds > 0 ? NAN : evidence->turnover;
        kind = summary_lacked_cpus(summary) ? "oversubscribed" : "imbalance";
        cause = "late_ranks";
        FACTS_ADD(facts, FACT_NUMBER("balance_share", summary->load_balance));
        if (!isnan(turnover))
            FACTS_ADD(facts, FACT_FLAG("late_ranks_change", turnover >= LEAST_TURNOVER));
        if (turnover < LEAST_TURNOVER)
            FACTS_ADD(facts, {"late", list_worst_ranks(summary, MOST_EXAMPLES_NAMED)});
    }
    double cost =
        cost_of(summary, evidence, evidence->late_rank_seconds - explained.lost_rank_seconds);
    add_place_and_cpu_waits(summary, finding_add(summary->findings, kind, cause, cost, facts),
                            explained.lost_seconds + lost / 2);
}

// Other than MPI_Init; NULL if there is none.
static const struct call_total *longest_call(const struct summary *summary)
{
    EACH(const struct call_total, call, summary->calls)
        if (call_group_named(call->name) != GROUP_INIT)
            return call;
    return NULL;
}

static const char *cause_of_communication(const char *call, double queued_share)
{
    int group = call_group_named(call);
    if (queued_share >= MUCH_QUEUED_SHARE)
        return "cpu_waits";
    if (g_str_has_prefix(call, "MPI_File_"))
        return "file_io";
    return group == GROUP_FINALIZE || group == GROUP_COMMUNICATOR ? "set_up" : "messages";
}

static void find_communication(struct summary *summary, const struct evidence *evidence,
                               double explained)
{
    double seconds = summary->communication_seconds - explained;
    double whole = summary_run_seconds(summary) - summary->deadlock_seconds - explained;
    if (seconds < LEAST_COMMUNICATION_SECONDS || seconds < LEAST_COMMUNICATION_SHARE * whole)
        return;
    // The longest call may be the one that the ranks stalled in.
    const struct call_total *call =
        explained + summary->deadlock_seconds == 0 ? longest_call(summary) : NULL;
    double queued = evidence->queued_share;
    json_object *facts = FACTS(FACTS_OF_TIME(summary, seconds),
                               FACT_NUMBER("queued_share", queued > 0 ? queued : NAN));
    if (call)
        FACTS_ADD(facts, FACT_TEXT("call", call->name), FACT_NUMBER("calls", call->count));
    double rank_seconds =
        evidence->communication_rank_seconds * seconds / summary->communication_seconds;
    finding_add(summary->findings, "communication_bound",
                cause_of_communication(call ? call->name : "", queued),
                cost_of(summary, evidence, rank_seconds), facts);
}

void find_waiting(struct summary *summary, const struct evidence *evidence, struct explained stall)
{
    if (summary->ranks < 2 || summary->mpi_calls == 0)
        return;

    // These rules are for the time in which whole ranks were waited for.
    struct summary of_ranks = *summary;
    struct evidence ranks_evidence = *evidence;
    g_autoptr(GArray) culprits = of_ranks.culprits =
        g_array_new(false, false, sizeof(struct culprit));
    EACH(const struct culprit, culprit, summary->culprits)
        if (!(culprit->thread >= 0))
            g_array_append_vals(culprits, culprit, 1);
    if (summary->thread_lost_seconds > 0) {
        of_ranks.lost_seconds -= summary->thread_lost_seconds;
        ranks_evidence.late_rank_seconds *= late_seconds(&of_ranks) / late_seconds(summary);
    }
    if (culprits->len > 0)
        find_late_ranks(&of_ranks, &ranks_evidence,
                        stall.lost_seconds > 0 ? stall : find_serial_phase(&of_ranks, evidence));
    find_communication(summary, evidence, stall.communication_seconds);
}
