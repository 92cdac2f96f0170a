// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/catalog.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "reporter/model/numbering.h"
#include "schema/base/shorthand.h"

// Users choose the names, so a careless pattern must not be able to take long over one.
enum { MATCH_LIMIT = 100000 };

enum { MOST_PATTERNS = 20000 };

// What a final ~ in a pattern stands for: a version, then words for how it was built.
#define BUILD_SUFFIX                                                                      \
    "(?:[-_.]?v?\\d+(?:\\.\\d+)*[a-z]?)?"                                                 \
    "(?:[-_.](?:v?\\d+|x|e|exe|bin|opt|debug|\\w*mpi\\w*|omp|openmp|smp|serial|parallel|" \
    "gpu|cuda|hip|cpu|intel|gnu|gcc|cray|mkl|sp|dp))*"

struct pattern {
    struct answer answer;
    enum pattern_kind kind;
    pcre2_code *code;
    uint8_t first_bytes[32]; // a bit for each that a matching name can start with
};

struct catalog {
    GPtrArray *applications;
    GArray *patterns;
    uint64_t seed;
    struct numbering names; // those asked about so far
    GArray *answers;        // struct answer, for each of them
    pcre2_match_data *match;
    pcre2_match_context *limits;
    GStringChunk *strings;
};

static void free_application(void *application)
{
    g_ptr_array_unref(((struct application *)application)->motifs);
    g_array_unref(((struct application *)application)->advice);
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
        .seed = numbering_seed(),
        .names = numbering_new(),
        .answers = g_array_new(false, true, sizeof(struct answer)),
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
    numbering_clear(&catalog->names);
    g_array_unref(catalog->answers);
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
                                        .advice = g_array_new(false, false, sizeof(struct advice)),
                                        .origin = catalog_text(catalog, origin),
                                        .number = catalog->applications->len};
    g_ptr_array_add(catalog->applications, application);
    return application;
}

const GPtrArray *catalog_applications(const struct catalog *catalog)
{
    return catalog->applications;
}

void catalog_checksum(const struct catalog *catalog, GChecksum *checksum)
{
    EACH(const struct pattern, pattern, catalog->patterns) {
        const struct application *application = pattern->answer.application;
        g_autofree char *line =
            g_strdup_printf("%u %d %d %s\n%s\n", application->number, application->generic,
                            pattern->kind, application->name, pattern->answer.pattern);
        g_checksum_update(checksum, (const guchar *)line, -1);
    }
}

// Most patterns can be ruled out by a name's first letter, at a fraction of the cost of a match.
static void find_first_bytes(struct pattern *pattern)
{
    uint32_t has_one = 0;
    uint32_t one = 0;
    const uint8_t *several = NULL;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_FIRSTCODETYPE, &has_one);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_FIRSTCODEUNIT, &one);
    pcre2_pattern_info(pattern->code, PCRE2_INFO_FIRSTBITMAP, &several);
    for (unsigned byte = 0; byte < 256; byte++) {
        bool possible = has_one == 1 ? (byte | 0x20) == (one | 0x20)
                                     : !several || several[byte / 8] >> byte % 8 & 1;
        if (possible || pattern->kind == PATTERN_ANYWHERE)
            pattern->first_bytes[byte / 8] |= (uint8_t)(1 << byte % 8);
    }
}

bool catalog_add_pattern(struct catalog *catalog, const struct application *application,
                         const char *pattern, enum pattern_kind kind, GError **error)
{
    if (catalog->patterns->len == MOST_PATTERNS)
        return FAIL(error, "over the limit of %d patterns", MOST_PATTERNS);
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
    struct pattern added = {{application, catalog_text(catalog, pattern)}, kind, code, {0}};
    find_first_bytes(&added);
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
        uint8_t first = (uint8_t)subject[0];
        if (pattern->first_bytes[first / 8] >> first % 8 & 1 &&
            pcre2_match(pattern->code, (PCRE2_SPTR)subject, PCRE2_ZERO_TERMINATED, 0, 0,
                        catalog->match, catalog->limits) >= 0)
            break;
    }
    return index;
}

struct answer catalog_match(struct catalog *catalog, const char *name)
{
    uint32_t number = numbering_find(&catalog->names, hash_text(catalog->seed, name));
    if (number == catalog->answers->len) {
        guint index = next_match(catalog, name, 0);
        g_array_set_size(catalog->answers, number + 1);
        if (index < catalog->patterns->len)
            g_array_index(catalog->answers, struct answer, number) =
                g_array_index(catalog->patterns, struct pattern, index).answer;
    }
    return g_array_index(catalog->answers, struct answer, number);
}

GArray *catalog_match_all(struct catalog *catalog, const char *name)
{
    GArray *answers = g_array_new(false, false, sizeof(struct answer));
    for (guint i = 0; (i = next_match(catalog, name, i)) < catalog->patterns->len; i++)
        g_array_append_val(answers, g_array_index(catalog->patterns, struct pattern, i).answer);
    return answers;
}
