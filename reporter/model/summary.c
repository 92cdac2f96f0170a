// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/summary.h"

#include <math.h>
#include <stddef.h>

#include "reporter/model/finding.h"
#include "schema/base/order.h"
#include "schema/record/readings.h"

#define FIELD(type, member, field_kind)                                                      \
    {                                                                                        \
        .name = #member, .kind = FIELD_##field_kind, .offset = offsetof(struct type, member) \
    }
#define SITE_FIELD(type, member, field_kind)                                                      \
    {                                                                                             \
        .name = #member, .kind = FIELD_##field_kind, .offset = offsetof(struct type, site.member) \
    }
#define SITE_FIELDS(type)                                                   \
    SITE_FIELD(type, object, TEXT), SITE_FIELD(type, offset, NUMBER),       \
        SITE_FIELD(type, build_id, TEXT), SITE_FIELD(type, function, TEXT), \
        SITE_FIELD(type, file, TEXT), SITE_FIELD(type, line, NUMBER)

static const struct field culprit_fields[] = {
    FIELD(culprit, rank, NUMBER),
    FIELD(culprit, node, TEXT),
    FIELD(culprit, seconds, NUMBER),
    FIELD(culprit, thread, NUMBER),
    {0},
};

static const struct field blamed_place_fields[] = {
    FIELD(blamed_place, name, TEXT),
    FIELD(blamed_place, seconds, NUMBER),
    SITE_FIELDS(blamed_place),
    FIELD(blamed_place, label, TEXT),
    {0},
};

static const struct field call_total_fields[] = {
    FIELD(call_total, name, TEXT),
    FIELD(call_total, count, NUMBER),
    FIELD(call_total, seconds, NUMBER),
    {0},
};

static const struct field port_total_fields[] = {
    FIELD(port_total, node, TEXT),
    FIELD(port_total, name, TEXT),
    FIELD(port_total, kind, TEXT),
    FIELD(port_total, sent_bytes, NUMBER),
    FIELD(port_total, received_bytes, NUMBER),
    FIELD(port_total, sent_packets, NUMBER),
    FIELD(port_total, received_packets, NUMBER),
    FIELD(port_total, errors, NUMBER),
    FIELD(port_total, error_counters, TEXT),
    {0},
};

static const struct field node_use_fields[] = {
    FIELD(node_use, node, TEXT),
    FIELD(node_use, cpus, NUMBER),
    FIELD(node_use, cpu_seconds, NUMBER),
    FIELD(node_use, blocked_seconds, NUMBER),
    FIELD(node_use, peak_memory_bytes, NUMBER),
    FIELD(node_use, watts, NUMBER),
    {0},
};

static const struct field gpu_use_fields[] = {
    FIELD(gpu_use, node, TEXT),           FIELD(gpu_use, index, NUMBER),
    FIELD(gpu_use, busy_share, NUMBER),   FIELD(gpu_use, peak_memory_bytes, NUMBER),
    FIELD(gpu_use, memory_bytes, NUMBER), {0},
};

static const struct field program_share_fields[] = {
    FIELD(program_share, name, TEXT),
    FIELD(program_share, script, TEXT),
    FIELD(program_share, share, NUMBER),
    {0},
};

const struct field finding_fields[] = {
    FIELD(finding, kind, TEXT),
    {.name = "text", .kind = FIELD_WORDS},
    SITE_FIELDS(finding),
    FIELD(finding, cause, TEXT),
    FIELD(finding, severity, TEXT),
    FIELD(finding, core_seconds, NUMBER),
    FIELD(finding, evidence, FACTS),
    {0},
};

#define AS_NUMBER .kind = FIELD_NUMBER
#define AS_TEXT .kind = FIELD_TEXT
#define AS_FLAG .kind = FIELD_FLAG
#define AS_STATUS .kind = FIELD_STATUS
#define AS_SERIES .kind = FIELD_SERIES, .item_size = sizeof(double)
#define AS_LIST(type) \
    .kind = FIELD_LIST, .item_fields = type##_fields, .item_size = sizeof(struct type)
#define AS_PORTS AS_LIST(port_total)
#define AS_NODES AS_LIST(node_use)
#define AS_GPUS AS_LIST(gpu_use)
#define AS_PROGRAMS AS_LIST(program_share)
#define AS_CULPRITS AS_LIST(culprit)
#define AS_PLACES AS_LIST(blamed_place)
#define AS_CALLS AS_LIST(call_total)
#define AS_FINDINGS AS_LIST(finding)

