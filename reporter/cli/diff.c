// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/job.h"
#include "reporter/command/command.h"
#include "reporter/query/profiles.h"
#include "reporter/read/symbols/symbols.h"
#include "reporter/render/comparison_text.h"

// A name that is both a path and a job is a path.
static GPtrArray *read_summaries(const char *name, struct step_choice choice,
                                 const char *config_path, GError **error)
{
    if (job_is_named(name) && !g_file_test(name, G_FILE_TEST_EXISTS))
        return job_summaries(name, config_path, error);

    g_autoptr(Copy) copy = copy_new();
    g_autoptr(GPtrArray) profiles = profiles_read(
        &(struct reading){(const char *[]){name, NULL}, .choice = choice}, copy, error);
    if (!profiles)
        return NULL;
    GPtrArray *summaries = g_ptr_array_new_with_free_func(summary_free);
    for (guint i = 0; i < profiles->len; i++)
        g_ptr_array_add(summaries,
                        g_steal_pointer(&((struct profile *)profiles->pdata[i])->summary));
    return summaries;
}

// The only step, or else the only one that ran an MPI program.
static struct summary *read_step(const char *name, struct step_choice choice,
                                 const char *config_path, GError **error)
{
    g_autoptr(GPtrArray) summaries = read_summaries(name, choice, config_path, error);
    if (!summaries)
        return NULL;
    for (guint i = summaries->len; i-- > 0 && summaries->len > 1;)
        if (((const struct summary *)summaries->pdata[i])->status == STATUS_NOT_MEASURED)
            g_ptr_array_remove_index(summaries, i);
    if (summaries->len == 1)
        return g_ptr_array_steal_index(summaries, 0);
    error_set(
        error,
        "%s has %u measured steps; name one as JOBID.STEP, in a folder with --job-a or --job-b",
        name, summaries->len);
    return NULL;
}

int command_diff(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    g_autofree char *format_name = NULL;
    g_autofree char *job_a = NULL;
    g_autofree char *job_b = NULL;
    const GOptionEntry options[] = {
        TEXT_OPTION("format", 0, &format_name, "FORMAT", "text (the default) or json"),
        TEXT_OPTION("job-a", 0, &job_a, "JOBID.STEP", "The step to take from A, if it has several"),
        TEXT_OPTION("job-b", 0, &job_b, "JOBID.STEP", "The same for B"),
        CONFIG_OPTION(&config_path),
        {0},
    };
    if (!command_parse(
            (struct syntax){"A B",
                            "Compare a run before a change, A, with one after it, B. Each "
                            "is a folder of parts or of\nCaliper traces, a file written "
                            "with --format json, or a JOBID[.STEP].",
                            .options = options},
            &argc, argv))
        return EXIT_WRONG_CALL;
    int format = command_choice("--format", format_name, (const char *[]){"text", "json", NULL});
    struct step_choice choices[2] = {0};
    if (format < 0)
        return EXIT_WRONG_CALL;
    if (!step_choice_parse(job_a, &choices[BEFORE]) || !step_choice_parse(job_b, &choices[AFTER]))
        return command_wrong_call("--job-a and --job-b take a step, such as 1234.0");
    if (argc != 3)
        return command_wrong_call("give two runs, such as workviz-1234.0 workviz-1240.0");

    g_autoptr(GError) error = NULL;
    g_autoptr(Summary) before = read_step(argv[1], choices[BEFORE], config_path, &error);
    g_autoptr(Summary) after =
        before ? read_step(argv[2], choices[AFTER], config_path, &error) : NULL;
    if (!after)
        return command_failed(error);
    g_autoptr(Symbols) symbols = symbols_new();
    symbols_name_summary(symbols, before);
    symbols_name_summary(symbols, after);
    (format ? comparison_write_json
            : comparison_write_text)((const struct summary *[]){before, after}, stdout);
    return EXIT_SUCCESS;
}
