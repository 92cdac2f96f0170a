// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/job_report.h"

#include "reporter/model/summary_json.h"

struct job_report *job_report_new(const char *id)
{
    struct job_report *report = g_new(struct job_report, 1);
    *report = (struct job_report){
        .core_seconds_of_largest = -1,
        .findings = g_array_new(false, false, sizeof(struct finding)),
        .members = g_array_new(false, false, sizeof(struct member)),
        .outliers = g_array_new(false, false, sizeof(struct member)),
        .strings = g_string_chunk_new(256),
    };
    report->id = job_report_text(report, id);
    g_array_set_clear_func(report->findings, finding_clear);
    return report;
}

void job_report_free(struct job_report *report)
{
    g_array_unref(report->findings);
    g_array_unref(report->members);
    g_array_unref(report->outliers);
    g_string_chunk_free(report->strings);
    g_free(report);
}

const char *job_report_text(struct job_report *report, const char *text)
{
    return text ? g_string_chunk_insert_const(report->strings, text) : NULL;
}

double useful_share(const struct ledger *ledger, enum excuse excuse)
{
    double whole = excuse == EXCUSE_NONE ? ledger_judged(ledger) : ledger_total(ledger);
    return ledger_useful(ledger) == 0 && ledger->seconds[CLASS_UNKNOWN] > 0
               ? NAN
               : ledger_useful(ledger) / whole;
}

const char *job_verdict_name(enum job_verdict verdict)
{
    static const char *const names[] = {"good", "wasteful", "unknown", "unknown"};
    return names[verdict];
}

static json_object *ledger_to_json(const struct ledger *ledger)
{
#define X(identifier, name, ...) FACT_NUMBER(#name, ledger->seconds[CLASS_##identifier]),
    return facts_add(json_object_new_object(), (struct fact[]){LEDGER_CLASSES(X){0}});
#undef X
}

json_object *job_report_to_json(const struct job_report *report)
{
    const struct ledger *ledger = &report->ledger;
    json_object *findings = json_object_new_array();
    json_object *outliers = json_object_new_array();
    EACH(const struct finding, finding, report->findings) {
        g_autofree char *change = finding_change(finding);
        json_put(json_append(findings, finding_to_json(finding)), "change", json_text(change));
    }
    EACH(const struct member, member, report->outliers)
        json_append(outliers, FACTS(FACT_TEXT("id", member->id), FACT_TEXT("state", member->state),
                                    FACT_TEXT("verdict", job_verdict_name(member->verdict)),
                                    FACT_NUMBER("elapsed_seconds", member->elapsed_seconds),
                                    FACT_NUMBER("useful_share", member->useful_share)));

    const struct fact facts[] = {
        FACT_TEXT("id", report->id),
        FACT_TEXT("name", report->name),
        FACT_TEXT("user", report->user),
        FACT_TEXT("account", report->account),
        FACT_TEXT("state", report->state),
        FACT_TEXT("verdict", job_verdict_name(report->verdict)),
        FACT_NUMBER("useful_share", useful_share(ledger, report->excuse)),
        FACT_NUMBER("core_seconds", ledger_total(ledger)),
        {"ledger", ledger_to_json(ledger)},
        FACT_NUMBER("wasted_core_seconds", ledger->wasted),
        FACT_NUMBER("cpu_seconds", report->cpu_seconds),
        FACT_NUMBER("energy_joules", report->joules),
        FACT_FLAG("energy_simulated", report->simulated),
        FACT_NUMBER("nodes", report->nodes),
        FACT_NUMBER("cpus", report->cpus),
        FACT_NUMBER("gpus", report->gpus),
        FACT_NUMBER("gpu_busy_share", report->gpu_time.busy / report->gpu_time.held),
        FACT_FLAG("gpus_simulated", report->gpu_time.simulated && report->gpu_time.held > 0),
        FACT_NUMBER("read_bytes", report->read_bytes),
        FACT_NUMBER("written_bytes", report->written_bytes),
        FACT_NUMBER("start_time", report->start_time),
        FACT_NUMBER("elapsed_seconds", report->elapsed_seconds),
        FACT_NUMBER("limit_seconds", report->limit_seconds),
        FACT_NUMBER("peak_memory_bytes", report->peak_memory_bytes),
        FACT_NUMBER("memory_bytes", report->memory_bytes),
        FACT_NUMBER("members", report->members->len),
        {"outliers", outliers},
        {"findings", findings},
    };
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        json_put(object, facts[i].name, facts[i].value);
    return object;
}
