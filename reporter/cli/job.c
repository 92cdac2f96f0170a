// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/present.h"
#include "reporter/query/job_lookup.h"

enum { ALL_ATTEMPTS = INT_MIN };

int command_job(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    g_auto(Presentation) presentation = {0};
    int attempt = ALL_ATTEMPTS;
    const GOptionEntry options[] = {
        {"attempt", 0, 0, G_OPTION_ARG_INT, &attempt, "Only this run of a requeued job, from 1",
         "N"},
        CONFIG_OPTION(&config_path),
        {0},
    };
    if (!command_parse((struct syntax){"JOBID[.STEP]", "Show where a job's steps lost their time.",
                                       options, present_options(&presentation)},
                       &argc, argv) ||
        !present_check(&presentation))
        return EXIT_WRONG_CALL;

    if (argc != 2 || !job_is_named(argv[1]))
        return command_wrong_call("give one job, such as 1234, 1234.0, 1234_7 or 1234.batch");
    if (attempt < 1 && attempt != ALL_ATTEMPTS)
        return command_wrong_call("--attempt counts from 1");

    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) summaries = job_summaries(argv[1], config_path, &error);
    if (!summaries ||
        (attempt != ALL_ATTEMPTS && !job_keep_attempt(summaries, argv[1], attempt, &error)))
        return command_failed(error);
    if (summaries->len == 0)
        command_say("job %s has run no step, or Slurm has purged its steps", argv[1]);
    return present_summaries(&presentation, summaries);
}
