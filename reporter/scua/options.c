// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/scua/options.h"

#include <getopt.h>
#include <stdio.h>

#include "reporter/command/command.h"
#include "reporter/read/dump/dump_values.h"

enum { FIRST_LONG = 256 };

struct flag {
    const char *name;
    const char *letters;
    const char *argument; // NULL for a switch
    void *target;         // a char * if it takes an argument, else a bool
    const char *help;
};

static int show_help(const struct flag *flags, bool reads_file)
{
    printf("Usage: %s [OPTION...]%s\n\nSCUA's usage tables, from %s.\n\n", g_get_prgname(),
           reads_file ? " FILE" : "",
           reads_file ? "a dump; - is standard input" : "Slurm's accounting");
    for (const struct flag *flag = flags; flag->name; flag++) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (const char *letter = flag->letters; *letter; letter++)
            g_string_append_printf(names, "-%c, ", *letter);
        g_string_append_printf(names, "--%s %s", flag->name, flag->argument ? flag->argument : "");
        printf("  %-24s%s\n", names->str, flag->help);
    }
    return EXIT_SUCCESS;
}

static const struct flag *find_flag(const struct flag *flags, int code)
{
    if (code >= FIRST_LONG)
        return &flags[code - FIRST_LONG];
    for (; flags->name; flags++)
        if (strchr(flags->letters, code))
            return flags;
    return NULL;
}

// getopt, where the other commands use GLib: SCUA's users write -Ae05, and shorten long names.
static bool read_flags(const struct flag *flags, int argc, char **argv)
{
    g_autoptr(GString) letters = g_string_new(":");
    g_autoptr(GArray) names = g_array_new(true, true, sizeof(struct option));
    for (const struct flag *flag = flags; flag->name; flag++) {
        struct option name = {flag->name, flag->argument != NULL, NULL,
                              FIRST_LONG + (int)(flag - flags)};
        g_array_append_val(names, name);
        for (const char *letter = flag->letters; *letter; letter++)
            g_string_append_printf(letters, flag->argument ? "%c:" : "%c", *letter);
    }

    for (int code; (code = getopt_long(argc, argv, letters->str, (struct option *)names->data,
                                       NULL)) != -1;) {
        const struct flag *flag = find_flag(flags, code);
        if (!flag) {
            char letter[] = {'-', (char)optopt, '\0'};
            command_wrong_call("%s %s", code == ':' ? "a value must follow" : "unknown option",
                               optopt > 0 && optopt < FIRST_LONG ? letter : argv[optind - 1]);
            return false;
        }
        if (flag->argument) {
            g_free(*(char **)flag->target);
            *(char **)flag->target = g_strdup(optarg);
        } else {
            *(bool *)flag->target = true;
        }
    }
    return true;
}

// The README that SCUA's customer has spells this option with one dash.
static void mend_projects_flag(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "-projects") == 0) {
            argv[i][1] = 'a';
            argv[i][2] = '\0';
        } else if (g_str_has_prefix(argv[i], "-projects=")) {
            argv[i] += strlen("-projects=") - 2;
            memcpy(argv[i], "-a", 2); // NOLINT(bugprone-not-null-terminated-result)
        }
    }
}

static void add_defaults(struct scua_options *options, struct selection *selection)
{
    __auto_type given = &selection->given;
    const char *base = g_getenv("SCUA_BASE");
    if (!options->prefix)
        options->prefix = g_strdup("scua");
    if (options->gpu) {
        g_free(given->unit);
        given->unit = g_strdup("gpu");
    }
    if (!given->input && !given->start && !given->month) // as sacct does
        given->start = g_strdup(time_text(time(NULL), "%F").text);
    bool as_scua = options->rules.as_scua;
    if (as_scua && !given->codes && base)
        given->codes = g_build_filename(base, "app-data", "code-definitions", NULL);
    given->anonymise |= as_scua;
    selection->code_style = (struct code_style){as_scua, as_scua, as_scua};
    selection->wants_incomplete = options->rules.drop_missing;
    selection->config_optional = true;
    selection->skips_ledger = true;
    selection->fallback_shape = SCUA_SHAPE;
}

