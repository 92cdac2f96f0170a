// SPDX-License-Identifier: GPL-2.0-or-later
// The SPANK callbacks. On a node they run as root inside slurmstepd, where a failure could drain
// the node, so every one of them returns success whatever happens.
#include <errno.h>
#include <slurm/spank.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "schema/board.h"
#include "schema/node_path.h"
#include "spank/plugin/environment.h"
#include "spank/plugin/settings.h"
#include "spank/plugin/step_files.h"

SPANK_PLUGIN(workviz, 1)

#define NOT_PROFILED "workviz: step not profiled: "

static enum mode option_mode = MODE_UNSET;
static struct step_files files = {.ticket_fd = -1};

static int on_option(int value, const char *argument, int remote)
{
    (void)value;
    // A bare --workviz arrives in one of three forms, by the road it took.
    bool bare = !argument || !argument[0] || strcmp(argument, "(null)") == 0;
    option_mode = bare ? MODE_ON : mode_parse(argument);
    if (option_mode != MODE_INVALID || remote)
        return ESPANK_SUCCESS;
    slurm_error("workviz: --workviz takes " MODE_WORDS ", not '%s'", argument);
    return -1;
}

// The option, else the WORKVIZ variable, else the site's default.
static enum mode chosen_mode(spank_t spank, const struct settings *settings)
{
    char word[64] = "";
    if (option_mode != MODE_UNSET)
        return option_mode;
    spank_getenv(spank, "WORKVIZ", word, sizeof word);
    return word[0] ? mode_parse(word) : settings->default_mode;
}

static bool identify_step(spank_t spank, struct ticket *ticket)
{
    // slurmstepd's own variable. The copy in the job's environment is the user's to set.
    const char *node = getenv("SLURMD_NODENAME");
    uint16_t cpus = 0;
    bool known = node && snprintf(ticket->node, NODE_NAME_BYTES, "%s", node) < NODE_NAME_BYTES &&
                 !spank_get_item(spank, S_JOB_ID, &ticket->job_id) &&
                 !spank_get_item(spank, S_JOB_STEPID, &ticket->step_id) &&
                 !spank_get_item(spank, S_JOB_UID, &ticket->uid) &&
                 !spank_get_item(spank, S_JOB_GID, &ticket->gid) &&
                 !spank_get_item(spank, S_JOB_NODEID, &ticket->node_index) &&
                 !spank_get_item(spank, S_JOB_NNODES, &ticket->node_count) &&
                 !spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &ticket->task_count) &&
                 !spank_get_item(spank, S_JOB_NCPUS, &cpus);
    ticket->cpus = cpus;
    if (ticket->step_id < 0) { // a script or a shell, which runs on the job's first node alone
        ticket->node_index = 0;
        ticket->node_count = 1;
        ticket->task_count = 1;
    }
    return known;
}

// Room for a script to start many runs in one step. Unclaimed slots take no memory.
static uint32_t slots_for(uint32_t cpus)
{
    uint32_t slots = 256 + 16 * cpus;
    return slots < BOARD_MOST_SLOTS ? slots : BOARD_MOST_SLOTS;
}

static void open_step(spank_t spank, const struct settings *settings)
{
    char run_dir[PATH_MAX];
    enum mode mode = chosen_mode(spank, settings);
    bool profiled = mode == MODE_ON;

    if (!identify_step(spank, &files.ticket)) {
        if (profiled)
            slurm_info(NOT_PROFILED "Slurm did not say which step this is");
        return;
    }
    if (files.ticket.step_id == STEP_EXTERN)
        return;
    if (mode == MODE_INVALID)
        slurm_info(NOT_PROFILED "WORKVIZ must be " MODE_WORDS);
    if (profiled && access(settings->shim, R_OK) != 0) {
        slurm_info(NOT_PROFILED "%s: %s", settings->shim, strerror(errno));
        profiled = false;
    }

    files.ticket.slot_count = profiled ? slots_for(files.ticket.cpus) : 0;
    const char *cause = strerror(ENAMETOOLONG);
    if (node_path_expand(run_dir, sizeof run_dir, settings->run_dir, files.ticket.node))
        cause = step_files_open(&files, run_dir);
    if (!profiled)
        return;
    if (cause)
        slurm_info(NOT_PROFILED "run directory %s: %s", settings->run_dir, cause);
    else if (!environment_inject(spank, settings->shim, files.board_path))
        slurm_info(NOT_PROFILED "its LD_PRELOAD is too long to add to");
}

int slurm_spank_init(spank_t spank, int argc, char **argv)
{
    static struct spank_option option = {
        .name = "workviz",
        .arginfo = MODE_WORDS,
        .usage = "measure the time that MPI ranks lose waiting for others, and the energy used",
        .has_arg = 2,
        .cb = on_option,
    };
    (void)argc;
    (void)argv;
    spank_option_register(spank, &option);
    return ESPANK_SUCCESS;
}

int slurm_spank_init_post_opt(spank_t spank, int argc, char **argv)
{
    struct settings settings;
    if (spank_context() != S_CTX_REMOTE)
        return ESPANK_SUCCESS;

    const char *bad_argument = settings_parse(&settings, argc, argv);
    environment_strip(spank, bad_argument ? "/libworkviz-shim.so" : settings.shim);
    if (bad_argument)
        slurm_info(NOT_PROFILED "bad argument '%s' in plugstack.conf", bad_argument);
    else
        open_step(spank, &settings);
    return ESPANK_SUCCESS;
}

int slurm_spank_exit(spank_t spank, int argc, char **argv)
{
    (void)spank;
    (void)argc;
    (void)argv;
    step_files_close(&files);
    return ESPANK_SUCCESS;
}
