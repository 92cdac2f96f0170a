// SPDX-License-Identifier: GPL-2.0-or-later
#include <malloc.h>
#include <stdio.h>

#include "reporter/cli/command.h"
#include "reporter/store/merge_pass.h"

enum { KEPT_FREE_BYTES = 16 * 1024 * 1024 };

int command_merge(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    const GOptionEntry options[] = {CONFIG_OPTION(&config_path), {0}};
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
    struct merge_counts counts = {0};
    g_autoptr(GError) digest_trouble = NULL;
    if (!config || !merge_pass(config, &counts, &digest_trouble, &error))
        return command_failed(error);
    printf("Summaries written: %u (%u partial). Parts waiting: %u. Parts set aside: %u.\n",
           counts.summaries, counts.partial, counts.parts_waiting, counts.parts_set_aside);
    if (digest_trouble)
        command_say("digests were not written: %s", digest_trouble->message);
    return EXIT_SUCCESS;
}
