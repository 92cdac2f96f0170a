// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/plugin/node_share.h"

#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "spank/plugin/environment.h"

// How many numbers a list such as "0-3,8" has.
static uint32_t count_listed(const char *list)
{
    uint32_t count = 0;
    for (char *end = NULL; list && *list >= '0' && *list <= '9'; list = end + (*end == ',')) {
        unsigned long first = strtoul(list, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        count += last >= first ? (uint32_t)(last - first + 1) : 0;
    }
    return count;
}

static bool is_probe(spank_t spank)
{
    char **argv = NULL;
    return environment_command(spank, &argv) == 4 && strcmp(basename(argv[0]), "workviz") == 0 &&
           strcmp(argv[1], "top") == 0 && strcmp(argv[2], "--probe") == 0;
}

static uint32_t leading_number(spank_t spank, const char *variable)
{
    return (uint32_t)strtoul(environment_get(spank, variable), NULL, 10);
}

void node_share_note(spank_t spank, struct ticket *ticket)
{
    char *cores = NULL;
    struct stat status;
    if (spank_get_item(spank, S_JOB_ALLOC_CORES, &cores) == ESPANK_SUCCESS)
        ticket->job_cores = count_listed(cores);
    ticket->job_nodes = leading_number(spank, "SLURM_JOB_NUM_NODES");
    ticket->job_cpus = leading_number(spank, "SLURM_JOB_CPUS_PER_NODE");
    ticket->gpus = leading_number(spank, "SLURM_GPUS_ON_NODE");
    // A job submitted from an array's task inherits its variables, which Slurm takes for other
    // steps.
    if (ticket->step_id == STEP_BATCH &&
        (spank_get_item(spank, S_JOB_ARRAY_ID, &ticket->array_job_id) ||
         spank_get_item(spank, S_JOB_ARRAY_TASK_ID, &ticket->array_task) ||
         ticket->array_task >= NO_VAL))
        ticket->array_job_id = 0;
    snprintf(ticket->partition, sizeof ticket->partition, "%s",
             environment_get(spank, "SLURM_JOB_PARTITION"));
    ticket->probe = is_probe(spank);
    ticket->stepd_pid = getpid();
    ticket->pid_namespace = stat("/proc/self/ns/pid", &status) == 0 ? (uint32_t)status.st_ino : 0;
}
