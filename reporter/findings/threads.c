// SPDX-License-Identifier: GPL-2.0-or-later
// Lost time in which threads waited for others of their own process.
#include "reporter/findings/rules.h"

// The part of the blame that marks one thread as the cause.
#define ONE_THREAD_SHARE (2.0 / 3)

static struct finding *add(struct summary *summary, const struct evidence *evidence,
                           const char *kind, const char *cause, const struct role_blame *blame)
{
    double cost = evidence->late_rank_seconds * blame->seconds / summary->lost_seconds *
                  evidence->cpus / summary->threads;
    struct finding *finding = finding_add(summary->findings, kind, cause, cost,
                                          FACTS(FACTS_OF_TIME(summary, blame->seconds),
                                                FACT_FLAG("in_ranks", summary->mpi_calls > 0)));
    if (2 * blame->place.seconds >= blame->seconds)
        FACTS_ADD(finding->evidence,
                  {"place", facts_of_place(finding, blame->place.label, &blame->place.site)});
    return finding;
}

void find_thread_waits(struct summary *summary, const struct evidence *evidence)
{
    const struct role_blame *late = &evidence->late_threads;
    if (late->seconds >= least_finding_seconds(summary)) {
        const struct culprit *worst = NULL;
        EACH(const struct culprit, culprit, summary->culprits)
            worst = !worst && culprit->thread >= 0 ? culprit : worst;
        // Thread 0's blame also holds the serial code.
        double seconds =
            worst ? worst->seconds - (worst->thread == 0 ? summary->serial_seconds : 0) : 0;
        struct finding *finding = add(summary, evidence, "thread_imbalance", "late_threads", late);
        if (worst && seconds >= ONE_THREAD_SHARE * late->seconds)
            FACTS_ADD(finding->evidence, FACT_NUMBER("thread", worst->thread),
                      FACT_NUMBER("rank", summary->mpi_calls > 0 ? worst->rank : NAN));
        if (summary_lacked_cpus(summary))
            FACTS_ADD(finding->evidence,
                      FACT_NUMBER("cpu_wait_seconds", summary->cpu_wait_seconds));
    }
    if (evidence->serial_code.seconds >= least_finding_seconds(summary))
        FACTS_ADD(
            add(summary, evidence, "serial_share", "one_thread", &evidence->serial_code)->evidence,
            FACT_NUMBER("threads", round(summary->threads / summary->ranks)));
}
