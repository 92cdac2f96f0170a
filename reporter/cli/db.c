// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <stdio.h>

#include "reporter/command/command.h"
#include "reporter/model/period.h"
#include "reporter/read/dump/dump_values.h"
#include "reporter/store/migrate.h"
#include "reporter/store/purge.h"

enum { MOST_DAYS = 36500 };

static int run_migrate(const struct config *config, bool change_shared)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    struct migration done = {.notes = notes};
    if (!migrate(config, change_shared, &done, &error))
        return command_failed(error);
    if (done.from == done.to)
        printf("The schema is up to date, at version %u.\n", done.to);
    else
        printf("Migrated the schema from version %u to %u.\n", done.from, done.to);
    for (guint i = 0; i < notes->len; i++)
        puts(notes->pdata[i]);
    if (!done.reads_slurm)
        printf("This server has no tables of cluster %s in %s, so there are no views, and reports "
               "will use the slurmdb API.\n",
               config->cluster, config->database.slurm_name);
    return EXIT_SUCCESS;
}

static int run_purge(const struct config *config, double days, bool dry_run)
{
    if (isnan(days))
        days = config->database.retention_days;
    if (isnan(days))
        return command_wrong_call("give --older-than, or database.retention_days in %s",
                                  config->path);

    g_autoptr(GError) error = NULL;
    struct purged purged = {0};
    int64_t before = time(NULL) - (int64_t)(days * DAY_SECONDS);
    if (!purge(config, before, dry_run, &purged, &error))
        return command_failed(error);
    printf("%s from before %s: summaries %" PRIu64 ", parts %" PRIu64 ".\n",
           dry_run ? "Would delete" : "Deleted", time_text(before, "%F %R").text, purged.summaries,
           purged.parts);
    return EXIT_SUCCESS;
}

int command_db(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    g_autofree char *older_than = NULL;
    gboolean dry_run = false;
    gboolean change_shared = false;
    const GOptionEntry options[] = {
        FLAG_OPTION("change-shared", 0, &change_shared,
                    "For migrate: change even accounts that other clusters use"),
        TEXT_OPTION("older-than", 0, &older_than, "DAYS",
                    "For purge: the retention period, in place of database.retention_days"),
        FLAG_OPTION("dry-run", 0, &dry_run, "For purge: only count"),
        CONFIG_OPTION(&config_path),
        {0},
    };
    if (!command_parse(
            (struct syntax){
                "migrate|purge",
                "migrate creates or upgrades the database, its views and its accounts.\n"
                "purge deletes this cluster's rows that are past the retention period.",
                .options = options},
            &argc, argv))
        return EXIT_WRONG_CALL;
    bool purging = argc == 2 && strcmp(argv[1], "purge") == 0;
    if (!purging && (argc != 2 || strcmp(argv[1], "migrate") != 0))
        return command_wrong_call("expected 'workviz db migrate' or 'workviz db purge'");
    if (!purging && (older_than || dry_run))
        return command_wrong_call("--older-than and --dry-run go with 'workviz db purge'");
    if (purging && change_shared)
        return command_wrong_call("--change-shared goes with 'workviz db migrate'");
    double days = NAN;
    if (older_than && !(parse_number(older_than, &days) && days >= 1 && days <= MOST_DAYS))
        return command_wrong_call("--older-than takes a number of days from 1 to %d, not '%s'",
                                  MOST_DAYS, older_than);

    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(config_path, &error);
    if (!config)
        return command_failed(error);
    return purging ? run_purge(config, days, dry_run) : run_migrate(config, change_shared);
}
