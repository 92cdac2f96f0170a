// SPDX-License-Identifier: GPL-2.0-or-later
// workviz top: a live view of a running job, or of this node.
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "reporter/command/command.h"
#include "reporter/top/probe.h"
#include "reporter/top/scene.h"
#include "reporter/top/screen.h"

#define LEAST_INTERVAL_SECONDS 0.5
#define MOST_INTERVAL_SECONDS 3600
#define FIRST_INTERVAL_SECONDS 1.0 // rates need two refreshes
#define START_PATIENCE_SECONDS 30.0
#define ANSWER_PATIENCE_SECONDS 5.0

// A signal that comes just before a wait is seen after this long.
enum { DEFAULT_WIDTH = 80, MOST_WAIT_MS = 500 };

static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
    interrupted = number;
}

static double seconds_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void show(struct scene *scene, struct screen *screen)
{
    g_autoptr(Frame) frame = scene_draw(scene, screen_width());
    screen_show(screen, frame);
}

static void print(struct scene *scene)
{
    struct winsize size = {0};
    bool sized = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    g_autoptr(Frame) frame = scene_draw(scene, sized ? size.ws_col : DEFAULT_WIDTH);
    for (guint i = 0; i < frame->lines->len; i++)
        puts(g_array_index(frame->lines, struct frame_line, i).text);
}

enum outcome { OUTCOME_DONE, OUTCOME_QUIT, OUTCOME_PROBES_ENDED, OUTCOME_NO_ANSWER };

// With no screen, it stops after the second refresh.
static enum outcome watch(struct scene *scene, struct screen *screen, double interval_seconds)
{
    double asked = -INFINITY;
    unsigned drawn = UINT_MAX;
    while (!interrupted) {
        unsigned refreshes = scene_refreshes(scene);
        enum screen_event event = screen ? screen_poll(screen) : SCREEN_NOTHING;
        if (event == SCREEN_QUIT)
            break;
        if (screen && (event == SCREEN_REDRAW || refreshes != drawn))
            show(scene, screen);
        if (refreshes == 1 && drawn != 1)
            asked = seconds_now();
        drawn = refreshes;
        if (!screen && refreshes == 2)
            return OUTCOME_DONE;

        double period = scene_is_settled(scene)
                            ? (refreshes == 1 ? FIRST_INTERVAL_SECONDS : interval_seconds)
                            : (refreshes == 0 ? START_PATIENCE_SECONDS : ANSWER_PATIENCE_SECONDS);
        double left = asked + period - seconds_now();
        if (left > 0) {
            if (!scene_wait(scene, (int)MIN(1000 * left + 1, MOST_WAIT_MS),
                            screen ? STDIN_FILENO : -1))
                return OUTCOME_PROBES_ENDED;
        } else if (scene_is_settled(scene)) {
            asked = seconds_now();
            scene_ask(scene);
        } else {
            scene_settle(scene);
            if (scene_refreshes(scene) == 0)
                return OUTCOME_NO_ANSWER;
        }
    }
    return OUTCOME_QUIT;
}

// A job's steps end a moment before Slurm calls it ended.
static bool job_has_ended(const char *job_id)
{
    enum { TRIES = 4, PAUSE_MICROSECONDS = 250000 };
    for (int try = 0; try < TRIES; try++) {
        if (!running_job_find(job_id, &(struct running_job){0}, NULL))
            return true;
        g_usleep(PAUSE_MICROSECONDS);
    }
    return false;
}

static int conclude(struct scene *scene, enum outcome outcome, const char *job_id)
{
    if (outcome == OUTCOME_QUIT)
        return EXIT_SUCCESS;
    if (scene_refreshes(scene) > 0)
        print(scene);
    if (outcome == OUTCOME_DONE)
        return EXIT_SUCCESS;
    if (job_has_ended(job_id)) {
        printf("%sJob %s has ended. For its summary: workviz job %s\n",
               scene_refreshes(scene) > 0 ? "\n" : "", job_id, job_id);
        return EXIT_SUCCESS;
    }
    const char *complaint = scene_complaint(scene);
    command_say("the probes in job %s %s%s%s", job_id,
                outcome == OUTCOME_NO_ANSWER ? "did not answer" : "have ended",
                complaint ? ": " : "", complaint ? complaint : "");
    return EXIT_FAILURE;
}

// Frees the scene.
static int present(struct scene *scene, bool once, double interval_seconds, const char *job_id)
{
    g_autoptr(GError) error = NULL;
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGINT, interrupt);
    (void)signal(SIGTERM, interrupt);
    struct screen *screen =
        !once && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? screen_open(&error) : NULL;
    enum outcome outcome = error ? OUTCOME_QUIT : watch(scene, screen, interval_seconds);
    g_clear_pointer(&screen, screen_close);
    int status = error ? command_failed(error) : conclude(scene, outcome, job_id);
    fflush(stdout);
    scene_free(scene);
    return status;
}

// A site may keep its configuration from users; the defaults then serve.
static struct config *node_config(const char *path, const char *node, GError **error)
{
    bool readable = path || access(config_default_path(), R_OK) == 0;
    g_autoptr(Config) config = readable ? config_load(path, error) : config_new();
    return config && config_name_node(config, node ? node : g_getenv("SLURMD_NODENAME"), error)
               ? g_steal_pointer(&config)
               : NULL;
}

int command_top(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    g_autofree char *node = NULL;
    gboolean once = false;
    gboolean probing = false;
    double interval_seconds = 2;
    const GOptionEntry options[] = {
        FLAG_OPTION("once", 0, &once, "Print one frame and exit"),
        {"interval", 0, 0, G_OPTION_ARG_DOUBLE, &interval_seconds,
         "Time between refreshes (default: 2)", "SECONDS"},
        TEXT_OPTION("node", 0, &node, "NAME", "Without a job: this node's name, for %n in paths"),
        CONFIG_OPTION(&config_path),
        {"probe", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &probing, "", NULL},
        {0},
    };
    if (!command_parse((struct syntax){"[JOBID]",
                                       "Watch one of your running jobs, or this node's ports and "
                                       "power.",
                                       options, NULL},
                       &argc, argv))
        return EXIT_WRONG_CALL;
    const char *job_id = argc > 1 ? argv[1] : NULL;
    if (argc > 2 || (probing && !job_id) ||
        (job_id && !g_regex_match_simple("^[1-9][0-9]{0,8}([_+][0-9]{1,9})?$", job_id,
                                         G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0)))
        return command_wrong_call("give one job, such as 1234 or 1234_7, or none for this node");
    if (job_id && node)
        return command_wrong_call("--node does not go with a job");
    if (!(interval_seconds >= LEAST_INTERVAL_SECONDS && interval_seconds <= MOST_INTERVAL_SECONDS))
        return command_wrong_call("--interval takes from %g to %d seconds", LEAST_INTERVAL_SECONDS,
                                  MOST_INTERVAL_SECONDS);

    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = node_config(config_path, node, &error);
    if (!config)
        return command_failed(error);
    if (job_id && probing) {
        struct probe *probe = probe_new(config, (uint32_t)strtoul(job_id, NULL, 10));
        probe_serve(probe);
        probe_free(probe);
        return EXIT_SUCCESS;
    }
    struct running_job job;
    struct scene *scene = !job_id ? scene_of_node(config)
                          : running_job_find(job_id, &job, &error)
                              ? scene_of_job(&job, config_path, &error)
                              : NULL;
    return scene ? present(scene, once, interval_seconds, job_id) : command_failed(error);
}
