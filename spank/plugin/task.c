// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/task.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "schema/abi/apptainer.h"
#include "schema/abi/preload.h"
#include "schema/abi/program.h"
#include "spank/plugin/environment.h"

enum { MOST_ARGS = 16 };

// The ranks of a line of --multi-prog: "*", or a list such as "0,2-5".
static bool ranks_hold(const char *ranks, unsigned long rank)
{
    for (char *end = NULL; *ranks >= '0' && *ranks <= '9'; ranks = end + (*end == ',')) {
        unsigned long first = strtoul(ranks, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        if (rank >= first && rank <= last)
            return true;
    }
    return *ranks == '*';
}

// Cuts a task's first arguments out of a --multi-prog file's text. False if it has no line there.
static bool multi_prog_argv(char *text, uint32_t rank, char *argv[MOST_ARGS + 1])
{
    for (char *line = NULL; (line = strsep(&text, "\n"));) {
        char *rest = NULL;
        const char *ranks = strtok_r(line, " \t\r", &rest);
        if (!ranks || !ranks_hold(ranks, rank))
            continue;
        for (size_t i = 0; i < MOST_ARGS; i++)
            argv[i] = strtok_r(NULL, " \t\r'", &rest);
        return argv[0] != NULL;
    }
    return false;
}

// The file that Slurm will run for a task's first argument.
static const char *resolve(spank_t spank, const struct ticket *ticket, const char *arg,
                           char path[PATH_MAX])
{
    if (arg[0] && arg[strlen(arg) - 1] == '/') { // the folder that srun --bcast copied it to
        snprintf(path, PATH_MAX, "%sslurm_bcast_%u.%d_%s", arg, ticket->job_id, ticket->step_id,
                 ticket->node);
        return path;
    }
    bool searched = arg[0] != '/' && arg[0] != '.';
    return searched && program_find(arg, environment_get(spank, "PATH"), path) ? path : arg;
}

void task_check_program(spank_t spank, const struct ticket *ticket, const char *shim)
{
    uint32_t rank = 0;
    char **argv = NULL;
    int count = environment_command(spank, &argv);
    if (count == 0 || spank_get_item(spank, S_TASK_GLOBAL_ID, &rank) != ESPANK_SUCCESS)
        return;

    // The only sign of --multi-prog is a first argument that is no program. The second is its text.
    char path[PATH_MAX];
    char *own_argv[MOST_ARGS + 1] = {0};
    enum program_kind kind = program_read(AT_FDCWD, resolve(spank, ticket, argv[0], path)).kind;
    char *text = count > 1 && kind <= PROGRAM_UNKNOWN ? strdup(argv[1]) : NULL;
    if (text && multi_prog_argv(text, rank, own_argv))
        argv = own_argv;

    struct start start = {resolve(spank, ticket, argv[0], path), argv, environment_all(spank),
                          .folder = AT_FDCWD};
    struct handover handover = handover_judge(&start, file_name_of(shim));
    if (handover.obstacle)
        obstacle_note(start.environment, handover.obstacle, handover.name);
    struct apptainer_variables more;
    bool enters = handover.enters_container &&
                  apptainer_variables_for(start.environment, file_name_of(shim), &more);
    for (int i = 0; enters && i < APPTAINER_VARIABLES && more.all[i][0]; i++) {
        char *value = more.all[i];
        const char *name = strsep(&value, "=");
        spank_setenv(spank, name, value, 1);
    }
    if (handover.withholds)
        environment_remove_shim(spank, shim);
    free(text);
}
