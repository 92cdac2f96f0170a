// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/cli/show.h"

#include <math.h>

#include "reporter/cli/present.h"
#include "reporter/query/profiles.h"
#include "reporter/read/copy/delivery.h"
#include "reporter/read/copy/inputs.h"
#include "schema/abi/copy_order.h"
#include "schema/record/own_copy.h"

struct request {
    struct profile_query query;
    const char *job; // as given
    double wait_seconds;
    bool discarded; // the files will be gone once they are shown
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
    g_string_append(command, request->query.subset ? " --subset" : "");
    for (const char *const *path = request->query.paths; *path; path++)
        append_word(command, *path);
    return g_string_free(command, false);
}

static void say_late(const struct request *request)
{
    g_autofree char *command = command_for(request, request->job);
    command_say("not every node has reported after %g s; later, run: %s", request->wait_seconds,
                command);
}

// Tells what the nodes could not write, and returns whether any part is missing for that.
static bool say_unwritten(const char *const *paths)
{
    g_auto(Inputs) inputs = {0};
    inputs_find(&inputs, paths, NULL);
    for (enum input_kind kind = INPUT_NO_PART; kind <= INPUT_NO_TRACES; kind++) {
        g_autofree char *text = inputs_unwritten_text(&inputs, kind);
        if (text)
            command_say("%s", text);
    }
    return inputs.paths[INPUT_NO_PART]->len > 0;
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
    if (request->wait_seconds >= 0 &&
        !profiles_await(&request->query, copy, request->wait_seconds, &whole, &error))
        return command_failed(error);
    bool unwritten = say_unwritten(request->query.paths);
    if (!whole && !unwritten)
        say_late(request);
    if (!whole)
        return EXIT_FAILURE;

    struct profile_query query = request->query;
    query.depth = depth_for(presentation);
    // Of a heterogeneous job, srun's plugin learns of just one component, and not always the first.
    query.choice.with_components = presentation->format == FORMAT_TEXT && presentation->brief;
    g_autoptr(GPtrArray) profiles = profiles_read(&query, copy, &error);
    if (!profiles)
        return command_failed(error);

    g_autoptr(GPtrArray) all = copy_steps(copy, (struct step_choice){0});
    const struct summary *first = profile_at(profiles, 0)->summary;
    g_autofree char *job =
        request->job && all->len > profiles->len
            ? g_strdup_printf("%.0f.%s", fmax(first->job_id, 0), query.choice.step)
            : NULL;
    g_autofree char *more = command_for(request, job);
    presentation->more = request->discarded ? NULL : more;
    presentation->html_access = output_access_for(query.paths);
    return present_profiles(presentation, profiles);
}

// Keeps those of two paths, either of which may be NULL, that are folders.
static void list_folders(const char *one, const char *other, const char *paths[3])
{
    size_t count = 0;
    if (one && g_file_test(one, G_FILE_TEST_IS_DIR))
        paths[count++] = one;
    if (other && g_file_test(other, G_FILE_TEST_IS_DIR))
        paths[count++] = other;
    paths[count] = NULL;
}

// `kept` is the step's folder among the user's copies, or NULL with `fault` as the reason.
static void say_undelivered(const struct request *request, const char *kept, GError **fault,
                            const char *folder)
{
    const char *paths[3];
    list_folders(kept, folder, paths);
    if (say_unwritten(paths))
        return;
    if (kept && delivery_can_write(kept, fault)) {
        bool split = g_file_test(folder, G_FILE_TEST_IS_DIR);
        say_late(
            &(struct request){.query.paths = (const char *[]){kept, split ? folder : NULL, NULL},
                              .job = split ? request->job : NULL,
                              .wait_seconds = request->wait_seconds});
        return;
    }
    g_autoptr(GError) error = NULL;
    if (delivery_can_write(folder, &error))
        command_say("not every node has reported after %g s, and later ones cannot write your "
                    "copy: %s; try: workviz job %s",
                    request->wait_seconds, (*fault)->message, request->job);
    else
        command_say("your copy cannot be written: %s, and %s; try: workviz job %s", error->message,
                    (*fault)->message, request->job);
}

