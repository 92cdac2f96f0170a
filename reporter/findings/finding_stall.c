// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/finding_stall.h"

#include <math.h>

#include "reporter/findings/finding.h"
#include "reporter/model/place.h"

// Less than this is a node's background: Slurm, monitoring, the file system's pings.
#define SILENT_BYTES_PER_SECOND 1e6

enum { MOST_CALLS_TOLD = 3 };

struct telling {
    struct summary *summary;
    const struct stall *stall;
    bool now;
    GString *text;
    struct site site;
};

static const char *tense(const struct telling *telling, const char *present, const char *past)
{
    return telling->now ? present : past;
}

static void tell_length(struct telling *telling, struct stall_scope scope)
{
    const struct stall *stall = telling->stall;
    const char *length = finding_time(telling->summary, (double)stall->ns / 1e9);
    g_string_append_printf(telling->text, "No rank %s%s an MPI call ",
                           scope.nodes_missing ? "on the nodes that reported " : "",
                           tense(telling, "has completed", "completed"));
    if (telling->now)
        g_string_append_printf(telling->text, "for %s.", length);
    else if (stall->lasted)
        g_string_append_printf(telling->text, "in the last %s before the ranks were ended.",
                               length);
    else
        g_string_append_printf(telling->text, "for %s, from %s into the run.", length,
                               finding_time(telling->summary, (double)stall->after_ns / 1e9));
}

// Only the first place's site can be spelled out when the finding is viewed.
static const char *name_place(struct telling *telling, const struct part_place *place)
{
    struct blamed_place described = place_describe(telling->summary, place);
    if (!telling->site.object)
        telling->site = described.site;
    return described.name;
}

static void tell_waiting(struct telling *telling)
{
    const struct stall *stall = telling->stall;
    uint64_t told = 0;
    g_string_append(telling->text, " Waiting:");
    for (size_t i = 0; i < MIN(stall->call_count, MOST_CALLS_TOLD); i++) {
        const struct lull_call *call = &stall->calls[i].call;
        g_string_append(telling->text, i ? ", " : " ");
        if (call->rank == LULL_NO_RANK)
            g_string_append_printf(telling->text, "%u rank%s", call->count, plural(call->count));
        else
            g_string_append(telling->text,
                            finding_rank(telling->summary, call->rank, stall->calls[i].node));
        if (call->rank != LULL_NO_RANK && call->count > 1)
            g_string_append_printf(telling->text, " and %u more", call->count - 1);
        g_string_append_printf(telling->text, " in %s", call->name);
        told += call->count;
    }
    if (told < stall->waiting)
        g_string_append_printf(telling->text, ", %" G_GUINT64_FORMAT " in other calls",
                               stall->waiting - told);
    g_string_append_c(telling->text, '.');
}

static void tell_cpu(struct telling *telling, struct cpu_use cpu)
{
    if (cpu.state == PROCESS_STOPPED)
        g_string_append(telling->text, ", stopped by a signal or a debugger");
    else if (cpu_is_idle(cpu))
        g_string_append_printf(telling->text, ", %susing no CPU",
                               cpu.state == PROCESS_IN_IO ? "blocked in I/O and " : "");
    else if (cpu.state != PROCESS_UNKNOWN)
        g_string_append_printf(telling->text, ", using %u%% of a CPU", cpu.percent);
}

static void tell_outside(struct telling *telling)
{
    const struct stall *stall = telling->stall;
    uint64_t told = 0;
    g_string_append(telling->text, " Outside MPI:");
    for (; told < G_N_ELEMENTS(stall->named) && stall->named[told].node; told++) {
        const struct stalled_rank *named = &stall->named[told];
        const struct part_place *place = &named->rank.place;
        g_string_append_printf(telling->text, "%s %s", told ? ";" : "",
                               finding_rank(telling->summary, named->rank.rank, named->node));
        if (place->name[0])
            g_string_append_printf(telling->text, ", last seen %s%s",
                                   place->kind == PLACE_REGION ? "in " : "",
                                   name_place(telling, place));
        tell_cpu(telling, named->rank.cpu);
    }
    if (told < stall->outside)
        g_string_append_printf(telling->text, "%s %" G_GUINT64_FORMAT " more", told ? "; and" : "",
                               stall->outside - told);
    g_string_append_c(telling->text, '.');
}

