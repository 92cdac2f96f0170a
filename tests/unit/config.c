// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/base/config.h"

#include "schema/base/file.h"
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

Test(config, the_sample_shows_every_key_with_a_value_that_loads)
{
    g_autofree char *sample = file_read(TOP_SRCDIR "/etc/workviz.yaml", 1 << 20, NULL, NULL);
    for (size_t i = 0; config_key_name(i); i++) {
        const char *dot = strrchr(config_key_name(i), '.');
        g_autofree char *word = g_strdup_printf("\\b%s\\b", dot ? dot + 1 : config_key_name(i));
        cr_assert(g_regex_match_simple(word, sample, 0, 0), "%s", config_key_name(i));
    }

    g_autoptr(GRegex) commented = g_regex_new("^( +)# ([a-z0-9_]+: )", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *all = g_regex_replace(commented, sample, -1, 0, "\\1\\2", 0, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(scratch_file("all.yaml", all), &error);
    cr_assert(config, "%s", error ? error->message : "");
    cr_assert_eq(config->database.retention_days, 730);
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
        {"cluster: a\nmerge: {digest: maybe}\n", "c.yaml:2: merge.digest must be on, off or auto"},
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
