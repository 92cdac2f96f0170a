// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/show.h"

#include <math.h>

#include "reporter/cli/present.h"
#include "reporter/source/copy/inputs.h"
#include "reporter/source/copy/portraits.h"

enum { POLL_US = 10 * 1000 };

struct request {
    struct reading reading;
    const char *job; // as given
    double wait_seconds;
};

static void append_word(GString *command, const char *word)
{
    bool plain = word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/._+-,:@")] == '\0';
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s%s", word[0] == '-' ? "./" : "", plain ? word : quoted);
}

// The command that shows the same steps in full. `job` may be NULL.
static char *command_for(const struct request *request, const char *job)
{
    GString *command = g_string_new("workviz show");
    if (job)
        g_string_append_printf(command, " --job %s", job);
    g_string_append(command, request->reading.subset ? " --subset" : "");
    for (const char *const *path = request->reading.paths; *path; path++)
        append_word(command, *path);
    return g_string_free(command, false);
}

// False only for a fault that waiting will not mend.
static bool await_parts(const struct request *request, struct copy *copy, bool *whole,
                        GError **error)
{
    double deadline_us = (double)g_get_monotonic_time() + request->wait_seconds * 1e6;
    for (;;) {
        g_auto(Inputs) inputs = {0};
        int64_t start_us = g_get_monotonic_time();
        if (inputs_find(&inputs, request->reading.paths, NULL) &&
            !copy_add(copy, inputs.paths[INPUT_PART], error))
            return false;
        g_autoptr(GPtrArray) steps = copy_steps(copy, request->reading.choice);
        *whole = copy_is_whole(steps) || inputs.paths[INPUT_CALIPER]->len > 0;
        int64_t now_us = g_get_monotonic_time();
        if (*whole || (double)now_us >= deadline_us)
            return true;
        // A large folder on a shared file system is looked at less often.
        g_usleep(
            (gulong)MIN((double)MAX(POLL_US, now_us - start_us), deadline_us - (double)now_us));
    }
}

static enum depth depth_for(const struct presentation *presentation)
{
    if (presentation->html_path)
        return DEPTH_DETAIL;
    if (presentation->format == FORMAT_JSON)
        return DEPTH_SUMMARY;
    return presentation->format == FORMAT_TEXT && presentation->brief ? DEPTH_SMALL_TRACES
                                                                      : DEPTH_TRACES;
}

static int show(const struct request *request, struct presentation *presentation)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Copy) copy = copy_new();
    bool whole = true;
    if (request->wait_seconds >= 0 && !await_parts(request, copy, &whole, &error))
        return command_failed(error);
    if (!whole) {
        g_autofree char *later = command_for(request, request->job);
        command_say("not every node has reported after %g s; later, run: %s", request->wait_seconds,
                    later);
        return EXIT_FAILURE;
    }

    struct reading reading = request->reading;
    reading.depth = depth_for(presentation);
    // Of a heterogeneous job, srun's plugin learns of just one component, and not always the first.
    reading.choice.with_components = presentation->format == FORMAT_TEXT && presentation->brief;
    g_autoptr(GPtrArray) portraits = portraits_read(&reading, copy, &error);
    if (!portraits)
        return command_failed(error);

    g_autoptr(GPtrArray) all = copy_steps(copy, (struct step_choice){0});
    const struct summary *first = ((const struct portrait *)portraits->pdata[0])->summary;
    g_autofree char *job =
        request->job && all->len > portraits->len
            ? g_strdup_printf("%.0f.%s", fmax(first->job_id, 0), reading.choice.step)
            : NULL;
    g_autofree char *more = command_for(request, job);
    presentation->more = more;
    return present_portraits(presentation, portraits);
}

int show_folder(const char *path, bool brief, FILE *out)
{
    g_auto(Presentation) presentation = {.brief = brief, .out = out};
    return show(
        &(struct request){.reading.paths = (const char *[]){path, NULL}, .wait_seconds = -1},
        &presentation);
}

static bool parse_seconds(const char *option, const char *text, double *seconds)
{
    char *end = NULL;
    if (text)
        *seconds = g_ascii_strtod(text, &end);
    if (!text || (end > text && !*end && *seconds >= 0 && *seconds < 4e9))
        return true;
    command_wrong_call("%s takes a number of seconds, not '%s'", option, text);
    return false;
}

int command_show(int argc, char **argv)
{
    g_autofree char *job = NULL;
    g_autofree char *wait = NULL;
    g_autofree char *since = NULL;
    gboolean subset = false;
    g_auto(Presentation) presentation = {0};
    const GOptionEntry options[] = {
        FLAG_OPTION("brief", 0, &presentation.brief, "Print only a few lines"),
        TEXT_OPTION("job", 0, &job, "JOBID.STEP", "Show only the latest attempt at this step"),
        TEXT_OPTION("since", 0, &since, "SECONDS", "Leave out parts older than this Unix time"),
        FLAG_OPTION("subset", 0, &subset, "Analyse some ranks' Caliper traces as if they were all"),
        TEXT_OPTION("wait", 0, &wait, "SECONDS", "Wait this long for every node to report"),
        {0},
    };
    struct request request = {.wait_seconds = -1};
    double since_seconds = 0;
    if (!command_parse(
            (struct syntax){"PATH...",
                            "Show where a run lost its time. A PATH is the folder that "
                            "srun --workviz wrote, one of its files,\nor a Caliper trace.",
                            options, present_options(&presentation)},
            &argc, argv) ||
        !present_check(&presentation) || !parse_seconds("--wait", wait, &request.wait_seconds) ||
        !parse_seconds("--since", since, &since_seconds))
        return EXIT_WRONG_CALL;
    if (!step_choice_parse(job, &request.reading.choice))
        return command_wrong_call("--job takes a step, such as 1234.0 or 1234.batch");

    int first = argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1;
    if (first == argc)
        return command_wrong_call("give a folder, such as workviz-1234.0, or files");
    argv[argc] = NULL;
    request.reading.paths = (const char *const *)argv + first;
    request.job = job;
    request.reading.subset = subset;
    request.reading.choice.since_ns = (int64_t)(since_seconds * 1e9);
    return show(&request, &presentation);
}
