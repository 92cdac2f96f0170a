// SPDX-License-Identifier: GPL-2.0-or-later
// workviz run: measures a command on this machine alone, with no Slurm, daemon or database.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "reporter/cli/show.h"
#include "reporter/command/command.h"
#include "schema/abi/apptainer.h"
#include "schema/abi/board_file.h"
#include "schema/abi/clock.h"
#include "schema/abi/handover.h"
#include "schema/abi/preload.h"
#include "schema/base/file.h"
#include "schema/record/board_reader.h"
#include "schema/record/own_copy.h"
#include "schema/symbols/symbols.h"

enum { LOOK_MICROSECONDS = 20 * 1000, EXIT_NOT_RUN = 127, EXIT_SIGNALLED = 128 };

struct measurement {
    char *board_path;
    int board;
    int64_t clock_offset_ns;
    int64_t gone_ns[BOARD_MOST_SLOTS];
};

static volatile sig_atomic_t pending_signal;

static void note_signal(int number)
{
    pending_signal = number;
}

static int64_t board_now_ns(const struct measurement *measurement)
{
    return clock_ns(CLOCK_MONOTONIC) + measurement->clock_offset_ns;
}

// Beside this program where it was moved or is not installed, else where it was installed.
static char *find_shim(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : "/");
    const char *paths[] = {"../lib/workviz/" SHIM_FILE, ".libs/" SHIM_FILE,
                           PKGLIBDIR "/" SHIM_FILE};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *path = g_canonicalize_filename(paths[i], folder);
        if (access(path, R_OK) == 0 && !strpbrk(path, ": "))
            return g_steal_pointer(&path);
    }
    error_set(error, "the shim is not installed as " PKGLIBDIR "/" SHIM_FILE);
    return NULL;
}

static bool open_board(struct measurement *measurement, uint32_t event_cap, GError **error)
{
    const char *folder = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : g_get_tmp_dir();
    measurement->board_path = g_build_filename(folder, "workviz-XXXXXX" BOARD_SUFFIX, NULL);
    measurement->board = g_mkstemp_full(measurement->board_path, O_RDWR | O_CLOEXEC, 0600);
    measurement->clock_offset_ns = clock_offset_ns();
    return (measurement->board >= 0 && board_create(measurement->board, BOARD_MOST_SLOTS, event_cap,
                                                    measurement->clock_offset_ns)) ||
           FAIL(error, "cannot make a board in %s: %s", folder, g_strerror(errno));
}

static char **environment_for(const struct measurement *measurement, char **command,
                              const char *shim)
{
    g_autofree char *name =
        g_strdup_printf(BOARD_VARIABLE "%" G_GINT64_FORMAT, board_now_ns(measurement));
    g_autofree char *own = g_strdup(g_getenv(PRELOAD_VARIABLE));
    if (own)
        preload_remove(own, SHIM_FILE);
    g_autofree char *list = g_strjoin(":", shim, own && own[0] ? own : NULL, NULL);
    char **environment = g_environ_setenv(g_get_environ(), PRELOAD_VARIABLE, list, true);
    environment = g_environ_setenv(environment, name, measurement->board_path, true);

    struct start start = {command[0], command, environment, AT_FDCWD, true, g_getenv("PATH")};
    struct handover handover = handover_judge(&start, SHIM_FILE);
    if (handover.obstacle)
        obstacle_note_at(measurement->board_path, handover.obstacle, handover.name);
    struct apptainer_variables more;
    bool enters =
        handover.enters_container && apptainer_variables_for(environment, SHIM_FILE, &more);
    for (int i = 0; enters && i < APPTAINER_VARIABLES && more.all[i][0]; i++) {
        g_auto(GStrv) pair = g_strsplit(more.all[i], "=", 2);
        environment = g_environ_setenv(environment, pair[0], pair[1], true);
    }
    if (!handover.withholds)
        return environment;
    return own ? g_environ_setenv(environment, PRELOAD_VARIABLE, own, true)
               : g_environ_unsetenv(environment, PRELOAD_VARIABLE);
}