static void tell_waiter(struct telling *telling)
{
    const struct lull_rank *waiter = &telling->stall->waiter.rank;
    if (waiter->rank == LULL_NO_RANK || (!waiter->place.object[0] && !waiter->cpu.state))
        return;
    g_string_append_printf(telling->text, " Rank %u %s", waiter->rank,
                           tense(telling, "waits", "waited"));
    if (waiter->place.object[0]) {
        name_place(telling, &waiter->place);
        g_autofree char *address = place_address(&telling->site);
        g_string_append_printf(telling->text, " %s", address);
    }
    tell_cpu(telling, waiter->cpu);
    g_string_append_c(telling->text, '.');
}

static bool is_silent(const struct stall *stall)
{
    return stall->traffic_known &&
           stall->rdma_bytes_per_second + stall->ip_bytes_per_second < SILENT_BYTES_PER_SECOND;
}

static bool rdma_is_silent(const struct stall *stall)
{
    return stall->traffic_known && stall->has_rdma &&
           stall->rdma_bytes_per_second < SILENT_BYTES_PER_SECOND;
}

static void tell_network(struct telling *telling)
{
    const struct stall *stall = telling->stall;
    const char *is = tense(telling, "is", "was");
    struct size_text rate = size_text(stall->rdma_bytes_per_second + stall->ip_bytes_per_second);
    if (is_silent(stall))
        g_string_append_printf(telling->text, " The network %s silent (at most %s/s a node)%s.", is,
                               rate.text, stall->has_rdma ? ", active RDMA ports included" : "");
    else if (rdma_is_silent(stall))
        g_string_append_printf(telling->text,
                               " RDMA %s silent, with up to %s/s a node on other interfaces.", is,
                               rate.text);
    else if (stall->traffic_known)
        g_string_append_printf(telling->text, " The network %s in use, at up to %s/s a node.", is,
                               rate.text);
}

static const char *advice(const struct stall *stall, struct stall_scope scope)
{
    if (stall->outside > 0 && !stall->lasted)
        return "The run then went on. If that work, input or output is meant to take so long, "
               "there is no fault.";
    if (stall->outside > 0 && !stall->outside_idle)
        return stall->named[0].rank.cpu.state == PROCESS_UNKNOWN
                   ? "Look at the code that follows that place, or take a backtrace there with "
                     "gdb -p."
                   : "That may be a long computation, or a loop that does not end; gdb -p or "
                     "perf top -p will show which.";
    if (stall->outside > 0)
        return rdma_is_silent(stall)
                   ? "Find what it blocks on (gdb -p). If that is a stream or staging library, its "
                     "RDMA transport may only look available: try its TCP transport."
                   : "Find what it blocks on, such as a file, a lock or a stream (gdb -p).";
    if (stall->call_count > 0 && g_str_has_prefix(stall->calls[0].call.name, "MPI_Init"))
        return "Check that every task starts, and that srun's --mpi suits this MPI.";
    if (scope.nodes_missing)
        return "Look at the other nodes first: these ranks may wait for them.";
    if (stall->ended > 0)
        return "Find out why those ended: the others may wait for them.";
    if (stall->call_count > 0 && g_str_has_prefix(stall->calls[0].call.name, "MPI_File_"))
        return "Check the file system, and that all ranks make the same calls on the file.";
    if (!stall->lasted || (stall->traffic_known && !rdma_is_silent(stall) && stall->has_rdma))
        return "It may be a very large transfer, or a link that is slow.";
    return "Check that each receive has its send, and that all ranks call the same collectives in "
           "the same order; if they do, try another transport.";
}

void finding_stall(struct summary *summary, const struct stall *stall, struct stall_scope scope)
{
    struct telling telling = {summary, stall, scope.going_on, g_string_new(NULL),
                              .site.offset = NAN};
    bool in_init = stall->waiter.node && stall->waiter.rank.rank == LULL_NO_RANK;
    tell_length(&telling, scope);
    if (stall->outside == 0 && stall->ended == 0 && !scope.nodes_missing)
        g_string_append_printf(telling.text, " All ranks %s inside MPI%s.",
                               tense(&telling, "are", "were"),
                               stall->lasted && !in_init ? ", as in a deadlock" : "");
    if (stall->waiting > 0)
        tell_waiting(&telling);
    if (stall->outside > 0)
        tell_outside(&telling);
    else if (stall->waiter.node)
        tell_waiter(&telling);
    if (stall->ended > 0)
        g_string_append_printf(telling.text, " Already ended: %" G_GUINT64_FORMAT " rank%s.",
                               stall->ended, plural((double)stall->ended));
    tell_network(&telling);
    g_string_append_printf(telling.text, " %s", advice(stall, scope));
    finding_add(summary, "stall", telling.text, &telling.site);
}
