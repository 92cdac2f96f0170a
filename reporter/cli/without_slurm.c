// SPDX-License-Identifier: GPL-2.0-or-later
// Stands in for all that needs Slurm or MySQL, in a build that has neither.
#include "reporter/command/command.h"
#include "reporter/command/remote.h"
#include "reporter/command/slurm_output.h"
#include "reporter/query/feed_slurm.h"
#include "reporter/query/job_answer.h"
#include "reporter/query/viewer_query.h"
#include "reporter/read/slurm/controller.h"

#define LACKING "this workviz was built without Slurm and MySQL, which this needs"

static int refuse(int argc, char **argv)
{
    (void)argc;
    (void)argv;
    command_say(LACKING);
    return EXIT_FAILURE;
}

int command_db(int argc, char **argv) __attribute__((alias("refuse")));
int command_doctor(int argc, char **argv) __attribute__((alias("refuse")));
int command_merge(int argc, char **argv) __attribute__((alias("refuse")));
int command_nodes(int argc, char **argv) __attribute__((alias("refuse")));
int command_serve(int argc, char **argv) __attribute__((alias("refuse")));

bool remote_answers(struct remote_question question, int *status)
{
    (void)question;
    *status = EXIT_FAILURE;
    return false;
}

bool job_ask_slurm(struct lookup *lookup, GError **error)
{
    (void)lookup;
    return FAIL(error, LACKING "; give a dump with --input");
}

bool feed_slurm(struct selection *selection, struct job_sink sink, GError **error)
{
    (void)selection;
    (void)sink;
    return FAIL(error, LACKING "; give a dump with --input");
}

struct viewer *viewer_read(const struct config *config, const char *user, GError **error)
{
    (void)config;
    (void)user;
    error_set(error, LACKING);
    return NULL;
}

struct capacity feed_capacity(const struct selection *selection)
{
    (void)selection;
    return (struct capacity){0};
}

const struct node_shape *controller_shape(struct controller *controller, const char *partition,
                                          GError **error)
{
    (void)controller;
    (void)partition;
    error_set(error, LACKING);
    return NULL;
}

void slurm_output_hold_back(void)
{
}
