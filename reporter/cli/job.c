// SPDX-License-Identifier: GPL-2.0-or-later
#include <sys/prctl.h>

#include "reporter/cli/present.h"
#include "reporter/command/progress.h"
#include "reporter/command/remote.h"
#include "reporter/command/served.h"
#include "reporter/query/job_lookup.h"
#include "reporter/render/job_text.h"

enum { ALL_ATTEMPTS = INT_MIN };

// For the plugin, at the end of a batch script. `ending` is STATUS:FOLDER.
static int write_closing_lines(const char *job, const char *ending)
{
    char *folder = NULL;
    struct ending_request ended = {.status = (int)strtol(ending, &folder, 10)};
    ended.folder = folder + (*folder == ':');
    prctl(PR_SET_DUMPABLE, 0);
    g_auto(JobAnswer) answer = {0};
    if (!job_look_up(&(struct job_request){job, .ending = &ended}, &answer, NULL)) {
        printf("\nworkviz: no report here; try: workviz job %s\n", job);
        return EXIT_FAILURE;
    }
    const struct member *member = (const struct member *)answer.report->members->data;
    answer.report->id = member ? member->id : job;
    fputs("\n--- workviz ---\n", stdout);
    job_write_text(answer.report, stdout);
    printf("  More, in a few minutes: workviz job %s\n", answer.report->id);
    return EXIT_SUCCESS;
}

// As remote_answers. A page is asked for first, and saved only if it came.
static bool ask_server(const char *job, struct remote_question question,
                       const struct presentation *presentation, int *status)
{
    g_autoptr(GString) address = g_string_new("job");
    address_add(address, "id", job);
    question.address = address->str;
    if (presentation->html_path) {
        g_autofree char *page = NULL;
        size_t size = 0;
        question.format = "html";
        question.out = open_memstream(&page, &size);
        bool answered = remote_answers(question, status);
        (void)fclose(question.out);
        if (!answered || *status != EXIT_SUCCESS || (*status = present_page(presentation, page)))
            return answered;
    }
    question.format = presentation->format_name ? presentation->format_name : "text";
    question.out = stdout;
    if (!remote_answers(question, status))
        return false;
    // A copy goes by a member's own id, which its name does not tell.
    if (*status == EXIT_SUCCESS && !strpbrk(job, "_+"))
        present_own_copy(presentation, strtod(job, NULL));
    return true;
}

int command_job(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    g_auto(Presentation) presentation = {0};
    g_autofree char *input = NULL;
    g_autofree char *ending = NULL;
    int attempt = ALL_ATTEMPTS;
    const GOptionEntry options[] = {
        {"attempt", 0, 0, G_OPTION_ARG_INT, &attempt, "Only this run of a requeued job, from 1",
         "N"},
        TEXT_OPTION("input", 'i', &input, "FILE",
                    "Read a dump of sacct's or workviz's; - is standard input"),
        CONFIG_OPTION(&config_path),
        {"ending", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &ending, NULL, NULL},
        {0},
    };
    if (!command_parse((struct syntax){"JOBID[.STEP]",
                                       "Show where a job's time went, and what to change.", options,
                                       present_options(&presentation)},
                       &argc, argv) ||
        !present_check(&presentation))
        return EXIT_WRONG_CALL;

    if (argc != 2 || !job_is_named(argv[1]))
        return command_wrong_call("give one job, such as 1234, 1234.0, 1234_7 or 1234.batch");
    if (attempt < 1 && attempt != ALL_ATTEMPTS)
        return command_wrong_call("--attempt counts from 1");

    if (input && attempt != ALL_ATTEMPTS)
        return command_wrong_call("give --input or --attempt, but not both");

    if (ending)
        return write_closing_lines(argv[1], ending);
    int status = 0;
    if (ask_server(argv[1], (struct remote_question){config_path, .options = options},
                   &presentation, &status))
        return status;

    g_autoptr(GError) error = NULL;
    g_auto(JobAnswer) answer = {0};
    struct job_request request = {argv[1],
                                  config_path,
                                  (unsigned)MAX(attempt, 0),
                                  input,
                                  .observer = {command_warn, progress_show, NULL},
                                  .viewer = served_viewer()};
    if (!job_look_up(&request, &answer, &error))
        return command_failed(error);
    if (answer.summaries->len == 0)
        command_say("job %s has run no step, or %s", argv[1],
                    input ? "the file lacks its steps" : "Slurm has purged its steps");
    // A file tells no more of the steps than that they ran.
    if (input && !answer.names_step && presentation.format == FORMAT_TEXT)
        g_ptr_array_set_size(answer.summaries, 0);
    presentation.job =
        answer.names_step && presentation.format == FORMAT_TEXT ? NULL : answer.report;
    return present_summaries(&presentation, answer.summaries);
}
