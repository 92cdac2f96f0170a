// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/command.h"
#include "reporter/cli/feed.h"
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

static void write_job(void *context, struct job *job)
{
    struct dumper *dumper = context;
    struct period period = dumper->selection->period;
    const struct allocation *when = &job->allocation;
    if (when->start == 0 || when->nodes == 0 || when->start >= period.end ||
        (when->end && when->end < period.start))
        return;

    // A path can hold its owner's name.
    for (size_t i = 0; dumper->selection->given.anonymise && i < job->step_count; i++)
        job->steps[i].measured.executable = path_last_component(job->steps[i].measured.executable);
    job->user = labeller_user(dumper->selection->labeller, job->user);
    start(dumper);
    dump_write_job(job, dumper->now, stdout);
}

int command_dump(int argc, char **argv)
{
    g_auto(Selection) selection = {.needs_dates = true, .lists_steps = true};
    if (!command_parse(
            (struct syntax){
                NULL,
                "Write the jobs that overlap a period, whole and with their lost time, as CSV "
                "for --input.",
                (const GOptionEntry[]){{0}}, selection_options(&selection, false)},
            &argc, argv) ||
        !selection_check(&selection))
        return EXIT_WRONG_CALL;

    g_autoptr(GError) error = NULL;
    struct dumper dumper = {&selection, .now = time(NULL)};
    if (!selection_open(&selection, &error) ||
        !feed_records(&selection, (struct feed_sinks){write_job, NULL, &dumper}, &error))
        return command_failed(error);
    start(&dumper);
    selection_say_notes(selection.notes);
    return EXIT_SUCCESS;
}