const struct field summary_fields[] = {
#define X(kind, member, unit, where, help) \
    {#member, AS_##kind, .offset = offsetof(struct summary, member), .stored = IN_##where},
    SUMMARY_FIELDS(X)
#undef X
        {0},
};

struct summary *summary_new(void)
{
    struct summary *summary = g_new0(struct summary, 1);
    summary->status = STATUS_NOT_MEASURED;
    summary->strings = g_string_chunk_new(512);
    for (const struct field *field = summary_fields; field->name; field++) {
        if (field->kind == FIELD_NUMBER)
            G_STRUCT_MEMBER(double, summary, field->offset) = NAN;
        if (field->item_size > 0)
            G_STRUCT_MEMBER(GArray *, summary, field->offset) =
                g_array_new(false, true, (guint)field->item_size);
    }
    g_array_set_clear_func(summary->findings, finding_clear);
    return summary;
}

void summary_free(void *summary)
{
    for (const struct field *field = summary_fields; field->name; field++)
        if (field->item_size > 0)
            g_array_unref(G_STRUCT_MEMBER(GArray *, summary, field->offset));
    g_string_chunk_free(((struct summary *)summary)->strings);
    g_free(summary);
}

const char *summary_text(struct summary *summary, const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert(summary->strings, valid);
}

const char *summary_printf(struct summary *summary, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    return summary_text(summary, text);
}

void summary_settle_energy(struct summary *summary, const struct job_step *step)
{
    const struct charge *charge = &step->charge;
    if (isnan(summary->energy_joules) && isnan(step->measured.joules) && charge->known &&
        !isnan(charge->joules)) {
        summary->energy_source = "slurm";
        summary->energy_coverage = NAN;
        summary->mean_node_watts = charge->node_watts;
        summary->energy_joules = charge->joules;
        summary->energy_estimated = charge->estimated;
    }
    if (!isnan(summary->energy_joules))
        summary->energy_reason = NULL;
    summary->lost_energy_joules = summary->energy_joules * summary->lost_share;
}

void summary_forget_energy(struct summary *summary)
{
    summary->energy_joules = summary->lost_energy_joules = summary->gpu_energy_joules = NAN;
    summary->mean_node_watts = summary->peak_node_watts = summary->energy_coverage = NAN;
    summary->energy_source = summary->energy_covers = NULL;
    summary->energy_simulated = summary->energy_estimated = false;
    summary->energy_reason = REASON_UNPUBLISHED;
    g_array_set_size(summary->watts_timeline, 0);
    EACH(struct node_use, node, summary->node_use)
        node->watts = NAN;
}

void summary_identify(struct summary *summary, const struct job *job, const struct job_step *step)
{
    summary->job_id = job->id;
    summary->step_id = summary_text(summary, step_label(step->id, step->component).text);
    summary->name = summary_text(summary, step->allocation.name);
    summary->user = summary_text(summary, job->user);
    summary->account = summary_text(summary, job->account);
    summary_settle_energy(summary, step);
}

struct measured summary_measured(struct summary *summary)
{
    g_autofree char *programs = programs_write(summary->programs);
    return (struct measured){.executable = summary->executable,
                             .programs = summary_text(summary, programs),
                             .lost_share = summary->lost_share,
                             .joules = summary->energy_joules,
                             .node_watts = summary->mean_node_watts,
                             .simulated = summary->energy_simulated,
                             .seconds = summary->elapsed_seconds,
                             .ranks = summary->ranks,
#define X(name, ...) .name = summary->name,
                             LEDGER_FIGURES(X)
#undef X
    };
}

bool summary_has_finding(const struct summary *summary, const char *kind)
{
    for (guint i = 0; i < summary->findings->len; i++)
        if (g_strcmp0(g_array_index(summary->findings, struct finding, i).kind, kind) == 0)
            return true;
    return false;
}

bool summary_is_active(const struct summary *summary)
{
    double seconds = summary->cpu_seconds + fmax(summary->blocked_seconds, 0) +
                     fmax(summary->gpu_busy_seconds, 0);
    return seconds > fmax(0.1 * summary->elapsed_seconds, 0.5);
}

bool summary_lacked_cpus(const struct summary *summary)
{
    return summary->cpu_wait_seconds > 0 &&
           2 * summary->cpu_wait_seconds >= summary->lost_seconds - summary->deadlock_seconds;
}

bool summary_half_waited(const struct summary *summary)
{
    double waiting = summary->lost_rank_seconds / summary->lost_seconds / summary_workers(summary);
    return summary_workers(summary) == 2 || fabs(waiting - 0.5) < 0.01;
}

bool port_is_saturated(const struct port_total *port)
{
    return port->error_counters && strstr(port->error_counters, PORT_SATURATED);
}

double summary_node_hours(const struct summary *summary)
{
    return isnan(summary->node_hours) ? summary->nodes * summary->elapsed_seconds / 3600
                                      : summary->node_hours;
}

char *summary_label(const struct summary *summary)
{
    const char *step = summary->step_id ? summary->step_id : "?";
    if (summary->job_label)
        return g_strdup_printf("%s.%s", summary->job_label, step);
    return isnan(summary->job_id) ? NULL : g_strdup_printf("%.0f.%s", summary->job_id, step);
}

double summary_run_seconds(const struct summary *summary)
{
    return summary->productive_seconds + summary->lost_seconds + summary->communication_seconds +
           summary->unresolved_seconds;
}

int culprit_order(const void *left, const void *right)
{
    const struct culprit *a = left;
    const struct culprit *b = right;
    int order = ORDER(b->seconds, a->seconds);
    order = order ? order : ORDER(a->rank, b->rank);
    return order ? order : ORDER(fmax(a->thread, -1), fmax(b->thread, -1));
}

int blamed_place_order(const void *left, const void *right)
{
    const struct blamed_place *a = left;
    const struct blamed_place *b = right;
    int order = ORDER(b->seconds, a->seconds);
    if (order == 0)
        order = strcmp(a->name, b->name);
    return order ? order : g_strcmp0(a->site.object, b->site.object);
}

int call_total_order(const void *left, const void *right)
{
    const struct call_total *a = left;
    const struct call_total *b = right;
    int order = ORDER(b->seconds, a->seconds);
    return order ? order : strcmp(a->name, b->name);
}

const char *status_name(enum status status)
{
    static const char *const names[] = {"complete", "partial", "not_measured"};
    return names[status];
}