static bool has_default_name(const char *folder, const char *name)
{
    g_autofree char *base = g_path_get_basename(folder);
    return g_str_has_prefix(name, base) && strrchr(name, '-') == name + strlen(base);
}

// For srun: waits for a step's parts, and moves them from `name` among the user's copies to the one
// path. A step with nothing to show leaves a folder only if its user named one.
static int deliver(struct request request, const char *name, struct presentation *presentation)
{
    g_autoptr(GError) no_home = NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *copies = own_copies_folder(g_getenv(COPIES_VARIABLE), &no_home);
    g_autofree char *kept = copies ? g_build_filename(copies, name, NULL) : NULL;
    const char *folder = request.query.paths[0];
    const char *paths[] = {folder, kept, NULL};
    g_autoptr(Copy) copy = copy_new();
    bool whole = false;
    request.query.paths = paths;
    request.query.only_folders = true;
    if (!profiles_await(&request.query, copy, request.wait_seconds, &whole, &error))
        return command_failed(error);
    if (!whole) {
        say_undelivered(&request, kept, &no_home, folder);
        return EXIT_FAILURE;
    }

    g_autoptr(GPtrArray) steps = copy_steps(copy, (struct step_choice){0});
    bool by_default = has_default_name(folder, name);
    request.discarded = by_default && !copy_is_worthwhile(steps);
    if (!request.discarded && kept && g_file_test(kept, G_FILE_TEST_IS_DIR) &&
        !delivery_move(kept, folder, !by_default, &error))
        command_say("cannot write %s; your copy stays in %s", error->message, kept);
    list_folders(folder, kept, paths);
    request.wait_seconds = -1;
    int status = presentation->brief ? show(&request, presentation) : EXIT_SUCCESS;
    for (const char **path = paths; request.discarded && *path; path++)
        delivery_discard(*path);
    return status;
}

int show_folder(const char *path, bool brief, FILE *out)
{
    g_auto(Presentation) presentation = {.brief = brief, .out = out};
    return show(&(struct request){.query.paths = (const char *[]){path, NULL}, .wait_seconds = -1},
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
    g_autofree char *delivered = NULL;
    gboolean subset = false;
    g_auto(Presentation) presentation = {0};
    const GOptionEntry options[] = {
        FLAG_OPTION("brief", 0, &presentation.brief, "Print only a few lines"),
        TEXT_OPTION("job", 0, &job, "JOBID.STEP", "Show only the latest attempt at this step"),
        TEXT_OPTION("since", 0, &since, "SECONDS", "Leave out parts older than this Unix time"),
        FLAG_OPTION("subset", 0, &subset, "Analyse some ranks' Caliper traces as if they were all"),
        TEXT_OPTION("wait", 0, &wait, "SECONDS", "Wait this long for every node to report"),
        {"deliver", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &delivered, NULL, NULL},
        {0},
    };
    struct request request = {.wait_seconds = -1};
    double since_seconds = 0;
    if (!command_parse((struct syntax){"PATH...",
                                       "Show where a run lost its time. A PATH is the folder that "
                                       "srun --workviz wrote, one of its files,\na Caliper trace, "
                                       "or a JOBID[.STEP] that ran under sbatch --workviz.",
                                       options, present_options(&presentation)},
                       &argc, argv) ||
        !present_check(&presentation) || !parse_seconds("--wait", wait, &request.wait_seconds) ||
        !parse_seconds("--since", since, &since_seconds))
        return EXIT_WRONG_CALL;
    if (!step_choice_parse(job, &request.query.choice))
        return command_wrong_call("--job takes a step, such as 1234.0 or 1234.batch");

    int first = argc > 1 && strcmp(argv[1], "--") == 0 ? 2 : 1;
    if (first == argc)
        return command_wrong_call("give a folder, such as workviz-1234.0, or files");
    argv[argc] = NULL;
    request.query.paths = (const char *const *)argv + first;
    request.job = job;
    request.query.subset = subset;
    request.query.choice.since_ns = (int64_t)(since_seconds * 1e9);
    return delivered && job ? deliver(request, delivered, &presentation)
                            : show(&request, &presentation);
}
