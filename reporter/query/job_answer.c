// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/job_answer.h"

#include "reporter/findings/job_rules.h"
#include "reporter/usage/apportion.h"
#include "reporter/usage/program_rows.h"
#include "schema/base/order.h"

static struct summary *summary_from_accounting(const struct job *job, const struct job_step *step,
                                               struct step_source source)
{
    const struct charge *charge = &step->charge;
    struct summary *summary = summary_new();
    summary_identify(summary, job, step);
    summary->start_time = (double)(charge->known ? charge->start : step->allocation.start);
    summary->nodes = step->allocation.nodes;
    summary->reason = source.why_unknown(source.context, job, step);
    if (charge->known && step->allocation.end != 0)
        summary->elapsed_seconds = charge->seconds;
    return summary;
}

// What only the accounting can tell, as the reports have it.
static void add_accounting(struct summary *summary, const struct job_run *run,
                           const struct job_step *step)
{
    const struct charge *charge = &step->charge;
    summary->name = summary_text(summary, step_program(step, summary->executable));
    summary->job_label = summary_text(summary, run->job->label);
    summary->state = summary_text(summary, charge->known ? charge->state : step->allocation.state);
    summary->node_hours = charge->known ? charge->node_seconds / 3600 : NAN;
    summary->attempt = run->attempts > 1 ? (double)run->attempt : NAN;
    summary->attempts = run->attempts > 1 ? (double)run->attempts : NAN;
    if (charge->known)
        summary->nodes = charge->nodes;
    summary->cpus = charge->known && step->id >= 0 ? charge->cpus : step->allocation.cpus;
    if (isnan(summary->cpu_seconds) && step->allocation.cpu_seconds > 0)
        summary->cpu_seconds = step->allocation.cpu_seconds;
    summary_settle_energy(summary, step);
}

static bool is_asked_for(const struct lookup *lookup, const struct job_step *step)
{
    return !lookup->step || strcmp(lookup->step, step_label(step->id, step->component).text) == 0 ||
           strcmp(lookup->step, step_label(step->id, NO_COMPONENT).text) == 0;
}

// Numbered steps first: as unsigned numbers, the other ids are the largest.
static int by_step_id(const void *left, const void *right)
{
    const struct job_step *a = left;
    const struct job_step *b = right;
    if (a->id != b->id)
        return (uint32_t)a->id < (uint32_t)b->id ? -1 : 1;
    return ORDER(a->component, b->component);
}

void job_sort_steps(struct job *job)
{
    if (job->step_count > 1)
        qsort(job->steps, job->step_count, sizeof *job->steps, by_step_id);
}

static const struct application *application_of(const struct lookup *lookup,
                                                const struct job_step *step)
{
    return lookup->labeller && step ? step_application(lookup->labeller, step) : NULL;
}

// A script that only started other steps is not worth a place beside them.
static bool only_launched(const struct job *job, const struct job_step *step,
                          const struct summary *summary)
{
    return step->id < 0 && job->steps[0].id >= 0 && job->steps[0].charge.known &&
           (!summary || (summary->unprofiled && !summary_is_active(summary)));
}

bool answer_add_steps(struct lookup *lookup, struct job_run run, struct step_source source,
                      GError **error)
{
    const struct job *job = run.job;
    for (const struct job_step *step = job->steps; step < job->steps + job->step_count; step++) {
        g_autoptr(Summary) summary = NULL;
        if (step->id == STEP_EXTERN || !is_asked_for(lookup, step))
            continue;
        if (source.load && !source.load(source.context, job, step, &summary, error))
            return false;
        if (!lookup->step && only_launched(job, step, summary))
            continue;
        summary = summary ? summary : summary_from_accounting(job, step, source);
        add_accounting(summary, &run, step);
        findings_advise(summary->findings, application_of(lookup, step));
        g_ptr_array_add(lookup->answer->summaries, g_steal_pointer(&summary));
    }
    return true;
}

void answer_add_to_report(const struct lookup *lookup, const struct job *job)
{
    struct job_use use = apportion_whole(job, time(NULL));
    if (lookup->request->take_job)
        lookup->request->take_job(lookup->request->context, (struct job *)job);
    job_report_add(lookup->answer->report, lookup->config, job, &use,
                   application_of(lookup, use.largest));
}
