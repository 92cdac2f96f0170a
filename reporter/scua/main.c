// SPDX-License-Identifier: GPL-2.0-or-later
// scua and scua.py: SCUA's commands, as fronts on workviz's analysis.
#include <signal.h>

#include "reporter/command/command.h"
#include "reporter/query/feed.h"
#include "reporter/render/output_file.h"
#include "reporter/render/report_charts.h"
#include "reporter/scua/kept_dump.h"
#include "reporter/scua/tables.h"
#include "reporter/usage/apportion.h"

struct run {
    struct scua_groups *groups;
    struct scua_rules rules; // for the rows of the job in hand
    int64_t now;
    FILE *kept;
};

static void count_row(void *context, struct scua_row *row)
{
    struct run *run = context;
    const struct scua_rules *rules = &run->rules;
    if (!filter_takes_state(&run->groups->selection->filter, row->usage.state))
        return;
    if (run->kept) {
        struct scua_row written = *row;
        if (run->groups->selection->labeller->anonymous && !rules->as_scua) {
            written.usage.user = labeller_user(run->groups->selection->labeller, row->usage.user);
            written.usage.executable = path_last_component(row->usage.executable);
        }
        kept_dump_write_row(&written, rules, run->kept);
    }
    run->groups->decimal_sizes |= row->decimal_tasks && rules->unit != UNIT_GPU;
    if (scua_rules_apply(rules, row))
        scua_groups_add(run->groups, &row->usage);
}

static void take_dump_row(void *context, struct scua_row *row)
{
    struct run *run = context;
    run->rules.shape = run->groups->selection->shape;
    count_row(run, row);
}

static void take_usage(void *context, struct usage *usage)
{
    count_row(context, &(struct scua_row){*usage, usage->node_watts * usage->nodes * usage->seconds,
                                          .worked_out = true});
}

static void take_job(void *context, struct job *job)
{
    struct run *run = context;
    struct period period = run->groups->selection->period;
    run->rules.shape = job->shape;
    if (run->rules.as_scua) {
        scua_rows_of_job(job, period, count_row, run);
        return;
    }
    if (run->rules.shared_nodes)
        job->shape.cores = NAN;
    apportion(job, &(struct apportion_rules){period, run->now, .unit = run->rules.unit},
              (struct usage_sink){take_usage, run});
}

static bool read_rows(struct run *run, GError **error)
{
    // SCUA knows neither the site's nodes nor that jobs are resized.
    if (run->rules.as_scua)
        g_hash_table_remove_all(run->groups->selection->config->partitions);
    return feed_records(
        run->groups->selection,
        (struct feed_sinks){take_job, take_dump_row, run, .keeps_rows_apart = run->rules.as_scua},
        error);
}

static bool read_and_keep_rows(struct run *run, GError **error)
{
    g_autofree char *path = g_strconcat(run->groups->options->prefix, "_sacct.csv", NULL);
    g_auto(OutputFile) file = {0};
    if (!output_file_open(&file, path, run->groups->options->access, error))
        return false;
    run->kept = file.out;
    kept_dump_write_header(&run->rules, run->kept);
    return read_rows(run, error) && output_file_finish(&file, error);
}

static bool save_charts(struct scua_groups *groups, GError **error)
{
    static const char *const names[PLOT_COUNT] = {"codes_usage", "top15_boxplot", "overall_boxplot",
                                                  "codes_power", "codes_lost"};
    g_autoptr(Report) report = report_new();
    report->unit = groups->selection->unit;
    report->period = groups->selection->period;
    report->scope = selection_scope(groups->selection);
    scua_groupings(groups, report->groupings);
    report_fill(report, groups->tally, groups->selection->labeller);
    return report_save_charts(report, groups->options->prefix, names, groups->options->access,
                              error);
}

static bool analyse(const struct scua_options *options, struct selection *selection, GError **error)
{
    g_auto(ScuaGroups) groups = scua_groups_new(selection, options);
    struct run run = {&groups, options->rules, time(NULL), NULL};
    run.rules.unit = selection->unit;
    if (!selection_open(selection, error) ||
        !(options->keep || options->dump_only ? read_and_keep_rows : read_rows)(&run, error) ||
        !tally_check_size(groups.tally, error))
        return false;
    scua_groups_close(&groups);
    return options->dump_only ||
           (scua_write_tables(&groups, error) && (!options->plots || save_charts(&groups, error)));
}

int command_scua(int argc, char **argv)
{
    g_auto(Selection) selection = {0};
    g_autoptr(GError) error = NULL;
    struct scua_options options = {0};
    // The tables are still to be saved when `scua -c | head` stops reading.
    (void)signal(SIGPIPE, SIG_IGN);
    int status = scua_parse(argc, argv, &options, &selection);
    if (status < 0) {
        status = analyse(&options, &selection, &error) ? EXIT_SUCCESS : command_failed(error);
        fflush(stdout);
    }
    if (status == EXIT_SUCCESS && selection.notes)
        selection_say_notes(selection.notes);
    g_free(options.prefix);
    return status;
}
