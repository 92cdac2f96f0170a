// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/local.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "schema/calls.h"
#include "schema/clock.h"
#include "spank/plugin/environment.h"
#include "spank/plugin/options.h"

// How sbatch and salloc pass --workviz on.
#define INHERITED_OPTION "SLURM_SPANK__SLURM_SPANK_OPTION_workviz_workviz"

enum {
    SHOW_MOST_SECONDS = 30, // for merging the parts, after the wait for them
    CLOCKS_APART_SECONDS = 10,
};

static struct {
    char folder[TICKET_PATH_BYTES];
    char step[32];
    char since[24]; // an earlier run of a requeued job may have left parts in the folder
    pid_t pid;
} copy;

void local_prepare(spank_t spank)
{
    char directory[TICKET_PATH_BYTES];
    if (!mode_profiles(options_mode(spank)))
        return;
    setenv(DIRECTORY_VARIABLE, getcwd(directory, sizeof directory) ? directory : "", 1);
    if (!call_groups_parse(getenv(LEAVE_OUT_VARIABLE), &(uint32_t){0}))
        slurm_info("workviz: " LEAVE_OUT_VARIABLE " has a word that is no group of calls");
}

void local_begin(spank_t spank)
{
    uint32_t job_id = 0;
    int32_t step_id = 0;
    if (!mode_profiles(options_mode(spank)) || spank_get_item(spank, S_JOB_ID, &job_id) ||
        spank_get_item(spank, S_JOB_STEPID, &step_id) ||
        !options_folder(spank, job_id, step_id, copy.folder))
        return;
    snprintf(copy.step, sizeof copy.step, "%" PRIu32 ".%" PRId32, job_id, step_id);
    snprintf(copy.since, sizeof copy.since, "%lld", (long long)time(NULL) - CLOCKS_APART_SECONDS);
    copy.pid = getpid();
}

// Starts the command with its output on `out`. Returns its id, or 0.
static pid_t start_show(char **words, int out)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none); // srun blocks the signals that should end it
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out, STDERR_FILENO);

    pid_t pid = 0;
    if (posix_spawnp(&pid, "workviz", &actions, &attributes, words, environ) != 0 &&
        posix_spawn(&pid, BINDIR "/workviz", &actions, &attributes, words, environ) != 0)
        pid = 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return pid;
}

// Copies to standard error, and says whether the input ended in time.
static bool relay(int in, unsigned seconds)
{
    int64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + seconds * NS_PER_SECOND;
    for (;;) {
        char text[4096];
        int64_t left_ms = (deadline_ns - clock_ns(CLOCK_MONOTONIC)) / 1000000;
        if (left_ms <= 0)
            return false;
        if (poll(&(struct pollfd){in, POLLIN, 0}, 1, (int)left_ms) <= 0)
            continue;
        ssize_t size = read(in, text, sizeof text);
        if (size <= 0)
            return true;
        fwrite(text, 1, (size_t)size, stderr);
    }
}

static void show(unsigned wait_seconds)
{
    char wait[16];
    snprintf(wait, sizeof wait, "%u", wait_seconds);
    char *words[] = {"workviz",  "show",  "--brief", "--wait",    wait, "--since",
                     copy.since, "--job", copy.step, copy.folder, NULL};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t pid = start_show(words, ends[1]);
    close(ends[1]);

    if (pid && relay(ends[0], wait_seconds + SHOW_MOST_SECONDS)) {
        waitpid(pid, NULL, 0);
    } else {
        if (pid)
            kill(pid, SIGKILL);
        fprintf(stderr, "workviz: no summary here; try: workviz job %s\n", copy.step);
    }
    close(ends[0]);
}

void local_end(int argc, char **argv)
{
    struct settings settings;
    if (copy.pid != getpid() || settings_parse(&settings, argc, argv))
        return;
    copy.pid = 0;
    unsigned wait_seconds =
        options.wait_seconds < 0 ? settings.wait_seconds : (unsigned)options.wait_seconds;
    if (wait_seconds > 0 && options.mode_count > (getenv(INHERITED_OPTION) != NULL))
        show(wait_seconds);
}
