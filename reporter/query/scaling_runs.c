// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/scaling_runs.h"

#include "reporter/query/feed.h"
#include "reporter/query/job_lookup.h"
#include "reporter/usage/apportion.h"

enum { MOST_RUNS = 10000, MOST_NAMED = 20 };

struct search {
    struct scaling *scaling;
    const struct selection *selection;
    char **names;
    const char *pattern;
    GHashTable *found; // the names that matched
    GHashTable *met;   // runs, which several names or joined dumps may repeat
    GHashTable *users;
    GString *left_out;
    size_t left_out_count;
    bool lacks_states;
};

struct adding {
    const struct job_step *step; // NULL for the whole job
    struct scaling_run run;
    double amounts[UNIT_COUNT];
};

static void add_row(void *context, struct usage *usage)
{
    struct adding *adding = context;
    struct scaling_run *run = &adding->run;
    if (adding->step) {
        if (usage->kind != USAGE_STEP || usage->step_id != adding->step->id)
            return;
        run->nodes = usage->nodes;
        run->cores = usage->cores;
        run->gpus = usage->gpus;
        run->figures.seconds = usage->seconds;
    }
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        adding->amounts[unit] += usage->amounts[unit] / 3600;
    run->figures.kwh +=
        (usage->amounts[UNIT_NODE] > 0 ? usage->joules : fmax(usage->joules, 0)) / JOULES_PER_KWH;
    run->simulated |= usage->simulated;
    ledger_add(&run->ledger, usage->ledger, 1);
}

// By the first of these that has a price.
static double cost_of(const struct adding *adding, struct prices prices)
{
    static const enum unit units[] = {UNIT_BILLING, UNIT_GPU, UNIT_NODE, UNIT_CORE};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (!isnan(prices.hourly[units[i]]) && (units[i] != UNIT_GPU || adding->run.gpus > 0))
            return adding->amounts[units[i]] * prices.hourly[units[i]];
    return NAN;
}

static struct scaling_run run_of(const struct search *search, const struct job *job,
                                 const struct job_step *step)
{
    const struct allocation *whole = &job->allocation;
    struct adding adding = {
        step, .run = {.nodes = whole->nodes, .cores = whole->cpus, .gpus = whole->gpus}};
    struct scaling_figures *figures = &adding.run.figures;
    struct job uncut = *job;
    uncut.covered = (struct period){0};
    if (!step)
        figures->seconds =
            (double)(whole->end - whole->start) - suspended_seconds(whole, whole->end);
    apportion(&uncut, &(struct apportion_rules){PERIOD_ALL, time(NULL), .unit = UNIT_BILLING},
              (struct usage_sink){add_row, &adding});
    figures->node_hours = adding.amounts[UNIT_NODE];
    figures->gpu_hours = adding.amounts[UNIT_GPU];
    figures->core_hours = adding.run.cores * figures->seconds / 3600;
    figures->cost = cost_of(&adding, config_prices(search->selection->config, job->partition));
    return adding.run;
}

static const char *fault_of_state(const struct allocation *allocation)
{
    if (allocation->state && !text_is(allocation->state, "COMPLETED"))
        return allocation->state;
    return allocation->end == 0 ? "RUNNING" : NULL;
}

// NULL if its time is that of the whole work, at one size.
static const char *fault_of(const struct job *job, const struct job_step *step)
{
    if (job->before || (job->label && strchr(job->label, '+')))
        return job->before ? "resized" : "heterogeneous";
    const char *fault = fault_of_state(step ? &step->allocation : &job->allocation);
    for (size_t i = 0; !step && !fault && i < job->step_count; i++) {
        const struct allocation *own = &job->steps[i].allocation;
        if (job->steps[i].id >= 0 && fault_of_state(own) && !text_is(own->name, TOP_STEP_NAME) &&
            step_launcher(&job->steps[i]) == LAUNCHER_NONE)
            fault = "a step failed";
    }
    return fault;
}

