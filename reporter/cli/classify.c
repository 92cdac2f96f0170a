// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "reporter/command/command.h"
#include "reporter/read/catalog/catalog_file.h"
#include "reporter/read/text/lines.h"
#include "reporter/usage/labels.h"
#include "schema/base/text.h"

static char *explanation(struct catalog *catalog, const char *name)
{
    g_autoptr(GArray) answers = catalog_match_all(catalog, name);
    GString *text = g_string_new(answers->len ? NULL : "no pattern matches");
    for (guint i = 0; i < answers->len; i++) {
        struct answer answer = g_array_index(answers, struct answer, i);
        if (i == 0)
            g_string_append_printf(text, "matches %s (%s)", answer.pattern,
                                   answer.application->origin);
        else
            g_string_append_printf(text, "; comes before %s, %s (%s)", answer.application->name,
                                   answer.pattern, answer.application->origin);
    }
    return g_string_free(text, false);
}

static void write_field(const char *text, char after)
{
    g_autofree char *plain = text_plain(text);
    printf("%s%c", plain, after);
}

static void classify(struct catalog *catalog, const char *name, bool explain)
{
    const struct application *application = catalog_match(catalog, name).application;
    write_field(name, '\t');
    write_field(application ? application->name : LABEL_UNKNOWN, explain ? '\t' : '\n');
    if (explain) {
        g_autofree char *why = explanation(catalog, name);
        write_field(why, '\n');
    }
}

static bool classify_input(struct catalog *catalog, bool explain, GError **error)
{
    g_autoptr(Lines) lines = lines_open("-", error);
    for (char *line; lines && (line = lines_next(lines, &(size_t){0}, error));) {
        g_strchug(line)[strcspn(line, "\t")] = '\0';
        if (g_strchomp(line)[0])
            classify(catalog, line, explain);
    }
    return !*error && lines_check_text(lines, error);
}

int command_classify(int argc, char **argv)
{
    g_autofree char *config_path = NULL;
    g_autofree char *overlay = NULL;
    g_autofree char *codes = NULL;
    gboolean explain = false;
    const GOptionEntry options[] = {
        FLAG_OPTION("explain", 0, &explain,
                    "Add the pattern that matched, and those it came before"),
        TEXT_OPTION("catalog", 0, &overlay, "FILE",
                    "A YAML catalog to try before the built-in one"),
        TEXT_OPTION("codes", 0, &codes, "DIR",
                    "SCUA's .code files, in place of the built-in catalog"),
        CONFIG_OPTION(&config_path),
        {0},
    };
    if (!command_parse(
            (struct syntax){
                "[NAME...]",
                "Print each name, a tab and its application. With no names, read one from "
                "each line of standard input.",
                .options = options},
            &argc, argv))
        return EXIT_WRONG_CALL;

    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load_optional(config_path, &error);
    g_autoptr(Catalog) catalog =
        config ? catalog_load(overlay || codes ? overlay : config->report.catalog, codes,
                              (struct code_style){0}, &error)
               : NULL;
    if (!catalog || (argc == 1 && !classify_input(catalog, explain, &error)))
        return command_failed(error);
    for (int i = 1; i < argc; i++)
        classify(catalog, argv[i], explain);
    return EXIT_SUCCESS;
}
