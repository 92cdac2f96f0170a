// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/selection.h"

#include <math.h>

#include "reporter/analysis/apportion.h"
#include "reporter/cli/command.h"
#include "reporter/source/areas.h"
#include "reporter/source/catalog_file.h"
#include "reporter/source/slurmdb.h"
#include "reporter/store/migrate.h"
#include "reporter/store/summaries.h"

void selection_clear(struct selection *selection)
{
    char *texts[] = {selection->config_path, selection->start,    selection->end,
                     selection->month,       selection->accounts, selection->user,
                     selection->catalog,     selection->projects};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&selection->config, config_free);
    g_clear_pointer(&selection->notes, g_ptr_array_unref);
}

GOptionGroup *selection_options(struct selection *s)
{
    const GOptionEntry entries[] = {
        TEXT_OPTION("start", 'S', &s->start, "TIME", "From YYYY-MM-DD[THH:MM[:SS]]"),
        TEXT_OPTION("end", 'E', &s->end, "TIME", "Up to this time"),
        TEXT_OPTION("month", 0, &s->month, "MONTH", "YYYY-MM, last or this (the default)"),
        TEXT_OPTION("account", 'A', &s->accounts, "LIST", "Only these accounts"),
        TEXT_OPTION("user", 'u', &s->user, "USER", "Only this user"),
        TEXT_OPTION("projects", 0, &s->projects, "FILE", "A CSV of projects and research areas"),
        TEXT_OPTION("catalog", 0, &s->catalog, "FILE",
                    "Applications to try before the built-in ones"),
        CONFIG_OPTION(&s->config_path),
        {0},
    };
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);
    g_option_group_add_entries(group, entries);
    return group;
}

bool selection_check(struct selection *s)
{
    s->notes = g_ptr_array_new_with_free_func(g_free);
    s->period = (struct period){month_around(time(NULL)).start, INT64_MAX};
    if (s->month && !month_parse(s->month, time(NULL), &s->period))
        return !command_wrong_call("bad month '%s'", s->month);
    if (s->start && !time_parse(s->start, 0, &s->period.start))
        return !command_wrong_call("bad time '%s'", s->start);
    if (s->end && !time_parse(s->end, 0, &s->period.end))
        return !command_wrong_call("bad time '%s'", s->end);
    return s->period.start < s->period.end ||
           !command_wrong_call("the period ends before it starts");
}

struct labeller *selection_open(struct selection *s, GError **error)
{
    s->config = config_load(s->config_path, error);
    if (!s->config)
        return NULL;
    const char *overlay = s->catalog ? s->catalog : s->config->report.catalog;
    const char *projects = s->projects ? s->projects : s->config->report.projects;
    g_autoptr(Catalog) catalog = catalog_new();
    if ((overlay && !catalog_read_file(catalog, overlay, error)) ||
        !catalog_read_built_in(catalog, error))
        return NULL;
    GHashTable *areas = projects ? areas_load(projects, error) : NULL;
    return areas || !projects ? labeller_new(g_steal_pointer(&catalog), areas, false) : NULL;
}

struct reading {
    const struct selection *selection;
    struct db *db;
    struct apportion_rules rules;
    struct usage_sink sink;
};

static bool take_jobs(void *context, struct job *jobs, size_t count, GError **error)
{
    const struct reading *reading = context;
    const struct selection *s = reading->selection;
    g_autoptr(Summaries) summaries =
        summaries_fetch(reading->db, s->config->cluster, jobs, count, false, error);
    for (size_t i = 0; summaries && i < count; i++) {
        summaries_attach(summaries, &jobs[i]);
        if (!s->user || g_strcmp0(s->user, jobs[i].user) == 0)
            apportion(&jobs[i], &reading->rules, reading->sink);
    }
    return summaries != NULL;
}

bool selection_read(struct selection *s, struct usage_sink sink, GError **error)
{
    g_autoptr(Db) db = store_connect(s->config, DB_READ, error);
    g_autoptr(Slurmdb) slurm = db ? slurmdb_open(s->config->cluster, error) : NULL;
    g_autoptr(GPtrArray) accounts = s->accounts ? g_ptr_array_new() : NULL;
    if (accounts)
        g_ptr_array_add(accounts, s->accounts);
    struct reading reading = {s, db, {s->period, time(NULL), s->by_month, {NAN, NAN, 20000}}, sink};
    return slurm && slurmdb_scan(slurm, &(struct job_query){s->period, accounts, s->user, NULL},
                                 (struct job_sink){take_jobs, &reading}, error);
}
