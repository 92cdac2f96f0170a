// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/command.h"
#include "reporter/command/selection_options.h"
#include "reporter/query/feed.h"
#include "reporter/render/dump_writer.h"

struct dumper {
    struct selection *selection;
    int64_t now;
    bool started;
};

static void start(struct dumper *dumper)
{
    if (!dumper->started)
        dump_write_header(stdout);
    dumper->started = true;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each time that the job was resized
static void write_rows(struct dumper *dumper, struct job *job, struct period period)
{
    if (job->before)
        write_rows(dumper, (struct job *)job->before, period);
    job->covered = (struct period){period.start, period.end < INT64_MAX ? period.end : 0};
    // A path can hold its owner's name.
    for (size_t i = 0; dumper->selection->given.anonymise && i < job->step_count; i++)
        job->steps[i].measured.executable = path_last_component(job->steps[i].measured.executable);
    job->user = labeller_user(dumper->selection->labeller, job->user);
    dump_write_job(job, dumper->now, stdout);
}

static void write_job(void *context, struct job *job)
{
    struct dumper *dumper = context;
    struct period period = job_covered(job, dumper->selection->period);
    struct period life = job_life(job, INT64_MAX);
    if (life.start == 0 || job->allocation.nodes == 0 || life.start >= period.end ||
        life.end < period.start || period.start >= period.end)
        return;
    start(dumper);
    write_rows(dumper, job, period);
}

int command_dump(int argc, char **argv)
{
    g_auto(Selection) selection = {.needs_dates = true, .lists_steps = true};
    if (!command_parse(
            (struct syntax){NULL,
                            "Write the jobs of a period, with their lost time, as CSV for --input.",
                            (const GOptionEntry[]){{0}}, selection_options(&selection, false)},
            &argc, argv) ||
        !selection_accept(&selection))
        return EXIT_WRONG_CALL;

    g_autoptr(GError) error = NULL;
    struct dumper dumper = {&selection, .now = time(NULL)};
    if (!selection_open(&selection, &error) ||
        !feed_records(&selection, (struct feed_sinks){write_job, .context = &dumper}, &error))
        return command_failed(error);
    selection_note_unmatched(&selection, dumper.started);
    start(&dumper);
    selection_say_notes(selection.notes);
    return EXIT_SUCCESS;
}
