// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/closing.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "schema/abi/board.h"
#include "schema/abi/clock.h"
#include "schema/abi/closing.h"
#include "spank/plugin/environment.h"
#include "spank/plugin/options.h"

// The command runs outside the job's limits, so the job chooses neither it nor its configuration.
static const char *const variables_of_node[] = {"SLURM_CONF", "WORKVIZ_CONF", "TZ"};
static const char *const variables_of_job[] = {"HOME", COPIES_VARIABLE};

enum { VARIABLE_COUNT = 5, MOST_DESCRIPTORS = 65536 };

static struct {
    char command[PATH_MAX];
    char variables[VARIABLE_COUNT][COPIES_PATH_BYTES + 32];
    int status; // of the script, as wait gives it; negative until it has ended
} closing = {.status = -1};

void closing_plan(spank_t spank, const struct settings *settings, enum mode asked,
                  struct ticket *ticket)
{
    bool wanted = settings->closing == CLOSING_ALL
                      ? asked != MODE_OFF
                      : settings->closing == CLOSING_ASKED && mode_profiles(options.mode);
    ticket->closes = wanted && ticket->step_id == STEP_BATCH && options.wait_seconds != 0;
    snprintf(closing.command, sizeof closing.command, "%s", settings->command);
    size_t own = sizeof variables_of_node / sizeof *variables_of_node;
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        const char *name = i < own ? variables_of_node[i] : variables_of_job[i - own];
        const char *value = i < own ? getenv(name) : environment_get(spank, name);
        if (value && value[0])
            snprintf(closing.variables[i], sizeof *closing.variables, "%s=%s", name, value);
    }
}

void closing_note_exit(spank_t spank)
{
    spank_get_item(spank, S_TASK_EXIT_STATUS, &closing.status);
}

// In a child of slurmstepd, which has threads: nothing here may take a lock. Descriptor 2 is the
// job's output. The pipe stays open, so that its closing tells of the command's end.
static void run_as_user(const struct ticket *ticket, char **argv, char **environment, int pipe_end)
{
    sigset_t none;
    sigemptyset(&none);
    int nothing = open("/dev/null", O_RDWR);
    if (nothing < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
        dup2(nothing, STDERR_FILENO) < 0 || dup2(pipe_end, 3) < 0 || fcntl(3, F_SETFD, 0) != 0)
        return;
#ifdef SYS_close_range
    if (syscall(SYS_close_range, 4, ~0U, 0) != 0)
#endif
        for (int fd = 4; fd < MOST_DESCRIPTORS; fd++)
            close(fd);
    bool is_user = geteuid() != 0 ? geteuid() == ticket->uid // a sandbox of an ordinary user
                                  : setgroups(ticket->group_count, ticket->groups) == 0 &&
                                        setresgid(ticket->gid, ticket->gid, ticket->gid) == 0 &&
                                        setresuid(ticket->uid, ticket->uid, ticket->uid) == 0;
    if (is_user && chdir("/") == 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0)
        execve(closing.command, argv, environment);
}

// A command that is stuck in a file system may not die at once, so it is not waited for.
static void await(pid_t pid, int pipe_end)
{
    int64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + CLOSING_MOST_SECONDS * NS_PER_SECOND;
    for (int64_t left_ms; (left_ms = (deadline_ns - clock_ns(CLOCK_MONOTONIC)) / 1000000) > 0;)
        if (poll(&(struct pollfd){.fd = pipe_end}, 1, (int)left_ms) > 0)
            break;
    kill(pid, SIGKILL);
}

// Only root can write in it.
static void remove_folder(const char *path)
{
    DIR *files = opendir(path);
    if (!files)
        return;
    for (const struct dirent *file; (file = readdir(files));)
        unlinkat(dirfd(files), file->d_name, 0);
    closedir(files);
    rmdir(path);
}

void closing_write(const struct step_files *files)
{
    const struct ticket *ticket = &files->ticket;
    char job[16];
    char ending[PATH_MAX + 32];
    char *argv[] = {"workviz", "job", "--ending", ending, job, NULL};
    char *environment[VARIABLE_COUNT + 1] = {0};
    int ends[2];
    if (!ticket->closes || closing.status < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return;
    snprintf(job, sizeof job, "%u", ticket->job_id);
    snprintf(ending, sizeof ending, "%d:%.*s" CLOSING_SUFFIX, closing.status,
             (int)(strlen(files->board_path) - strlen(BOARD_SUFFIX)), files->board_path);
    for (size_t i = 0, count = 0; i < VARIABLE_COUNT; i++)
        if (closing.variables[i][0])
            environment[count++] = closing.variables[i];

    pid_t pid = fork();
    if (pid == 0) {
        run_as_user(ticket, argv, environment, ends[1]);
        _exit(EXIT_FAILURE);
    }
    close(ends[1]);
    if (pid > 0)
        await(pid, ends[0]);
    close(ends[0]);
    remove_folder(strchr(ending, ':') + 1);
}
