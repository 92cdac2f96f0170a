// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/catalog/catalog_file.h"

#include "reporter/model/finding_kinds.h"
#include "reporter/read/catalog/spellings.h"
#include "schema/base/embed.h"
#include "schema/base/yaml_file.h"

EMBED_TEXT(built_in_catalog, "etc/catalog.yaml");

enum { MOST_MOTIFS = 64 };

struct reading {
    struct catalog *catalog;
    struct yaml_file *file;
    const char *path;
    struct application *application;
    bool has_pattern;
};

static bool read_list(struct reading *reading, const char *key, const yaml_node_t *value,
                      GError **error)
{
    g_autoptr(GPtrArray) items = yaml_file_list(reading->file, value, key, error);
    for (guint i = 0; items && i < items->len; i++) {
        const char *text = yaml_file_text(reading->file, items->pdata[i], key, NULL);
        GPtrArray *motifs = reading->application->motifs;
        g_autoptr(GError) fault = NULL;
        if (strcmp(key, "match") == 0) {
            reading->has_pattern = true;
            if (!catalog_add_pattern(reading->catalog, reading->application, text, PATTERN_WHOLE,
                                     &fault))
                return yaml_file_fail(reading->file, items->pdata[i], error, "%s", fault->message);
        } else if (motifs->len == MOST_MOTIFS) {
            return yaml_file_fail(reading->file, value, error, "over the limit of %d motifs",
                                  MOST_MOTIFS);
        } else {
            g_ptr_array_add(motifs, (char *)catalog_text(reading->catalog, text));
        }
    }
    return items != NULL;
}

static bool read_advice(void *context, const char *kinds, const yaml_node_t *key_node,
                        const yaml_node_t *value, GError **error)
{
    struct reading *reading = context;
    const char *text = yaml_file_text(reading->file, value, "advice", error);
    g_autofree char *lower = g_ascii_strdown(kinds, -1);
    g_auto(GStrv) words = g_strsplit_set(lower, ", ", 0);
    for (char **word = words; text && *word; word++) {
        if (!**word)
            continue;
        if (!finding_kind_exists(*word))
            return yaml_file_fail(reading->file, key_node, error, "'%s' is no kind of finding",
                                  *word);
        g_array_append_val(reading->application->advice,
                           ((struct advice){catalog_text(reading->catalog, *word),
                                            catalog_text(reading->catalog, text)}));
    }
    return text != NULL;
}

static bool read_property(void *context, const char *written, const yaml_node_t *key_node,
                          const yaml_node_t *value, GError **error)
{
    struct reading *reading = context;
    g_autofree char *key = g_ascii_strdown(written, -1);
    if (strcmp(key, "match") == 0 || strcmp(key, "motifs") == 0)
        return read_list(reading, key, value, error);
    if (strcmp(key, "advice") == 0)
        return yaml_file_entries(reading->file, value, key, read_advice, reading, error);
    if (strcmp(key, "language") != 0 && strcmp(key, "generic") != 0)
        return yaml_file_fail(
            reading->file, key_node, error,
            "unknown key '%s'; there are match, motifs, language, generic and advice", written);

    const char *text = yaml_file_text(reading->file, value, key, error);
    if (text && strcmp(key, "generic") == 0)
        return yaml_flag(text, &reading->application->generic) ||
               yaml_file_fail(reading->file, value, error, "generic must be true or false");
    if (text)
        reading->application->language = catalog_text(reading->catalog, text);
    return text != NULL;
}

static bool read_application(void *context, const char *name, const yaml_node_t *key_node,
                             const yaml_node_t *value, GError **error)
{
    struct reading *reading = context;
    g_autofree char *origin =
        g_strdup_printf("%s:%zu", reading->path, key_node->start_mark.line + 1);
    reading->application = catalog_add(reading->catalog, name, origin);
    reading->has_pattern = false;
    return yaml_file_entries(reading->file, value, name, read_property, reading, error) &&
           (reading->has_pattern ||
            yaml_file_fail(reading->file, key_node, error, "%s has no 'match'", name));
}

static bool read_catalog(struct catalog *catalog, struct yaml_file *file, const char *path,
                         GError **error)
{
    return file && yaml_file_entries(file, yaml_file_root(file), "a catalog", read_application,
                                     &(struct reading){catalog, file, .path = path}, error);
}

static bool read_file(struct catalog *catalog, const char *path, GError **error)
{
    g_autoptr(YamlFile) file = yaml_file_load(path, error);
    return read_catalog(catalog, file, path, error);
}

static bool read_built_in(struct catalog *catalog, GError **error)
{
    static const char path[] = "built-in catalog";
    g_autoptr(YamlFile) file =
        yaml_file_parse(path, built_in_catalog, strlen(built_in_catalog), error);
    return read_catalog(catalog, file, path, error);
}

static const char *respell(struct catalog *catalog, GHashTable *spellings, const char *label)
{
    return label ? catalog_text(catalog, spelling_of(spellings, label)) : NULL;
}

static void respell_motifs(struct catalog *catalog, GHashTable *spellings, GPtrArray *motifs)
{
    g_autoptr(GPtrArray) written = g_ptr_array_copy(motifs, NULL, NULL);
    g_ptr_array_set_size(motifs, 0);
    for (guint i = 0; i < written->len; i++) {
        const char *motif = respell(catalog, spellings, written->pdata[i]);
        if (!g_ptr_array_find_with_equal_func(motifs, motif, g_str_equal, NULL))
            g_ptr_array_add(motifs, (char *)motif);
    }
}

// The site's applications, which come first, take the spellings of the others.
static void respell_labels(struct catalog *catalog, guint site_count)
{
    const GPtrArray *applications = catalog_applications(catalog);
    g_autoptr(GHashTable) names = spellings_new();
    g_autoptr(GHashTable) languages = spellings_new();
    g_autoptr(GHashTable) motifs = spellings_new();
    for (guint i = 0; i < applications->len; i++) {
        struct application *application = applications->pdata[(site_count + i) % applications->len];
        application->name = respell(catalog, names, application->name);
        application->language = respell(catalog, languages, application->language);
        respell_motifs(catalog, motifs, application->motifs);
    }
}

struct catalog *catalog_load(const char *overlay, const char *codes, struct code_style style,
                             GError **error)
{
    g_autoptr(Catalog) catalog = catalog_new();
    if (overlay && !read_file(catalog, overlay, error))
        return NULL;
    guint site_count = catalog_applications(catalog)->len;
    if (!(codes ? code_files_read(catalog, codes, style, error) : read_built_in(catalog, error)))
        return NULL;
    if (!style.keeps_spelling || !codes)
        respell_labels(catalog, site_count);
    return g_steal_pointer(&catalog);
}
