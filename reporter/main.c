// SPDX-License-Identifier: GPL-2.0-or-later
// The workviz command, which only finds the subcommand.
#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "reporter/cli/version.h"
#include "reporter/command/command.h"
#include "reporter/command/slurm_output.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *help;
} commands[] = {
    {"job", command_job, "show where a job's time went, and what to change"},
    {"jobs", command_jobs, "list recent jobs, each with its verdict and main finding"},
    {"show", command_show, "show where a run lost its time, from your own copy or Caliper traces"},
    {"diff", command_diff, "compare two runs"},
    {"scaling", command_scaling, "choose a number of nodes, from runs at several sizes"},
    {"top", command_top, "watch a running job, or this node"},
    {"run", command_run, "measure a command on this machine, without Slurm"},
    {"report", command_report, "tabulate usage, power and lost time over a period"},
    {"worst", command_worst, "list the steps that wasted the most"},
    {"nodes", command_nodes,
     "name the nodes that hold up jobs, draw odd power or have failing ports"},
    {"advise", command_advise, "write to the people whose habits cost most"},
    {"dump", command_dump, "write a period's jobs to a file that report and worst can read"},
    {"classify", command_classify, "name the application of each executable"},
    {"merge", command_merge, "turn the parts that nodes have sent into summaries"},
    {"serve", command_serve, "answer users' commands and browsers, and Prometheus"},
    {"db", command_db, "create, upgrade or purge the database"},
    {"doctor", command_doctor, "check an installation"},
};

static int show_help(void)
{
    puts("Usage: workviz COMMAND [OPTION...]\n\nCommands:");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  %-10s%s\n", commands[i].name, commands[i].help);
    puts("\nEach command has --help. To profile a step, use srun --workviz.");
    return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv)
{
    g_autofree char *called = g_path_get_basename(argv[0]);
    if (strcmp(called, "scua") == 0 || strcmp(called, "scua.py") == 0) {
        g_set_prgname(called);
        return command_scua(argc, argv);
    }

    g_set_prgname("workviz");
    if (argc < 2)
        return command_wrong_call("no command given");
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        return show_help();
    if (strcmp(argv[1], "--version") == 0) {
        version_print();
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            g_autofree char *name = g_strconcat("workviz ", argv[1], NULL);
            g_set_prgname(name);
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    return command_wrong_call("unknown command '%s'", argv[1]);
}

int main(int argc, char **argv)
{
    // Only the character set: numbers and dates are written the same everywhere.
    (void)setlocale(LC_CTYPE, "");
    slurm_output_hold_back();
    int status = dispatch(argc, argv);
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return status;
    command_say("standard output: %s", g_strerror(errno ? errno : EIO));
    return EXIT_FAILURE;
}
