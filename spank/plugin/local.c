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

#include "schema/abi/calls.h"
#include "schema/abi/clock.h"
#include "spank/plugin/copy.h"
#include "spank/plugin/options.h"

enum {
    SHOW_MOST_SECONDS = 30, // for moving and merging the parts, after the wait for them
    CLOCKS_APART_SECONDS = 10,
};

static struct {
    unsigned wait_seconds; // 0 unless this srun delivers the copy
    bool prints;
    struct copy_order order;
    char step[32];
    char since[24]; // an earlier run of a requeued job may have left parts in the folder
    pid_t pid;
} copy;

// A folder that srun is itself told to fill is waited for, even if nothing is to be printed.
static void plan_wait(int argc, char **argv)
{
    struct settings settings;
    if (settings_parse(&settings, argc, argv))
        return;
    unsigned seconds =
        options.wait_seconds < 0 ? settings.wait_seconds : (unsigned)options.wait_seconds;
    copy.prints = options.own_mode && seconds > 0;
    if (copy.prints || options.own_output)
        copy.wait_seconds = seconds > 0 ? seconds : USUAL_WAIT_SECONDS;
}

void local_prepare(spank_t spank, int argc, char **argv)
{
    plan_wait(argc, argv);
    copy_announce(spank, copy.wait_seconds);
    if (mode_profiles(options_mode(spank)) &&
        !call_groups_parse(getenv(LEAVE_OUT_VARIABLE), &(uint32_t){0}))
        slurm_info("workviz: " LEAVE_OUT_VARIABLE " has a word that is no group of calls");
}

void local_begin(spank_t spank)
{
    uint32_t job_id = 0;
    int32_t step_id = 0;
    if (spank_get_item(spank, S_JOB_ID, &job_id) || spank_get_item(spank, S_JOB_STEPID, &step_id) ||
        !copy_read_order(spank, job_id, step_id, &copy.order) || copy.order.awaited_seconds == 0 ||
        !copy.order.folder[0])
        return;
    snprintf(copy.step, sizeof copy.step, "%" PRIu32 ".%" PRId32, job_id, step_id);
    snprintf(copy.since, sizeof copy.since, "%lld", (long long)time(NULL) - CLOCKS_APART_SECONDS);
    copy.pid = getpid();
}

// Starts the command with its output on `out`. Returns its id, or 0.
static pid_t start_show(char **argv, int out)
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
    if (posix_spawnp(&pid, "workviz", &actions, &attributes, argv, environ) != 0 &&
        posix_spawn(&pid, BINDIR "/workviz", &actions, &attributes, argv, environ) != 0)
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

static void deliver(void)
{
    char wait[16];
    snprintf(wait, sizeof wait, "%u", copy.wait_seconds);
    char *argv[] = {"workviz", "show",    "--deliver",       copy.order.name,
                    "--wait",  wait,      "--since",         copy.since,
                    "--job",   copy.step, copy.order.folder, copy.prints ? "--brief" : NULL,
                    NULL};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t pid = start_show(argv, ends[1]);
    close(ends[1]);

    if (pid && relay(ends[0], copy.wait_seconds + SHOW_MOST_SECONDS)) {
        waitpid(pid, NULL, 0);
    } else {
        if (pid)
            kill(pid, SIGKILL);
        fprintf(stderr, "workviz: no summary here; try: workviz show %s\n", copy.step);
    }
    close(ends[0]);
}

void local_end(void)
{
    if (copy.pid != getpid())
        return;
    copy.pid = 0;
    deliver();
}
