// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "reporter/cli/command.h"
#include "reporter/store/migrate.h"

int command_db(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    const GOptionEntry options[] = {CONFIG_OPTION(&config_path), {0}};
    if (!command_parse(
            (struct syntax){"migrate",
                            "Create or upgrade the database, its accounts and their grants.",
                            .options = options},
            &argc, argv))
        return EXIT_WRONG_CALL;
    if (argc != 2 || strcmp(argv[1], "migrate") != 0)
        return command_wrong_call("expected 'workviz db migrate'");

    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(config_path, &error);
    struct migration done = {0};
    if (!config || !migrate(config, &done, &error))
        return command_failed(error);
    if (done.from == done.to)
        printf("The schema is up to date, at version %u.\n", done.to);
    else
        printf("Migrated the schema from version %u to %u.\n", done.from, done.to);
    if (!done.reads_slurm)
        printf(
            "This server has no tables of cluster %s in %s, so reports will use the slurmdb API.\n",
            config->cluster, config->database.slurm_name);
    return EXIT_SUCCESS;
}
