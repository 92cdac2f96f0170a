// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/job_text.h"

#include "reporter/render/paragraph.h"
#include "schema/base/text.h"

enum { BAR_WIDTH = 60 };

// A smaller part of the job gets no word beside the bar.
#define LEAST_NAMED 0.005
#define NOTABLE 0.2
#define LEAST_NAMED_BYTES 1e7

static const struct {
    const char *name;
    char mark;
} classes[CLASS_COUNT] = {
#define X(identifier, name, mark) {#name, mark},
    LEDGER_CLASSES(X)
#undef X
};

static const char *ending_of(const char *state)
{
    static const char *const endings[][2] = {
        {"COMPLETED", "completed"},         {"RUNNING", "still running"},
        {"PENDING", "not started"},         {"TIMEOUT", "timed out"},
        {"OUT_OF_MEMORY", "out of memory"}, {"FAILED", "failed"},
        {"CANCELLED", "cancelled"},         {"NODE_FAIL", "ended by a node's failure"},
        {"PREEMPTED", "preempted"},         {"REQUEUED", "requeued"},
        {"SUSPENDED", "suspended"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (text_is(state, endings[i][0]))
            return endings[i][1];
    return state ? state : "state unknown";
}

static void add_count(GString *text, double count, const char *noun)
{
    if (count > 0)
        g_string_append_printf(text, ", %.0f %s%s", count, noun, plural(count));
}

char *job_text_title(const struct job_report *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Job %s", report->id);
    if (report->name)
        g_string_append_printf(text, " (%s)", report->name);
    g_string_append(text, ": ");
    if (report->members->len > 1) {
        guint alike = 0;
        EACH(const struct member, member, report->members)
            alike += member->state == report->state;
        g_string_append_printf(text, "%u of %u runs ", alike, report->members->len);
    }
    g_string_append(text, ending_of(report->state));
    if (ledger_total(&report->ledger) > 0) {
        g_string_append_printf(text, "%s %s", report->members->len > 1 ? "; the largest:" : ",",
                               text_duration(report->elapsed_seconds, ROUGH).text);
        add_count(text, report->nodes, "node");
        add_count(text, report->cpus, "CPU");
        add_count(text, report->gpus, "GPU");
    }
    return g_strdup(text->str);
}

// "80.0 core-hours", or for less than one "12 core-seconds".
static char *unit_time(double seconds, const char *unit)
{
    g_autofree char *hours = text_amount(seconds / 3600);
    return seconds >= 3600 ? g_strdup_printf("%s %s-hours", hours, unit)
                           : g_strdup_printf("%.0f %s-seconds", seconds, unit);
}

static const char *qualification_of(const struct job_report *report)
{
    const struct ledger *ledger = &report->ledger;
    if (report->excuse == EXCUSE_INTERACTIVE)
        return " It was interactive, so idle time is to be expected.";
    if (report->excuse == EXCUSE_GPUS && !isnan(report->gpu_time.busy))
        return " Idle CPUs beside them are no waste.";
    if (report->excuse == EXCUSE_GPUS)
        return " Its GPUs' use is not known, and idle CPUs beside them are no waste.";
    if (ledger->seconds[CLASS_UNKNOWN] > LEAST_NAMED * ledger_total(ledger) &&
        report->verdict != JOB_GOOD)
        return text_is(report->state, "RUNNING")
                   ? " Slurm has a step's CPU time only once that has ended."
                   : " Slurm did not gather all of its CPU time.";
    if (report->role_seconds > NOTABLE / 4 * ledger_total(ledger))
        return " Ranks with a role of their own may wait.";
    bool has_spare = ledger_sum(ledger, CLASS_IDLE, CLASS_UNUSED) > NOTABLE * ledger_total(ledger);
    return report->excuse == EXCUSE_MEMORY && has_spare
               ? " It needs the other CPUs for their memory."
               : "";
}

char *job_text_verdict(const struct job_report *report)
{
    static const char *const words[] = {"Good", "Wasteful", "No verdict", "Too short to judge"};
    const struct ledger *ledger = &report->ledger;
    if (!(ledger_total(ledger) > 0))
        return NULL;
    double share = useful_share(ledger, report->excuse);
    bool asked_less =
        report->excuse == EXCUSE_NONE && ledger_judged(ledger) < 0.99 * ledger_total(ledger);
    g_autofree char *whole =
        unit_time(asked_less ? ledger_judged(ledger) : ledger_total(ledger), "core");
    const struct gpu_time *gpus = &report->gpu_time;
    g_autofree char *gpu_whole = unit_time(gpus->held, "GPU");
    g_autoptr(GString) text =
        g_string_new(report->verdict == JOB_GOOD && !text_is(report->state, "COMPLETED")
                         ? "Not wasteful"
                         : words[report->verdict]);
    if (gpus->busy / gpus->held >= 0)
        g_string_append_printf(text, ": %.0f%% of its %s%s did work.",
                               100 * gpus->busy / gpus->held, gpu_whole,
                               gpus->simulated ? " (simulated)" : "");
    else if (isnan(share))
        g_string_append_printf(text, ": it held %s.", whole);
    else
        g_string_append_printf(
            text, ": %s%.0f%% of %s %s%s did work.",
            ledger->seconds[CLASS_UNKNOWN] > LEAST_NAMED * ledger_total(ledger) ? "at least " : "",
            100 * share, asked_less ? "the" : "its", whole, asked_less ? " that count" : "");
    if (asked_less && report->asked_cpus < report->cpus)
        g_string_append_printf(text, " It asked for %.0f CPU%s, and was given %.0f.",
                               report->asked_cpus, plural(report->asked_cpus), report->cpus);
    return g_strconcat(text->str, qualification_of(report), NULL);
}

static void write_bar(const struct ledger *ledger, FILE *out)
{
    g_autoptr(GString) bar = g_string_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    for (enum ledger_class i = 0; i < CLASS_COUNT; i++) {
        while ((double)bar->len + 0.5 < BAR_WIDTH * ledger_sum(ledger, 0, i) / ledger_total(ledger))
            g_string_append_c(bar, classes[i].mark);
        if (ledger->seconds[i] >= LEAST_NAMED * ledger_total(ledger))
            g_string_append_printf(key, "  %c %s %.0f%%", classes[i].mark, classes[i].name,
                                   100 * ledger->seconds[i] / ledger_total(ledger));
    }
    fprintf(out, "  [%s]\n %s\n", bar->str, key->str);
}

char *job_text_resources(const struct job_report *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *energy = text_energy(report->joules);
    if (report->peak_memory_bytes > 0 && report->memory_bytes > 0)
        g_string_append_printf(text, " Memory: %s of %s.",
                               text_memory(report->peak_memory_bytes).text,
                               text_memory(report->memory_bytes).text);
    if (report->limit_seconds > 0)
        g_string_append_printf(text, " Time: %s of %s.",
                               text_duration(report->elapsed_seconds, ROUGH).text,
                               text_duration(report->limit_seconds, ROUGH).text);
    if (report->read_bytes + report->written_bytes >= LEAST_NAMED_BYTES)
        g_string_append_printf(text, " Files: read %s, wrote %s.",
                               text_size(report->read_bytes).text,
                               text_size(report->written_bytes).text);
    if (report->joules > 0)
        g_string_append_printf(text, " Energy: %s%s.", energy,
                               report->simulated ? " (simulated)" : "");
    return text->len > 0 && ledger_total(&report->ledger) > 0 ? g_strdup(text->str + 1) : NULL;
}

char *job_text_finding(const struct job_report *report, const struct finding *finding)
{
    g_autofree char *words = finding_text(finding);
    g_autofree char *first = finding_first_sentence(finding);
    // The evidence is of the costliest member, and the cost of all.
    double gpu_seconds = fact_number(finding->evidence, "gpu_seconds") * finding->core_seconds /
                         fact_number(finding->evidence, "member_core_seconds");
    g_autofree char *cost =
        gpu_seconds > 0 ? unit_time(gpu_seconds, "GPU") : unit_time(finding->core_seconds, "core");
    g_autoptr(GString) text = g_string_new(NULL);
    double members = fact_number(finding->evidence, "members");
    if (report->members->len > 1)
        g_string_printf(
            text, "In %.0f run%s (%s%s): ", members, plural(members), members > 1 ? "such as " : "",
            json_object_get_string(json_object_object_get(finding->evidence, "member")));
    g_string_append(text, first);
    if (finding->core_seconds > 0)
        g_string_append_printf(text, " That cost %s.", cost);
    return g_strconcat(text->str, words + strlen(first), NULL);
}

void job_write_text(const struct job_report *report, FILE *out)
{
    g_autofree char *title = job_text_title(report);
    g_autofree char *verdict = job_text_verdict(report);
    g_autofree char *resources = job_text_resources(report);
    paragraph_line(out, "%s", title);
    if (verdict) {
        paragraph_wrap(out, " ", verdict);
        write_bar(&report->ledger, out);
    }
    if (resources)
        paragraph_wrap(out, " ", resources);
    EACH(const struct finding, finding, report->findings) {
        g_autofree char *text = job_text_finding(report, finding);
        g_autofree char *change = finding_change(finding);
        paragraph_wrap(out, "  -", text);
        if (change)
            paragraph_line(out, "      %s", change);
    }
    EACH(const struct member, member, report->outliers)
        paragraph_line(out, "  Unlike the rest: %s, %s, %s%s", member->id, ending_of(member->state),
                       text_duration(member->elapsed_seconds, ROUGH).text,
                       member->verdict == JOB_WASTEFUL ? ", wasteful" : "");
}
