// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/command.h"
#include "reporter/query/job_lookup.h"
#include "reporter/query/profiles.h"
#include "reporter/render/comparison_text.h"

// A name that is both a path and a job is a path.
static GPtrArray *read_steps(const char *name, struct step_choice choice, const char *config_path,
                             GError **error)
{
    if (!job_is_named(name) || g_file_test(name, G_FILE_TEST_EXISTS)) {
        g_autoptr(Copy) copy = copy_new();
        struct profile_query query = {(const char *[]){name, NULL}, .choice = choice};
        return profiles_read(&query, copy, error);
    }
    g_auto(JobAnswer) answer = {0};
    if (!job_look_up(&(struct job_request){name, .config_path = config_path}, &answer, error))
        return NULL;
    GPtrArray *profiles = g_ptr_array_new_with_free_func(profile_free);
    profiles_take_summaries(profiles, answer.summaries);
    return profiles;
}

// Adds the only step, or else the only one that ran an MPI program.
static bool add_step(GPtrArray *pair, const char *name, struct step_choice choice,
                     const char *config_path, GError **error)
{
    g_autoptr(GPtrArray) steps = read_steps(name, choice, config_path, error);
    if (!steps)
        return false;
    for (guint i = steps->len; i-- > 0 && steps->len > 1;)
        if (profile_at(steps, i)->summary->status == STATUS_NOT_MEASURED)
            g_ptr_array_remove_index(steps, i);
    if (steps->len != 1)
        return FAIL(error,
                    "%s has %u measured steps; name one as JOBID.STEP, in a folder with --job-a or "
                    "--job-b",
                    name, steps->len);
    g_ptr_array_add(pair, g_ptr_array_steal_index(steps, 0));
    return true;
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
    g_autoptr(GPtrArray) pair = g_ptr_array_new_with_free_func(profile_free);
    for (int side = BEFORE; side <= AFTER; side++)
        if (!add_step(pair, argv[1 + side], choices[side], config_path, &error))
            return command_failed(error);
    profiles_name_places(pair);
    const struct summary *steps[] = {profile_at(pair, BEFORE)->summary,
                                     profile_at(pair, AFTER)->summary};
    (format ? comparison_write_json : comparison_write_text)(steps, stdout);
    return EXIT_SUCCESS;
}
