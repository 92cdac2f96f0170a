// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/catalog.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

// Users choose the names, so a careless pattern must not be able to take long over one.
enum { MATCH_LIMIT = 100000 };

// What a final ~ in a pattern stands for: a version, then words for how it was built.
#define BUILD_SUFFIX                                                                      \
    "(?:[-_.]?v?\\d+(?:\\.\\d+)*[a-z]?)?"                                                 \
    "(?:[-_.](?:v?\\d+|x|e|exe|bin|opt|debug|\\w*mpi\\w*|omp|openmp|smp|serial|parallel|" \
    "gpu|cuda|hip|cpu|intel|gnu|gcc|cray|mkl|sp|dp))*"

struct pattern {
    struct verdict verdict;
    enum pattern_kind kind;
    pcre2_code *code;
};

struct catalog {
    GPtrArray *applications;
    GArray *patterns;
    GHashTable *answers; // 1 + the index of the first pattern that matches, by name
    pcre2_match_data *match;
    pcre2_match_context *limits;
    GStringChunk *strings;
};

static void free_application(void *application)
{
    g_ptr_array_unref(((struct application *)application)->motifs);
    g_free(application);
}

static void clear_pattern(void *pattern)
{
    pcre2_code_free(((struct pattern *)pattern)->code);
}

struct catalog *catalog_new(void)
{
    struct catalog *catalog = g_new(struct catalog, 1);
    *catalog = (struct catalog){
        .applications = g_ptr_array_new_with_free_func(free_application),
        .patterns = g_array_new(false, false, sizeof(struct pattern)),
        .answers = g_hash_table_new(g_str_hash, g_str_equal),
        .match = pcre2_match_data_create(1, NULL),
        .limits = pcre2_match_context_create(NULL),
        .strings = g_string_chunk_new(4096),
    };
    g_array_set_clear_func(catalog->patterns, clear_pattern);
    pcre2_set_match_limit(catalog->limits, MATCH_LIMIT);
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    g_ptr_array_unref(catalog->applications);
    g_array_unref(catalog->patterns);
    g_hash_table_unref(catalog->answers);
    pcre2_match_data_free(catalog->match);
    pcre2_match_context_free(catalog->limits);
    g_string_chunk_free(catalog->strings);
    g_free(catalog);
}

const char *catalog_text(struct catalog *catalog, const char *text)
{
    return g_string_chunk_insert(catalog->strings, text);
}

struct application *catalog_add(struct catalog *catalog, const char *name, const char *origin)
{
    struct application *application = g_new(struct application, 1);
    *application = (struct application){.name = catalog_text(catalog, name),
                                        .motifs = g_ptr_array_new(),
                                        .origin = catalog_text(catalog, origin)};
    g_ptr_array_add(catalog->applications, application);
    return application;
}

bool catalog_add_pattern(struct catalog *catalog, const struct application *application,
                         const char *pattern, enum pattern_kind kind, GError **error)
{
    int problem = 0;
    PCRE2_SIZE offset = 0;
    uint32_t options =
        kind == PATTERN_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_CASELESS : 0;
    g_autoptr(GString) expanded = g_string_new(pattern);
    if (kind == PATTERN_WHOLE && g_str_has_suffix(pattern, "~") &&
        !g_str_has_suffix(pattern, "\\~"))
        g_string_append(g_string_truncate(expanded, expanded->len - 1), BUILD_SUFFIX);
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)expanded->str, PCRE2_ZERO_TERMINATED, options,
                                     &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(problem, message, sizeof message);
        return FAIL(error, "bad pattern '%s': %s", pattern, (const char *)message);
    }
    struct pattern added = {{application, catalog_text(catalog, pattern)}, kind, code};
    g_array_append_val(catalog->patterns, added);
    return true;
}

const char *path_last_component(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path;
}

// The index of the first pattern from `index` on that matches; their count if none does.
static guint next_match(struct catalog *catalog, const char *name, guint index)
{
    const char *file = path_last_component(name);
    for (; index < catalog->patterns->len; index++) {
        const struct pattern *pattern = &g_array_index(catalog->patterns, struct pattern, index);
        const char *subject = pattern->kind == PATTERN_WHOLE ? file : name;
        if (pcre2_match(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, 0,
                        catalog->match, catalog->limits) >= 0)
            break;
    }
    return index;
}

struct verdict catalog_match(struct catalog *catalog, const char *name)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(catalog->answers, name));
    if (number == 0) {
        number = 1 + next_match(catalog, name, 0);
        g_hash_table_insert(catalog->answers, (char *)catalog_text(catalog, name),
                            GUINT_TO_POINTER(number));
    }
    if (number > catalog->patterns->len)
        return (struct verdict){0};
    return g_array_index(catalog->patterns, struct pattern, number - 1).verdict;
}

GArray *catalog_match_all(struct catalog *catalog, const char *name)
{
    GArray *verdicts = g_array_new(false, false, sizeof(struct verdict));
    for (guint i = 0; (i = next_match(catalog, name, i)) < catalog->patterns->len; i++)
        g_array_append_val(verdicts, g_array_index(catalog->patterns, struct pattern, i).verdict);
    return verdicts;
}
