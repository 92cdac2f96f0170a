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
#define LIST(member, type)                                                                        \
    {                                                                                             \
#member, FIELD_LIST, offsetof(struct summary, member), type##_fields, sizeof(struct type) \
    }
#define SERIES(member)                                                                \
    {                                                                                 \
#member, FIELD_SERIES, offsetof(struct summary, member), NULL, sizeof(double) \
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

static const struct field finding_fields[] = {
    FIELD(finding, kind, TEXT),
    {.name = "text", .kind = FIELD_WORDS},
    SITE_FIELDS(finding),
    FIELD(finding, cause, TEXT),
    FIELD(finding, severity, TEXT),
    FIELD(finding, core_seconds, NUMBER),
    FIELD(finding, evidence, FACTS),
    {0},
};

const struct field summary_fields[] = {
    FIELD(summary, job_id, NUMBER),
    FIELD(summary, job_label, TEXT),
    FIELD(summary, attempt, NUMBER),
    FIELD(summary, attempts, NUMBER),
    FIELD(summary, step_id, TEXT),
    FIELD(summary, state, TEXT),
    FIELD(summary, name, TEXT),
    FIELD(summary, user, TEXT),
    FIELD(summary, account, TEXT),
    FIELD(summary, executable, TEXT),
    FIELD(summary, status, STATUS),
    FIELD(summary, reason, TEXT),
    FIELD(summary, start_time, NUMBER),
    FIELD(summary, nodes, NUMBER),
    FIELD(summary, node_hours, NUMBER),
    FIELD(summary, ranks, NUMBER),
    FIELD(summary, runs, NUMBER),
    FIELD(summary, unfinished_ranks, NUMBER),
    FIELD(summary, elapsed_seconds, NUMBER),
    FIELD(summary, suspended_seconds, NUMBER),
    FIELD(summary, startup_seconds, NUMBER),
    FIELD(summary, productive_seconds, NUMBER),
    FIELD(summary, lost_seconds, NUMBER),
    FIELD(summary, deadlock_seconds, NUMBER),
    FIELD(summary, cpu_wait_seconds, NUMBER),
    FIELD(summary, communication_seconds, NUMBER),
    FIELD(summary, unresolved_seconds, NUMBER),
    FIELD(summary, paused_seconds, NUMBER),
    FIELD(summary, margin_seconds, NUMBER),
    FIELD(summary, lost_fraction, NUMBER),
    FIELD(summary, lost_rank_seconds, NUMBER),
    FIELD(summary, lost_share, NUMBER),
    FIELD(summary, load_balance, NUMBER),
    FIELD(summary, communication_efficiency, NUMBER),
    FIELD(summary, parallel_efficiency, NUMBER),
    FIELD(summary, mpi_calls, NUMBER),
    FIELD(summary, mpi_io_seconds, NUMBER),
    FIELD(summary, calls_left_out, TEXT),
    FIELD(summary, energy_joules, NUMBER),
    FIELD(summary, mean_node_watts, NUMBER),
    FIELD(summary, peak_node_watts, NUMBER),
    FIELD(summary, lost_energy_joules, NUMBER),
    FIELD(summary, gpu_energy_joules, NUMBER),
    FIELD(summary, energy_coverage, NUMBER),
    FIELD(summary, energy_reason, TEXT),
    FIELD(summary, energy_source, TEXT),
    FIELD(summary, energy_covers, TEXT),
    FIELD(summary, energy_simulated, FLAG),
    FIELD(summary, energy_estimated, FLAG),
    FIELD(summary, network_scope, TEXT),
    FIELD(summary, rdma_sent_bytes, NUMBER),
    FIELD(summary, rdma_received_bytes, NUMBER),
    FIELD(summary, ip_sent_bytes, NUMBER),
    FIELD(summary, ip_received_bytes, NUMBER),
    FIELD(summary, port_errors, NUMBER),
    LIST(ports, port_total),
    LIST(culprits, culprit),
    LIST(places, blamed_place),
    LIST(calls, call_total),
    LIST(kernels, call_total),
    LIST(regions, call_total),
    LIST(findings, finding),
    SERIES(productive_timeline),
    SERIES(lost_timeline),
    SERIES(communication_timeline),
    SERIES(working_timeline),
    SERIES(watts_timeline),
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
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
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

void summary_identify(struct summary *summary, const struct job *job, const struct job_step *step)
{
    summary->job_id = job->id;
    summary->step_id = summary_text(summary, step_label(step->id, step->component).text);
    summary->name = summary_text(summary, step->allocation.name);
    summary->user = summary_text(summary, job->user);
    summary->account = summary_text(summary, job->account);
    summary_settle_energy(summary, step);
}

bool summary_has_finding(const struct summary *summary, const char *kind)
{
    for (guint i = 0; i < summary->findings->len; i++)
        if (g_strcmp0(g_array_index(summary->findings, struct finding, i).kind, kind) == 0)
            return true;
    return false;
}

bool summary_lacked_cpus(const struct summary *summary)
{
    return summary->cpu_wait_seconds > 0 &&
           2 * summary->cpu_wait_seconds >= summary->lost_seconds - summary->deadlock_seconds;
}

bool summary_half_waited(const struct summary *summary)
{
    double waiting = summary->lost_rank_seconds / summary->lost_seconds / summary->ranks;
    return summary->ranks == 2 || fabs(waiting - 0.5) < 0.01;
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
    return order ? order : ORDER(a->rank, b->rank);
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
