// SPDX-License-Identifier: GPL-2.0-or-later
// A stall as a finding: who waits, who does not, what CPUs and network do, and the likely cause.
#include "reporter/findings/rules.h"
#include "reporter/model/place.h"

// Less than this is a node's background: Slurm, monitoring, the file system's pings.
#define SILENT_BYTES_PER_SECOND 1e6

enum { MOST_CALLS_NAMED = 3 };

static bool rdma_is_silent(const struct stall *stall)
{
    return stall->traffic_known && stall->has_rdma &&
           stall->rdma_bytes_per_second < SILENT_BYTES_PER_SECOND;
}

static const char *cause_of(const struct stall *stall, struct stall_scope scope)
{
    const char *call = stall->call_count > 0 ? stall->calls[0].call.name : "";
    if (stall->outside > 0 && !stall->lasted)
        return "went_on";
    if (stall->outside > 0 && !stall->outside_idle)
        return stall->named[0].rank.cpu.state == PROCESS_UNKNOWN ? "outside_mpi" : "computing";
    if (stall->outside > 0)
        return "blocked";
    if (g_str_has_prefix(call, "MPI_Init"))
        return "start_up";
    if (scope.nodes_missing)
        return "nodes_missing";
    if (stall->ended > 0)
        return "ranks_ended";
    if (g_str_has_prefix(call, "MPI_File_"))
        return "file_io";
    bool rdma_in_use = stall->traffic_known && stall->has_rdma && !rdma_is_silent(stall);
    return !stall->lasted || rdma_in_use ? "transfer" : "deadlock";
}

static void add_waiting(json_object *facts, const struct stall *stall)
{
    json_object *list = json_object_new_array();
    uint64_t rest = stall->waiting;
    for (size_t i = 0; i < MIN(stall->call_count, MOST_CALLS_NAMED); i++) {
        const struct lull_call *call = &stall->calls[i].call;
        double rank = call->rank == LULL_NO_RANK ? NAN : (double)call->rank;
        json_object_array_add(list, FACTS_ADD(facts_of_rank(rank, stall->calls[i].node),
                                              FACT_TEXT("call", call->name),
                                              FACT_NUMBER("ranks", call->count),
                                              FACT_NUMBER("more_ranks", call->count - 1.0)));
        rest -= MIN(call->count, rest);
    }
    FACTS_ADD(facts, {"waiting", list}, FACT_NUMBER("more_waiting", rest));
}

static json_object *add_cpu_use(json_object *facts, struct cpu_use cpu)
{
    if (cpu.state == PROCESS_UNKNOWN)
        return facts;
    return FACTS_ADD(facts, FACT_NUMBER("cpu_share", cpu.percent / 100.0),
                     FACT_FLAG("idle", cpu_is_idle(cpu)),
                     FACT_FLAG("in_io", cpu.state == PROCESS_IN_IO),
                     FACT_FLAG("stopped", cpu.state == PROCESS_STOPPED));
}

static void add_outside(struct summary *summary, struct finding *finding, const struct stall *stall)
{
    json_object *list = json_object_new_array();
    size_t count = 0;
    for (; count < G_N_ELEMENTS(stall->named) && stall->named[count].node; count++) {
        const struct lull_rank *rank = &stall->named[count].rank;
        json_object *facts = facts_of_rank(rank->rank, stall->named[count].node);
        struct blamed_place place = place_describe(summary, &rank->place);
        if (rank->place.name[0])
            FACTS_ADD(facts, {"place", facts_of_place(finding, place.label, &place.site)});
        json_object_array_add(list, add_cpu_use(facts, rank->cpu));
    }
    FACTS_ADD(finding->evidence, {"outside", list},
              FACT_NUMBER("more_outside", stall->outside - MIN(count, stall->outside)));
}

static void add_waiter(struct summary *summary, struct finding *finding,
                       const struct lull_rank *waiter)
{
    struct site site = place_describe(summary, &waiter->place).site;
    if (site.object || waiter->cpu.state != PROCESS_UNKNOWN)
        FACTS_ADD(add_cpu_use(finding->evidence, waiter->cpu), FACT_NUMBER("rank", waiter->rank),
                  {"place", site.object ? facts_of_place(finding, NULL, &site) : NULL});
}

static void add_network(json_object *facts, const struct stall *stall)
{
    double rate = stall->rdma_bytes_per_second + stall->ip_bytes_per_second;
    if (stall->traffic_known)
        FACTS_ADD(facts, FACT_NUMBER("bytes_per_second", rate),
                  FACT_FLAG("network_silent", rate < SILENT_BYTES_PER_SECOND),
                  FACT_FLAG("has_rdma", stall->has_rdma),
                  FACT_FLAG("rdma_silent", rdma_is_silent(stall)));
}

void stall_add_finding(struct summary *summary, const struct stall *stall, struct stall_scope scope)
{
    double seconds = (double)stall->ns / 1e9;
    double held_up = (double)(stall->waiting + stall->ended);
    double cpus = held_up > 0 ? scope.cpus * held_up / (held_up + (double)stall->outside) : NAN;
    bool all_in_mpi = stall->outside == 0 && stall->ended == 0 && !scope.nodes_missing;
    struct finding *finding = finding_add(
        summary->findings, "stall", cause_of(stall, scope), seconds * cpus,
        FACTS(FACT_NUMBER("seconds", seconds),
              FACT_NUMBER("start_seconds", (double)stall->after_ns / 1e9),
              FACT_FLAG("ongoing", scope.ongoing),
              FACT_FLAG("until_end", stall->lasted && !scope.ongoing),
              FACT_FLAG("nodes_missing", scope.nodes_missing), FACT_FLAG("all_in_mpi", all_in_mpi),
              FACT_FLAG("like_deadlock", all_in_mpi && stall->lasted && !stall_is_in_init(stall)),
              FACT_NUMBER("waiting_ranks", stall->waiting),
              FACT_NUMBER("outside_ranks", stall->outside),
              FACT_NUMBER("ended_ranks", stall->ended)));
    if (!stall->lasted)
        finding->severity = SEVERITY_WARNING;
    add_waiting(finding->evidence, stall);
    if (stall->outside > 0)
        add_outside(summary, finding, stall);
    else if (stall->waiter.node && !stall_is_in_init(stall))
        add_waiter(summary, finding, &stall->waiter.rank);
    add_network(finding->evidence, stall);
}

struct explained find_stall(struct summary *summary, const struct evidence *evidence)
{
    struct stall stall;
    if (!evidence->lulls || !stall_find(evidence->lulls, &stall) || !stall.serious)
        return (struct explained){0};
    stall_add_finding(
        summary, &stall,
        (struct stall_scope){evidence->cpus, .nodes_missing = evidence->nodes_missing});
    double seconds = (double)stall.ns / 1e9;
    uint64_t held_up = stall.waiting + stall.ended;
    if (stall.outside == 0)
        return (struct explained){.communication_seconds =
                                      stall.lasted ? fmax(seconds - summary->deadlock_seconds, 0)
                                                   : seconds};
    return held_up >= stall.outside ? (struct explained){seconds, seconds * (double)held_up, 0}
                                    : (struct explained){0};
}
