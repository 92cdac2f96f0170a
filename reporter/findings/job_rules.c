// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/findings/job_rules.h"

#include "reporter/findings/job_findings.h"
#include "schema/base/order.h"

enum { MOST_OUTLIERS = 5, LEAST_PEERS = 3, OUTLYING_FACTOR = 3 };

// It is good or wasteful only if the unknown time could not change that. One with GPUs is judged on
// those.
static enum job_verdict verdict_of(const struct ledger *ledger, const struct gpu_time *gpus,
                                   enum excuse excuse, double seconds, const struct config *config)
{
    double least = config->findings.least_useful_percent / 100;
    double whole = ledger_judged(ledger);
    if (seconds < config->findings.least_seconds)
        return JOB_TOO_SHORT;
    if (excuse == EXCUSE_INTERACTIVE || !(whole > 0))
        return JOB_UNKNOWN;
    bool has_gpus = gpus->held > 0 && !isnan(gpus->busy);
    if (has_gpus && (gpus->used < least * gpus->held ||
                     100 * gpus->busy <= config->findings.least_gpu_percent * gpus->held))
        return JOB_WASTEFUL;
    if (has_gpus)
        return JOB_GOOD;
    if (ledger->wasted > (1 - least) * whole &&
        (excuse != EXCUSE_GPUS || ledger->wasted > (1 - least) * ledger_total(ledger)))
        return JOB_WASTEFUL;
    return excuse != EXCUSE_GPUS && ledger_useful(ledger) >= least * whole ? JOB_GOOD : JOB_UNKNOWN;
}

// Members with the same finding share one: that of the costliest, with the cost of all.
static void add_finding(struct job_report *report, struct finding finding, const char *member)
{
    FACTS_ADD(finding.evidence, FACT_TEXT("member", member),
              FACT_NUMBER("member_core_seconds", finding.core_seconds), FACT_NUMBER("members", 1));
    EACH(struct finding, known, report->findings) {
        if (strcmp(known->kind, finding.kind) != 0 || strcmp(known->cause, finding.cause) != 0)
            continue;
        double members = fact_number(known->evidence, "members") + 1;
        double cost = known->core_seconds + finding.core_seconds;
        bool costlier = finding.core_seconds > fact_number(known->evidence, "member_core_seconds");
        finding_clear(costlier ? known : &finding);
        known->evidence = FACTS_ADD(costlier ? finding.evidence : known->evidence,
                                    FACT_NUMBER("members", members));
        known->core_seconds = cost;
        return;
    }
    g_array_append_val(report->findings, finding);
}

static double or_nan(double value)
{
    return value > 0 ? value : NAN;
}

static void describe_by(struct job_report *report, const struct job *job, const struct job_use *use,
                        bool is_short)
{
    report->core_seconds_of_largest = ledger_total(&use->ledger);
    report->name = job_report_text(report, job->allocation.name);
    report->user = job_report_text(report, job->user);
    report->account = job_report_text(report, job->account);
    report->nodes = or_nan(job->allocation.nodes);
    report->cpus = or_nan(job->allocation.cpus);
    report->asked_cpus = or_nan(job->asked_cpus);
    report->gpus = job->allocation.gpus;
    report->start_time = or_nan((double)job_life(job, 0).start);
    report->elapsed_seconds = use->elapsed_seconds;
    report->limit_seconds = job_limit_seconds(job);
    report->memory_bytes = or_nan(job->allocation.memory_bytes);
    // Slurm samples memory, by default every 30 s.
    report->peak_memory_bytes =
        is_short && isnan(use->node_memory_bytes) ? NAN : use->peak_memory_bytes;
}

void job_report_add(struct job_report *report, const struct config *config, const struct job *job,
                    const struct job_use *use, const struct application *application)
{
    g_autofree char *id = job_name(job);
    struct member member = {
        job_report_text(report, id), job_report_text(report, job->allocation.state),
        verdict_of(&use->ledger, &use->gpus, use->excuse, use->elapsed_seconds, config),
        use->elapsed_seconds, useful_share(&use->ledger, use->excuse)};
    report->excuse =
        report->members->len == 0 || report->excuse == use->excuse ? use->excuse : EXCUSE_NONE;
    g_array_append_val(report->members, member);
    ledger_add(&report->ledger, &use->ledger, 1);
    report->cpu_seconds += use->cpu_seconds;
    report->joules += use->joules;
    report->simulated |= use->simulated;
    report->role_seconds += use->role_seconds;
    report->read_bytes += use->read_bytes;
    report->written_bytes += use->written_bytes;
    report->gpu_time = (struct gpu_time){
        report->gpu_time.held + use->gpus.held, report->gpu_time.busy + use->gpus.busy,
        report->gpu_time.used + use->gpus.used, report->gpu_time.simulated || use->gpus.simulated};
    if (ledger_total(&use->ledger) > report->core_seconds_of_largest)
        describe_by(report, job, use, member.verdict == JOB_TOO_SHORT);

    g_autoptr(GArray) findings = g_array_new(false, false, sizeof(struct finding));
    job_findings_draw(findings, config, job, use);
    findings_advise(findings, application);
    EACH(const struct finding, finding, findings)
        add_finding(report, *finding, member.id);
}

static int by_elapsed(const void *left, const void *right)
{
    return ORDER(((const struct member *)left)->elapsed_seconds,
                 ((const struct member *)right)->elapsed_seconds);
}

// Equal texts of a report are one pointer.
static const char *commonest_state(const GArray *members)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const char *state = NULL;
    guint most = 0;
    EACH(const struct member, member, members) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, member->state)) + 1;
        g_hash_table_insert(counts, (char *)member->state, GUINT_TO_POINTER(count));
        state = count >= most ? member->state : state;
        most = MAX(most, count);
    }
    return state;
}

static void find_outliers(struct job_report *report)
{
    g_autoptr(GArray) sorted = g_array_copy(report->members);
    g_array_sort(sorted, by_elapsed);
    double median = g_array_index(sorted, struct member, sorted->len / 2).elapsed_seconds;
    EACH(const struct member, member, report->members) {
        bool unlike = member->state != report->state ||
                      (member->verdict == JOB_WASTEFUL && report->verdict != JOB_WASTEFUL) ||
                      (sorted->len >= LEAST_PEERS && member->verdict != JOB_TOO_SHORT &&
                       member->elapsed_seconds > OUTLYING_FACTOR * median);
        if (unlike && report->outliers->len < MOST_OUTLIERS)
            g_array_append_vals(report->outliers, member, 1);
    }
}

// What ended the job comes first, and then what would save the most.
static int most_urgent_first(const void *left, const void *right)
{
    const struct finding *a = left;
    const struct finding *b = right;
    int order = text_is(b->severity, SEVERITY_CRITICAL) - text_is(a->severity, SEVERITY_CRITICAL);
    return order ? order : ORDER(fmax(b->core_seconds, 0), fmax(a->core_seconds, 0));
}

void job_report_finish(struct job_report *report, const struct config *config)
{
    if (report->members->len == 0)
        return;
    const struct member *first = (const struct member *)report->members->data;
    const struct member *last = first + report->members->len - 1;
    double longest = 0;
    EACH(const struct member, member, report->members)
        longest = fmax(longest, member->elapsed_seconds);
    report->verdict =
        verdict_of(&report->ledger, &report->gpu_time, report->excuse, longest, config);
    report->state = first->id == last->id ? last->state : commonest_state(report->members);
    find_outliers(report);
    g_array_sort(report->findings, most_urgent_first);
}