static void add_run(struct search *search, const struct job *job, const struct job_step *step)
{
    struct scaling_run run = run_of(search, job, step);
    g_autofree char *id = job_name(job);
    g_snprintf(run.id, sizeof run.id, "%s%s%s", id, step ? "." : "",
               step ? step_label(step->id, NO_COMPONENT).text : "");
    if (search->scaling->runs->len > MOST_RUNS ||
        !g_hash_table_add(search->met,
                          g_strdup_printf("%s %" G_GINT64_FORMAT, run.id, job->allocation.start)))
        return;
    const char *fault = fault_of(job, step);
    if (!fault && !(run.figures.seconds > 0 && run.nodes > 0))
        fault = run.figures.seconds > 0 ? "its nodes are not known" : "under a second";
    if (!fault) {
        search->lacks_states |= !job->allocation.state;
        g_array_append_val(search->scaling->runs, run);
        g_hash_table_add(search->users, g_strdup(job->user ? job->user : ""));
    } else if (++search->left_out_count <= MOST_NAMED) {
        g_string_append_printf(search->left_out, "%s%s (%s)", search->left_out->len ? ", " : "",
                               run.id, fault);
    }
}

static void take_job(void *context, struct job *job)
{
    struct search *search = context;
    struct period life = job_life(job, INT64_MAX);
    struct period period = search->selection->period;
    if (search->pattern && job->allocation.name && life.start < period.end &&
        life.end >= period.start && g_pattern_match_simple(search->pattern, job->allocation.name))
        add_run(search, job, NULL);
    for (char **name = search->names; *name; name++) {
        if (!job_has_name(job, *name))
            continue;
        const char *dot = strchr(*name, '.');
        const struct job_step *step = dot && g_ascii_isdigit(dot[1])
                                          ? job_find_step(job, (int32_t)strtol(dot + 1, NULL, 10))
                                          : NULL;
        if (step || !dot || !g_ascii_isdigit(dot[1])) {
            g_hash_table_add(search->found, *name);
            add_run(search, job, step);
        }
    }
}

static bool read_jobs(struct search *search, struct selection *selection, GError **error)
{
    if (selection->given.input || search->pattern)
        return feed_records(selection, (struct feed_sinks){take_job, .context = search}, error);
    for (char **name = search->names; *name; name++) {
        g_auto(JobAnswer) answer = {0};
        struct job_request request = {*name, selection->given.config_path, .take_job = take_job,
                                      .context = search};
        if (!job_look_up(&request, &answer, error))
            return false;
    }
    return true;
}

bool scaling_gather(struct scaling *scaling, struct selection *selection, char **names,
                    const char *pattern, GError **error)
{
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) met = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) left_out = g_string_new(NULL);
    struct search search = {scaling, selection, names, pattern,
                            found,   met,       users, .left_out = left_out};
    if (!selection_open(selection, error) || !read_jobs(&search, selection, error))
        return false;

    const char *source = selection->given.input ? selection->given.input : "Slurm's accounting";
    for (char **name = names; *name; name++)
        if (!g_hash_table_contains(found, *name))
            return FAIL_AS(error, ERROR_NOT_FOUND, "%s has no run %s", source, *name);
    if (g_hash_table_size(met) == 0)
        return FAIL_AS(
            error, ERROR_NOT_FOUND, "%s has no job named '%s'%s", source, pattern,
            selection->given.input ? "" : " for that user and period; see --user and --start");
    if (scaling->runs->len > MOST_RUNS)
        return FAIL(error, "over the limit of %d runs; take a shorter period, or a narrower name",
                    MOST_RUNS);

    scaling->least_efficiency = selection->config->findings.least_scaling_percent / 100;
    scaling->currency = g_strdup(selection->config->report.currency);
    if (search.left_out_count > MOST_NAMED)
        g_string_append_printf(left_out, " and %zu more", search.left_out_count - MOST_NAMED);
    if (left_out->len > 0)
        g_ptr_array_add(scaling->notes, g_strdup_printf("Left out: %s.", left_out->str));
    if (search.lacks_states)
        g_ptr_array_add(
            scaling->notes,
            g_strdup("The file does not say how its runs ended, so any that failed count too."));
    if (pattern && g_hash_table_size(users) > 1)
        g_ptr_array_add(scaling->notes,
                        g_strdup("The runs are of several users; --user chooses one."));
    return true;
}
