// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/remote.h"

#include <stdio.h>
#include <stdlib.h>

#include "schema/abi/board_file.h"
#include "schema/abi/node_path.h"
#include "schema/abi/obstacle.h"
#include "schema/abi/preload.h"
#include "spank/plugin/closing.h"
#include "spank/plugin/copy.h"
#include "spank/plugin/environment.h"
#include "spank/plugin/node_share.h"
#include "spank/plugin/options.h"
#include "spank/plugin/task.h"

#define NOT_PROFILED "workviz: step not profiled: "

static struct step_files files = {.ticket_fd = -1};
static const char *container;
static const char *preloaded; // the shim, once it is in the step's environment
static const char *offered;   // or the shim, if pyxis's tasks may find it in their container
static struct folder_identity host_root;

void remote_detect_container(spank_t spank)
{
    container = environment_container(spank);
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

static void note_groups(spank_t spank, struct ticket *ticket)
{
    gid_t *groups = NULL;
    int count = 0;
    if (spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &groups, &count) != ESPANK_SUCCESS)
        return;
    for (int i = 0; groups && i < count && i < TICKET_MOST_GROUPS; i++)
        ticket->groups[ticket->group_count++] = groups[i];
}

static enum mode site_mode(spank_t spank, const struct settings *settings)
{
    char **argv = NULL;
    const char *command = environment_command(spank, &argv) ? file_name_of(argv[0]) : "";
    bool allowed =
        settings_allow(settings->partitions, environment_get(spank, "SLURM_JOB_PARTITION")) &&
        settings_allow(settings->accounts, environment_get(spank, "SLURM_JOB_ACCOUNT")) &&
        settings_allow(settings->executables, command);
    return allowed ? settings->default_mode : MODE_OFF;
}

// Fills in the ticket, with slots if the step is to be profiled. False if it is to have none.
static bool plan_step(spank_t spank, const struct settings *settings)
{
    struct ticket *ticket = &files.ticket;
    enum mode asked = options_mode(spank);
    enum mode mode = asked == MODE_UNSET ? site_mode(spank, settings) : asked;
    bool wanted = mode_profiles(mode);

    if (!identify_step(spank, ticket)) {
        if (wanted)
            slurm_info(NOT_PROFILED "Slurm did not say which step this is");
        return false;
    }
    if (ticket->step_id == STEP_EXTERN)
        return false;
    if (mode == MODE_INVALID)
        slurm_info(NOT_PROFILED "WORKVIZ must be " MODE_WORDS);
    node_share_note(spank, ticket);
    closing_plan(spank, settings, asked, ticket);
    note_groups(spank, ticket);
    if (!wanted)
        return true;
    if (access(settings->shim, R_OK) != 0) {
        slurm_info(NOT_PROFILED "%s: %s", settings->shim, strerror(errno));
        return true;
    }

    ticket->slot_count = board_slots_for(ticket->cpus);
    if (asked != MODE_UNSET)
        copy_read_order(spank, ticket->job_id, ticket->step_id, &ticket->copy);
    files.event_cap = mode == MODE_TRACE && ticket->copy.name[0] ? options.event_cap : 0;
    return true;
}

// A container may be entered after the last callback, so its step does not get the shim here.
static bool set_environment(spank_t spank, const struct settings *settings)
{
    if (!environment_set_variables(spank, settings, &files))
        return false;
    host_root = folder_identify("/");
    offered = container && strcmp(container, "pyxis") == 0 ? settings->shim : NULL;
    if (container)
        obstacle_note_at(files.board_path, offered ? OBSTACLE_IMAGE : OBSTACLE_CONTAINER,
                         container);
    else if (environment_add_shim(spank, settings->shim))
        preloaded = settings->shim;
    return container || preloaded;
}

static void open_step(spank_t spank, const struct settings *settings)
{
    char run_dir[PATH_MAX];
    const char *cause = strerror(ENAMETOOLONG);
    if (node_path_expand(run_dir, sizeof run_dir, settings->run_dir, files.ticket.node))
        cause = step_files_open(&files, run_dir, settings->most_steps);
    if (files.ticket.slot_count == 0)
        return;
    if (cause)
        slurm_info(NOT_PROFILED "run directory %s: %s", settings->run_dir, cause);
    else if (!set_environment(spank, settings))
        slurm_info(NOT_PROFILED "its " PRELOAD_VARIABLE " or " SKIP_VARIABLE
                                " is too long to add to");
}

void remote_open(spank_t spank, int argc, char **argv)
{
    struct settings settings;
    const char *bad_argument = settings_parse(&settings, argc, argv);
    if (bad_argument)
        slurm_info(NOT_PROFILED "bad argument '%s' in plugstack.conf", bad_argument);
    bool planned = !bad_argument && plan_step(spank, &settings);
    environment_strip(spank, bad_argument ? SHIM_FILE : settings.shim);
    if (planned)
        open_step(spank, &settings);
}

// pyxis enters the container in this callback, so it has if its line comes before this plugin's.
void remote_task(spank_t spank)
{
    if (offered && !folder_is_same(folder_identify("/"), host_root) && access(offered, R_OK) == 0 &&
        access(files.board_path, W_OK) == 0 && environment_add_shim(spank, offered))
        preloaded = offered;
    if (preloaded)
        task_check_program(spank, &files.ticket, preloaded);
}

void remote_close(void)
{
    bool was_open = files.ticket_fd >= 0;
    step_files_close(&files);
    if (was_open)
        closing_write(&files);
}
