// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/command.h"
#include "reporter/command/served.h"
#include "reporter/serve/serve.h"
#include "reporter/store/migrate.h"

static const struct {
    const char *option;
    int (*write)(int argc, char **argv);
} views[] = {
    {"--view=jobs", page_of_jobs},
    {"--view=job", page_of_job},
    {"--view=report", page_of_report},
    {"--view=metrics", metrics_write},
};

static bool check_settings(const struct config *config, GError **error)
{
    uid_t uid = 0;
    if (!config->serve.listen)
        return FAIL(error, "%s has no serve.listen, the address to listen on", config->path);
    if (!served_uid(config->serve.user, &uid) || uid != geteuid())
        return FAIL(error, "it must run as %s, whom serve.user names", config->serve.user);
    return store_is_readable(config) ||
           FAIL(error, "%s cannot read the file that database.read.password_file names",
                config->serve.user);
}

int command_serve(int argc, char **argv)
{
    for (size_t i = 0; i < G_N_ELEMENTS(views) && served_viewer(); i++)
        if (argc > 1 && strcmp(argv[1], views[i].option) == 0)
            return views[i].write(argc - 1, argv + 1);

    g_autofree char *config_path = NULL;
    const GOptionEntry options[] = {CONFIG_OPTION(&config_path), {0}};
    if (!command_parse((struct syntax){.summary =
                                           "Answer users' commands and browsers with what "
                                           "Slurm lets each of them see, and Prometheus with "
                                           "metrics.\nIt runs in the foreground, as "
                                           "serve.user, and logs to standard error.",
                                       .options = options},
                       &argc, argv))
        return EXIT_WRONG_CALL;
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(config_path, &error);
    if (config && check_settings(config, &error))
        http_serve(config, &error);
    return command_failed(error);
}
