// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/catalog/code_files.h"

#include "reporter/read/text/lines.h"

enum key { KEY_NAME, KEY_PATTERN, KEY_LANGUAGE, KEY_MOTIFS, KEY_COUNT };

static const char *const key_names[] = {"name", "regexp", "primary language", "code type"};

typedef struct definition {
    char *values[KEY_COUNT];
    size_t pattern_line;
} Definition;

static void definition_clear(struct definition *definition)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        g_free(definition->values[key]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Definition, definition_clear)

static bool read_line(struct definition *definition, const struct lines *lines, char *line,
                      GError **error)
{
    char *separator = line + strcspn(line, ":=");
    if (!line[0] || strchr("#;[", line[0]))
        return true;
    if (!*separator)
        return FAIL(error, "%s:%zu: expected 'key: value'", lines_path(lines), lines_number(lines));

    *separator = '\0';
    for (enum key key = 0; key < KEY_COUNT; key++) {
        if (g_ascii_strcasecmp(g_strchomp(line), key_names[key]) != 0)
            continue;
        if (definition->values[key])
            return FAIL(error, "%s:%zu: '%s' is given twice", lines_path(lines),
                        lines_number(lines), key_names[key]);
        definition->values[key] = g_strdup(g_strchug(separator + 1));
        if (key == KEY_PATTERN)
            definition->pattern_line = lines_number(lines);
    }
    return true;
}

// Commas separate motifs where there are any. Otherwise blanks do, but Monte Carlo is one motif.
static void add_motifs(struct catalog *catalog, GPtrArray *motifs, const char *text,
                       struct code_style style)
{
    const char *separator = style.motif_for_each_word ? "\\s+"
                            : strchr(text, ',')       ? "\\s*,\\s*"
                                                      : "(?<!\\bMonte)\\s+";
    g_auto(GStrv) words = g_regex_split_simple(separator, text, 0, 0);
    for (char **word = words; *word; word++)
        if (**word && !g_ptr_array_find_with_equal_func(motifs, *word, g_str_equal, NULL))
            g_ptr_array_add(motifs, (char *)catalog_text(catalog, *word));
}

static bool read_definition(struct catalog *catalog, const char *path, struct code_style style,
                            GError **error)
{
    g_auto(Definition) definition = {0};
    g_autoptr(GError) fault = NULL;
    g_autoptr(Lines) lines = lines_open(path, &fault);
    for (char *line; !fault && (line = lines_next(lines, &(size_t){0}, &fault));)
        read_line(&definition, lines, g_strstrip(line), &fault);
    if (lines && !lines_check_text(lines, error))
        return false;
    if (fault)
        return FAIL_WITH(error, &fault);
    char **values = definition.values;
    for (enum key key = KEY_NAME; key <= KEY_PATTERN; key++)
        if (!values[key] || !values[key][0])
            return FAIL(error, "%s:%zu: the file ends without a '%s'", path,
                        MAX(lines_number(lines), 1), key_names[key]);

    g_autofree char *origin = g_strdup_printf("%s:%zu", path, definition.pattern_line);
    struct application *application = catalog_add(catalog, values[KEY_NAME], origin);
    if (values[KEY_LANGUAGE] && values[KEY_LANGUAGE][0])
        application->language = catalog_text(catalog, values[KEY_LANGUAGE]);
    if (values[KEY_MOTIFS])
        add_motifs(catalog, application->motifs, values[KEY_MOTIFS], style);
    return catalog_add_pattern(catalog, application, values[KEY_PATTERN], PATTERN_ANYWHERE,
                               &fault) ||
           FAIL(error, "%s: %s", origin, fault->message);
}

bool code_files_read(struct catalog *catalog, const char *folder, struct code_style style,
                     GError **error)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, error);
    if (!files)
        return false;
    g_autoptr(GList) names = NULL;
    for (const char *name; (name = g_dir_read_name(files));)
        if (g_str_has_suffix(name, ".code") && name[0] != '.')
            names = g_list_prepend(names, (char *)catalog_text(catalog, name));
    if (!names)
        return FAIL(error, "%s: no .code files here", folder);

    names = g_list_sort(names, (GCompareFunc)strcmp);
    if (style.last_file_wins)
        names = g_list_reverse(names);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path = g_build_filename(folder, name->data, NULL);
        if (!read_definition(catalog, path, style, error))
            return false;
    }
    return true;
}