// Returns the command's exit status, as a shell would give it.
static int follow(struct measurement *measurement, pid_t pid)
{
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        // A terminal has sent its own signals to the command too.
        if (pending_signal == SIGTERM || pending_signal == SIGHUP)
            kill(pid, pending_signal);
        pending_signal = 0;
        board_note_gone(measurement->board, BOARD_MOST_SLOTS, board_now_ns(measurement),
                        measurement->gone_ns);
        g_usleep(LOOK_MICROSECONDS);
    }
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static bool run_command(struct measurement *measurement, char **command, const char *shim,
                        int *status, GError **error)
{
    static const int stops[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        if (signal(stops[i], note_signal) == SIG_IGN)
            signal(stops[i], SIG_IGN);
    signal(SIGCHLD, SIG_DFL);

    g_auto(GStrv) environment = environment_for(measurement, command, shim);
    pid_t pid = 0;
    int cause = posix_spawnp(&pid, command[0], NULL, NULL, command, environment);
    *status = cause ? EXIT_NOT_RUN : follow(measurement, pid);
    return !cause || file_fail(error, command[0], cause);
}

static bool measure(struct measurement *measurement, char **command, const char *folder,
                    int *status, GError **error)
{
    g_autofree char *shim = find_shim(error);
    g_autoptr(Part) part = part_new();
    part->node = part_string(part, g_get_host_name(), strcspn(g_get_host_name(), "."));
    part->uid = getuid();
    part->gid = getgid();
    part->node_count = 1;
    part->task_count = 1;
    part->cpus = g_get_num_processors();
    part->opened_ns = board_now_ns(measurement);
    if (!shim || !run_command(measurement, command, shim, status, error))
        return false;

    part->closed_ns = board_now_ns(measurement);
    board_read(measurement->board, BOARD_MOST_SLOTS, measurement->gone_ns, part);
    symbols_name_part(part);
    g_autofree char *name = g_strdup_printf("%s.%" G_GINT64_FORMAT, part->node, part->opened_ns);
    return own_copy_write(folder, name, part, measurement->board, error);
}

static char *default_folder(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    return g_strdup_printf("workviz-%s.%d", stamp, getpid());
}

int command_run(int argc, char **argv)
{
    g_autofree char *folder = NULL;
    gboolean trace = false;
    gboolean quiet = false;
    int event_cap = SLOT_USUAL_EVENTS;
    const GOptionEntry options[] = {
        TEXT_OPTION("output", 'o', &folder, "DIR",
                    "Keep the results here (default: workviz-DATE-TIME.PID)"),
        FLAG_OPTION("trace", 0, &trace, "Also keep individual events"),
        {"events", 0, 0, G_OPTION_ARG_INT, &event_cap,
         "The most events that a rank keeps (default: 100000)", "N"},
        FLAG_OPTION("quiet", 'q', &quiet, "Print no summary at the end"),
        {0},
    };
    if (!command_parse(
            (struct syntax){
                "-- COMMAND...",
                "Measure a command, such as mpirun, on this machine alone. Exit as it does.",
                .options = options},
            &argc, argv))
        return EXIT_WRONG_CALL;
    argv[argc] = NULL;
    char **command = argv + 1 + (argc > 1 && strcmp(argv[1], "--") == 0);
    if (!command[0])
        return command_wrong_call("give a command, as in 'workviz run -- mpirun -n 4 ./app'");
    if (event_cap < 1 || event_cap > SLOT_MOST_EVENTS)
        return command_wrong_call("--events takes a number from 1 to %d", SLOT_MOST_EVENTS);
    if (!call_groups_parse(g_getenv(LEAVE_OUT_VARIABLE), &(uint32_t){0}))
        return command_wrong_call(LEAVE_OUT_VARIABLE " has a word that is no group of calls");
    if (!folder)
        folder = default_folder();

    g_autoptr(GError) error = NULL;
    static struct measurement measurement;
    int status = EXIT_FAILURE;
    if (!open_board(&measurement, trace ? (uint32_t)event_cap : 0, &error) ||
        !measure(&measurement, command, folder, &status, &error))
        command_say("%s", error->message);
    else if (!quiet)
        show_folder(folder, true, stderr);
    if (measurement.board >= 0)
        unlink(measurement.board_path);
    return status;
}