int scua_parse(int argc, char **argv, struct scua_options *o, struct selection *selection)
{
    __auto_type given = &selection->given;
    g_autofree char *threshold = NULL;
    bool anonymous = false;
    bool help = false;
    const struct flag flags[] = {
        {"start", "S", "TIME", &given->start, "from YYYY-MM-DDTHH:MM (midnight today)"},
        {"end", "E", "TIME", &given->end, "up to this time (now)"},
        {"month", "", "MONTH", &given->month, "YYYY-MM, or last"},
        {"account", "A", "LIST", &given->accounts, "only these projects or accounts"},
        {"user", "u", "LIST", &given->users, "only these users"},
        {"qos", "q", "LIST", &given->qos, "only these QoS"},
        {"partition", "r", "LIST", &given->partitions, "only these partitions"},
        {"omit", "X", "'A|B'", &given->omitted_states,
         "leave out steps that ended in these states"},
        {"dropnan", "", NULL, &o->rules.drop_missing, "leave out steps with no valid energy"},
        {"projects", "a", "FILE", &given->projects, "add tables by research area, from this CSV"},
        {"motif", "t", NULL, &o->motifs, "add tables by motif"},
        {"lang", "l", NULL, &o->languages, "add tables by language"},
        {"cpufreq", "f", NULL, &o->frequencies, "add tables by CPU frequency"},
        {"projid", "i", NULL, &o->projects, "add a table by project"},
        {"power", "w", NULL, &o->power, "add tables of node power"},
        {"energy", "", NULL, &o->energy, "add columns of energy"},
        {"usersplit", "s", NULL, &o->user_split, "split Python, a.out and large unknowns by user"},
        {"anon", "", NULL, &anonymous, "show users as user0, user1 and so on"},
        {"thresh", "", "SHARE", &threshold, "list unknown executables above this share (0.01)"},
        {"units", "o", "UNITS", &given->unit, "Nodeh (the default) or Coreh"},
        {"gpu", "", NULL, &o->gpu, "sizes in GPUs, and usage in GPUh"},
        {"sharednode", "b", NULL, &o->rules.shared_nodes, "count part of a node as all of it"},
        {"cpn", "", "N", &given->cores_per_node, "cores a node (the site's, else 128)"},
        {"gpn", "", "N", &given->gpus_per_node, "GPUs a node (the site's, else 4)"},
        {"mpow", "", "N", &given->max_watts, "most watts a node (the site's, else 850)"},
        {"csv", "c", NULL, &o->csv, "save the tables as CSV"},
        {"md", "m", NULL, &o->markdown, "save the tables as markdown"},
        {"plots", "gx", NULL, &o->plots, "save charts as PNG"},
        {"keep", "k", NULL, &o->keep, "keep the steps in PREFIX_sacct.csv, for scua.py"},
        {"dump-only", "n", NULL, &o->dump_only, "keep the steps, and do no more"},
        {"prefix", "p", "PREFIX", &o->prefix, "of the files saved (scua)"},
        {"codes", "", "DIR", &given->codes, "SCUA's .code files, in place of the built-in catalog"},
        {"catalog", "", "FILE", &given->catalog, "a YAML catalog to try first"},
        {"scua-rules", "", NULL, &o->rules.as_scua, "keep SCUA's arithmetic, faults and all"},
        {"help", "h", NULL, &help, "show this help"},
        {0},
    };

    bool reads_file = strcmp(g_get_prgname(), "scua.py") == 0;
    mend_projects_flag(argc, argv);
    if (!read_flags(flags, argc, argv))
        return EXIT_WRONG_CALL;
    if (help)
        return show_help(flags, reads_file);
    if (argc - optind != reads_file)
        return reads_file ? command_wrong_call("give one dump to read")
                          : command_wrong_call("unexpected argument '%s'", argv[optind]);
    if (reads_file && (o->keep || o->dump_only))
        return command_wrong_call("only scua can keep a dump");
    if (!parse_number(threshold ? threshold : "0.01", &o->threshold) ||
        !(o->threshold >= 0 && o->threshold <= 1))
        return command_wrong_call("--thresh must be a number from 0 to 1, not '%s'", threshold);

    given->input = reads_file ? g_strdup(argv[optind]) : NULL;
    given->anonymise = anonymous;
    o->access = output_access_for((const char *[]){given->input, NULL});
    add_defaults(o, selection);
    if (!selection_accept(selection))
        return EXIT_WRONG_CALL;
    return selection->unit == UNIT_BILLING
               ? command_wrong_call(
                     "the units are Nodeh or Coreh; 'workviz report' has billing-hours")
               : -1;
}
