// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/rules.h"

// Most obstacles are met by programs that have nothing to do with MPI, and take no time.
static void find_unmeasured(struct summary *summary, const struct evidence *evidence)
{
    double seconds = summary->elapsed_seconds - summary_run_seconds(summary) -
                     summary->startup_seconds - summary->paused_seconds;
    if (evidence->obstacle && seconds >= least_finding_seconds(summary))
        finding_add(
            summary->findings, "unmeasured", "obstacle", NAN,
            FACTS(FACTS_OF_TIME(summary, seconds), FACT_TEXT("reason", evidence->obstacle)));
}

void findings_draw(struct summary *summary, const struct evidence *evidence)
{
    struct explained stall = find_stall(summary, evidence);
    find_crowding(summary, evidence);
    find_slow_transport(summary, evidence);
    if (summary->status != STATUS_COMPLETE)
        return;
    stall.lost_rank_seconds *= summary_workers(summary) / summary->ranks;
    summary->stalled_share =
        MIN(summary->stalled_share +
                stall.lost_rank_seconds / summary_workers(summary) / summary->elapsed_seconds,
            summary->lost_share);
    find_waiting(summary, evidence, stall);
    find_thread_waits(summary, evidence);
    find_unmeasured(summary, evidence);
}
