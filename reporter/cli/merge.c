// SPDX-License-Identifier: GPL-2.0-or-later
#include <malloc.h>
#include <stdio.h>

#include "reporter/command/command.h"
#include "reporter/query/merge/merge_pass.h"

enum { KEPT_FREE_BYTES = 16 * 1024 * 1024, MOST_JOBS_NAMED = 20 };

static void name_failures(const GArray *failures)
{
    unsigned jobs = 0;
    const struct merge_failure *all = (const struct merge_failure *)failures->data;
    for (guint i = 0; i < failures->len; i++)
        if ((i == 0 || all[i].job_id != all[i - 1].job_id) && jobs++ < MOST_JOBS_NAMED)
            command_say("job %u waits for the next merge: %s", all[i].job_id, all[i].cause);
    if (jobs > MOST_JOBS_NAMED)
        command_say("other jobs that failed, and wait: %u", jobs - MOST_JOBS_NAMED);
}

int command_merge(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    gboolean retry = false;
    gboolean roll_up = false;
    const GOptionEntry options[] = {
        FLAG_OPTION("retry", 0, &retry, "Also try the parts that were set aside"),
        FLAG_OPTION("roll-up", 0, &roll_up, "Also make all of the server's roll-ups anew"),
        CONFIG_OPTION(&config_path),
        {0},
    };
    if (!command_parse(
            (struct syntax){
                .summary =
                    "Make one pass over the parts that nodes have sent, "
                    "turning them into summaries, and write the digests of jobs that have ended.",
                .options = options},
            &argc, argv))
        return EXIT_WRONG_CALL;

    // Else each step's tables are taken from the kernel and given back, at a fifth of the time.
    mallopt(M_MMAP_THRESHOLD, KEPT_FREE_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES);

    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(config_path, &error);
    g_auto(MergeReport) report = {0};
    if (!config)
        return command_failed(error);
    bool merged = merge_pass(config, (struct merge_options){retry, roll_up}, &report, &error);
    name_failures(report.failures);
    if (!merged)
        return command_failed(error);
    const struct merge_counts *counts = &report.counts;
    printf("Summaries written: %u (%u partial). Parts waiting: %u. Parts set aside: %u.\n",
           counts->summaries, counts->partial, counts->parts_waiting, counts->parts_set_aside);
    if (roll_up)
        printf("Days rolled up: %u.\n", report.days_rolled);
    if (report.roll_trouble)
        command_say("roll-ups were not made, so long views are slow: %s",
                    report.roll_trouble->message);
    if (report.digest_trouble)
        command_say("digests were not written: %s", report.digest_trouble->message);
    if (report.label_trouble)
        command_say("steps have no application or area in the views: %s",
                    report.label_trouble->message);
    return report.failures->len > 0 || (roll_up && report.roll_trouble) ? EXIT_FAILURE
                                                                        : EXIT_SUCCESS;
}
