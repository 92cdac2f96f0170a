// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/job.h"

#include <math.h>

#include "schema/base/order.h"
#include "schema/base/shorthand.h"

const struct measured nothing_measured = {.lost_share = NAN,
                                          .joules = NAN,
                                          .node_watts = NAN,
                                          .seconds = NAN,
                                          .ranks = NAN,
#define X(name, ...) .name = NAN,
                                          LEDGER_FIGURES(X)
#undef X
};

static const struct {
    int32_t id;
    struct step_label label;
} named_steps[] = {
    {STEP_BATCH, {"batch"}}, {STEP_EXTERN, {"extern"}}, {STEP_INTERACTIVE, {"interactive"}}};

struct step_label step_label(int32_t id, uint32_t component)
{
    for (size_t i = 0; i < G_N_ELEMENTS(named_steps); i++)
        if (id == named_steps[i].id)
            return named_steps[i].label;
    struct step_label label;
    if (component == NO_COMPONENT)
        g_snprintf(label.text, sizeof label.text, "%d", id);
    else
        g_snprintf(label.text, sizeof label.text, "%d+%u", id, component);
    return label;
}

bool step_id_of_name(const char *name, int32_t *id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(named_steps); i++) {
        const char *label = named_steps[i].label.text;
        *id = named_steps[i].id;
        if ((name[0] | 0x20) == label[0] &&
            (text_is(name, label) || g_ascii_strcasecmp(name, label) == 0))
            return true;
    }
    return false;
}

const struct job_step *job_find_step(const struct job *job, int32_t id)
{
    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].id == id)
            return &job->steps[i];
    return NULL;
}

struct period job_row_life(const struct job *job, int64_t now)
{
    // After a resize, Slurm can give the new row the start of the whole job.
    int64_t start = MAX(job->allocation.start, job->before ? job->before->allocation.end : 0);
    return (struct period){start, MAX(job->allocation.end ? job->allocation.end : now, start)};
}

struct period job_life(const struct job *job, int64_t now)
{
    struct period life = job_row_life(job, now);
    for (; job; job = job->before)
        life.start = MIN(life.start, job->allocation.start);
    return life;
}

const struct job_step *job_script(const struct job *job)
{
    const struct job_step *script = NULL;
    for (; job && !script; job = job->before) {
        script = job_find_step(job, STEP_BATCH);
        script = script ? script : job_find_step(job, STEP_INTERACTIVE);
    }
    return script;
}

void job_forget_energy(struct job *job)
{
    job->allocation.joules = NAN;
    for (size_t i = 0; i < job->step_count; i++) {
        struct job_step *step = &job->steps[i];
        step->allocation.joules = step->measured.joules = step->measured.node_watts = NAN;
    }
}

struct period job_covered(const struct job *job, struct period period)
{
    return (struct period){MAX(period.start, job->covered.start),
                           job->covered.end ? MIN(period.end, job->covered.end) : period.end};
}

bool job_has_steps(const struct job *job)
{
    while (job && job->step_count == 0)
        job = job->before;
    return job != NULL;
}

bool job_follows(const struct job *row, const struct job *earlier)
{
    return row->id == earlier->id && g_strcmp0(row->label, earlier->label) == 0 &&
           text_is(earlier->allocation.state, RESIZING) &&
           row->covered.start == earlier->covered.start && row->allocation.start != 0 &&
           row->allocation.start <= earlier->allocation.end + 1 &&
           (row->allocation.end == 0 || row->allocation.end >= earlier->allocation.end);
}

double suspended_seconds(const struct allocation *allocation, int64_t now)
{
    double end = (double)(allocation->end ? allocation->end : now);
    double seconds = allocation->suspended_seconds;
    // It is the time when the last suspension began, less the length of those before.
    if (seconds > (double)allocation->start / 2 && seconds > end - (double)allocation->start)
        seconds = end - seconds;
    return seconds > 0 ? CLAMP(end - (double)allocation->start, 0, seconds) : 0;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const struct launcher_daemon launcher_daemons[] = {
    {"orted", LAUNCHER_OPEN_MPI},        {"prted", LAUNCHER_OPEN_MPI},
    {"hydra_pmi_proxy", LAUNCHER_HYDRA}, {"hydra_bstrap_proxy", LAUNCHER_HYDRA},
    {"pmi_proxy", LAUNCHER_HYDRA},       {NULL, LAUNCHER_NONE},
};

enum launcher step_launcher(const struct job_step *step)
{
    const char *name = step->allocation.name ? base_name(step->allocation.name) : "";
    const struct launcher_daemon *daemon = launcher_daemons;
    while (daemon->name && !text_is(name, daemon->name))
        daemon++;
    return daemon->launcher;
}

const char *step_program(const struct job_step *step, const char *executable)
{
    return executable && step_launcher(step) != LAUNCHER_NONE ? base_name(executable)
                                                              : step->allocation.name;
}

const char *step_state(const struct job *job, const struct job_step *step)
{
    static const char *const causes[] = {"TIMEOUT",  "NODE_FAIL", "PREEMPTED",
                                         "DEADLINE", "REQUEUED",  NULL};
    const struct allocation *own = &step->allocation;
    const struct allocation *whole = &job->allocation;
    // Slurm loses the end of a step that runs across a resize.
    if (text_is(own->state, RESIZING))
        return whole->state;
    bool killed_with_job = whole->state && own->end >= whole->end &&
                           (text_is(own->state, "CANCELLED") || text_is(own->state, "FAILED")) &&
                           g_strv_contains(causes, whole->state);
    return killed_with_job ? whole->state : own->state;
}

int job_order(const void *left, const void *right)
{
    const struct job *a = left;
    const struct job *b = right;
    if (a->id != b->id)
        return ORDER(a->id, b->id);
    int order = ORDER((uint64_t)a->allocation.start - 1, (uint64_t)b->allocation.start - 1);
    return order ? order : ORDER(a->db_index, b->db_index);
}

char *job_name(const struct job *job)
{
    return job->label ? g_strdup(job->label) : g_strdup_printf("%u", job->id);
}

int db_index_order(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

struct job_choice job_choice_new(void)
{
    return (struct job_choice){g_array_new(false, false, sizeof(struct period)),
                               g_array_new(false, false, sizeof(uint64_t))};
}

struct job_choice job_choice_since(int64_t time)
{
    struct job_choice choice = job_choice_new();
    g_array_append_vals(choice.ends, (struct period[]){{0, 1}, {time, INT64_MAX}}, 2);
    return choice;
}

void job_choice_clear(struct job_choice *choice)
{
    g_clear_pointer(&choice->ends, g_array_unref);
    g_clear_pointer(&choice->indexes, g_array_unref);
}

bool job_is_chosen(const struct job_choice *choice, const struct job *job)
{
    EACH(const struct period, span, choice->ends)
        if (job->allocation.end >= span->start && job->allocation.end < span->end)
            return true;
    return g_array_binary_search(choice->indexes, &job->db_index, db_index_order, NULL);
}
