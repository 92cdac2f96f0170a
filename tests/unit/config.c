// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/config.h"

#include "tests/unit/support.h"

Test(config, has_defaults_and_resolves_paths_from_its_folder)
{
    g_autoptr(Config) config = config_load(
        scratch_file(
            "workviz.yaml",
            "cluster: Big\ndatabase:\n  port: 3307\n  node: {password_file: secret}\nmerge:\n"),
        NULL);
    cr_assert_str_eq(config->cluster, "big");
    cr_assert_eq(config->database.port, 3307);
    cr_assert_str_eq(config->database.accounts[DB_NODE].password_file, scratch_path("secret"));
    cr_assert_str_eq(config->node.run_dir, "/run/workviz");
    cr_assert_eq(config->merge.deadline_seconds, 600);
}

Test(config, the_sample_loads)
{
    g_autoptr(Config) config = config_load(TOP_SRCDIR "/etc/workviz.yaml", NULL);
    cr_assert_str_eq(config->cluster, "example");
}

Test(config, names_the_file_the_line_and_the_cause)
{
    const char *cases[][2] = {
        {"cluster: a\nnode:\n  rundir: /x\n", "c.yaml:3: unknown key 'node.rundir'"},
        {"cluster: a\ndatabase:\n  port: 1.5\n",
         "c.yaml:3: database.port must be a whole number from 1 to 65535"},
        {"cluster: a\nnode: {sample_seconds: nan}\n",
         "c.yaml:2: node.sample_seconds must be a number"},
        {"cluster: a\nnode: {simulated_sensors: 2}\n",
         "c.yaml:2: node.simulated_sensors must be true or false"},
        {"cluster: a\ndatabase: {name: 'a`b'}\n", "c.yaml:2: database.name must be letters"},
        {"cluster: a\ncluster: b\n", "c.yaml:2: 'cluster' is given twice"},
        {"cluster: [a]\n", "c.yaml:1: cluster needs a single value"},
        {"cluster: a\nnode: 3\n", "c.yaml:2: node must hold"},
        {"cluster: a\n\tnode: 3\n", "c.yaml:2: found a tab"},
        {"cluster: a\n# \xff\n", "c.yaml:2: invalid leading UTF-8"},
        {"cluster: a\n---\nnode:\n", "c.yaml:2: a second document"},
        {"cluster: [[[[[[[[[[[[[[[[[[[[[[", "c.yaml:1: nested too deeply"},
        {"", "c.yaml: 'cluster' is missing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(config_load(scratch_file("c.yaml", cases[i][0]), &error));
        assert_error_has(error, cases[i][1]);
    }

    g_autoptr(GError) error = NULL;
    cr_assert_null(config_load("/dev/zero", &error));
    assert_error_has(error, "/dev/zero: over the limit");
}
