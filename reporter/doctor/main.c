// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "reporter/command/command.h"
#include "reporter/doctor/checkup.h"

static void check_all(struct checkup *checkup, const char *probed)
{
    check_database(checkup);
    check_server(checkup);
    if (check_slurm(checkup)) {
        check_plugin(checkup);
        if (probed)
            check_by_probe(checkup, probed);
    }
    for (guint i = 0; i < checkup->local_nodes->len; i++)
        check_node(checkup, checkup->local_nodes->pdata[i]);
    if (checkup->local_nodes->len == 0)
        checkup_skip("node", "this host is no compute node; --probe tries those from here");
    check_clock(checkup);
}

int command_doctor(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    g_autofree char *node = NULL;
    g_autofree char *probed = NULL;
    const GOptionEntry options[] = {
        TEXT_OPTION("node", 0, &node, "NAME", "This host's name in Slurm, if it is not found"),
        TEXT_OPTION("probe", 0, &probed, "NODES",
                    "Also run a step on these nodes, such as n[1-4], to see that it is profiled"),
        CONFIG_OPTION(&config_path),
        {0},
    };
    if (!command_parse((struct syntax){.summary = "Check workviz as this host sees it, and say how "
                                                  "to mend what is wrong.\n"
                                                  "It changes nothing, and exits with 1 if a check "
                                                  "fails. Root can check the most.",
                                       .options = options},
                       &argc, argv))
        return EXIT_WRONG_CALL;

    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(config_path, &error);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    struct checkup checkup = {.config = config, .local_nodes = nodes};
    if (node)
        g_ptr_array_add(nodes, g_steal_pointer(&node));
    if (config) {
        checkup_ok("configuration", "%s, for cluster %s", config->path, config->cluster);
        check_all(&checkup, probed);
    } else {
        checkup_fail(&checkup, "configuration",
                     "correct it; " PKGDATADIR "/workviz.yaml is a sample of every key", "%s",
                     error->message);
    }
    g_free(checkup.plugin_run_dir);
    printf("\nFailures: %u. Warnings: %u.\n", checkup.failures, checkup.warnings);
    return checkup.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
