// SPDX-License-Identifier: GPL-2.0-or-later
// What the subcommands share. Each returns the exit status.
#pragma once

#include "schema/base/error.h"

enum { EXIT_WRONG_CALL = 2 };

int command_advise(int argc, char **argv);
int command_classify(int argc, char **argv);
int command_db(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_job(int argc, char **argv);
int command_jobs(int argc, char **argv);
int command_merge(int argc, char **argv);
int command_nodes(int argc, char **argv);
int command_report(int argc, char **argv);
int command_run(int argc, char **argv);
int command_scaling(int argc, char **argv);
int command_scua(int argc, char **argv);
int command_serve(int argc, char **argv);
int command_show(int argc, char **argv);
int command_top(int argc, char **argv);
int command_worst(int argc, char **argv);

// Options that take text use G_OPTION_ARG_FILENAME, which leaves its bytes alone.
#define TEXT_OPTION(name, letter, variable, argument, help)              \
    {                                                                    \
        name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, argument \
    }
#define FLAG_OPTION(name, letter, variable, help)                \
    {                                                            \
        name, letter, 0, G_OPTION_ARG_NONE, variable, help, NULL \
    }
#define CONFIG_OPTION(variable) \
    TEXT_OPTION("config", 0, variable, "FILE", "Read this workviz.yaml, not $WORKVIZ_CONF")

struct syntax {
    const char *operands; // for the help; NULL for none. With "-- ", no option may follow them
    const char *summary;
    const GOptionEntry *options;
    GOptionGroup *more_options; // may be NULL
};

// Leaves the operands in argv, from argv[1]. If the call is wrong, says so and returns false.
bool command_parse(struct syntax syntax, int *argc, char **argv);

// The index of a word among the NULL-terminated choices, 0 for NULL. If it is not one, says so and
// returns -1.
int command_choice(const char *option, const char *word, const char *const *choices);

// Each prints one line on standard error.
void command_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
int command_wrong_call(const char *format, ...) G_GNUC_PRINTF(1, 2);
int command_failed(const GError *error);
void command_warn(void *context, const char *message); // an observer's `warn`
