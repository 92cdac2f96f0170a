// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/base/yaml_file.h"

#include "schema/base/file.h"

// Loading takes time quadratic in the nesting, and in the anchors and directives.
enum { MOST_BYTES = 1024 * 1024, MOST_DEPTH = 16, MOST_ANCHORS = 256 };

struct yaml_file {
    char *path;
    yaml_document_t document;
};

// libyaml's words do not name what people most often get wrong.
static bool explain(const yaml_parser_t *parser, const char *path, const char *text, GError **error)
{
    size_t line = parser->problem_mark.line + 1;
    const char *problem = parser->problem ? parser->problem : "not YAML";
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += text[i] == '\n';
        return FAIL(error, "%s:%zu: %s; these bytes are not text, so save the file as UTF-8", path,
                    line, problem);
    }
    int next = parser->error == YAML_SCANNER_ERROR ? *parser->buffer.pointer : 0;
    if (next == '\t')
        problem = "found a tab; YAML is indented with spaces";
    else if (next == '`')
        problem = "a backquote; remove markdown's fence, or put the value in quotes";
    return FAIL(error, "%s:%zu: %s", path, line, problem);
}

// What a word processor or a web page puts in, and YAML takes for part of a name.
static const char *problem_with_word(const char *word)
{
    if (g_str_has_prefix(word, "\u00a0") || g_str_has_prefix(word, "-\u00a0") ||
        g_str_has_suffix(word, "\u00a0") || strstr(word, ":\u00a0") || strstr(word, " \u00a0"))
        return "a no-break space; YAML needs plain spaces";
    if (g_str_has_prefix(word, "\u201c") || g_str_has_prefix(word, "\u2018"))
        return "a curly quote; YAML needs straight ones";
    return NULL;
}

struct shape {
    int depth;
    int anchors;
};

static const char *problem_with_token(const yaml_token_t *token, struct shape *shape)
{
    switch (token->type) {
    case YAML_BLOCK_MAPPING_START_TOKEN:
    case YAML_BLOCK_SEQUENCE_START_TOKEN:
    case YAML_FLOW_MAPPING_START_TOKEN:
    case YAML_FLOW_SEQUENCE_START_TOKEN:
        return ++shape->depth > MOST_DEPTH ? "nested too deeply" : NULL;
    case YAML_BLOCK_END_TOKEN:
    case YAML_FLOW_MAPPING_END_TOKEN:
    case YAML_FLOW_SEQUENCE_END_TOKEN:
        shape->depth = MAX(shape->depth - 1, 0);
        return NULL;
    case YAML_ANCHOR_TOKEN:
    case YAML_TAG_DIRECTIVE_TOKEN:
        return ++shape->anchors > MOST_ANCHORS ? "over the limit of 256 anchors and tags" : NULL;
    case YAML_SCALAR_TOKEN:
        return token->data.scalar.style == YAML_PLAIN_SCALAR_STYLE
                   ? problem_with_word((const char *)token->data.scalar.value)
                   : NULL;
    default:
        return NULL;
    }
}

static bool check_token(const yaml_token_t *token, struct shape *shape, const char *path,
                        GError **error)
{
    const char *problem = problem_with_token(token, shape);
    return !problem || FAIL(error, "%s:%zu: %s", path, token->start_mark.line + 1, problem);
}

static bool check_tokens(yaml_parser_t *parser, const char *path, const char *text, GError **error)
{
    struct shape shape = {0};
    for (yaml_token_t token; yaml_parser_scan(parser, &token);) {
        bool sound = check_token(&token, &shape, path, error);
        bool last = token.type == YAML_STREAM_END_TOKEN;
        yaml_token_delete(&token);
        if (!sound || last)
            return sound;
    }
    // The cause may be in a word that libyaml held back, as it might have been a key.
    for (const yaml_token_t *token = parser->tokens.head; token < parser->tokens.tail; token++)
        if (!check_token(token, &shape, path, error))
            return false;
    return explain(parser, path, text, error);
}

static bool check_end(yaml_parser_t *parser, const char *path, const char *text, GError **error)
{
    yaml_document_t next;
    if (!yaml_parser_load(parser, &next))
        return explain(parser, path, text, error);
    bool ended = !yaml_document_get_root_node(&next);
    size_t line = next.start_mark.line + 1;
    yaml_document_delete(&next);
    return ended ||
           FAIL(error, "%s:%zu: a second document starts here; the file must hold one", path, line);
}

struct yaml_file *yaml_file_load(const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *text = file_read(path, MOST_BYTES, &size, error);
    return text ? yaml_file_parse(path, text, size, error) : NULL;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)

static yaml_parser_t *start_parser(yaml_parser_t *parser, const char *text, size_t size)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, size);
    return parser;
}

struct yaml_file *yaml_file_parse(const char *path, const char *text, size_t size, GError **error)
{
    g_auto(yaml_parser_t) scanner = {0};
    g_auto(yaml_parser_t) loader = {0};
    if (!check_tokens(start_parser(&scanner, text, size), path, text, error))
        return NULL;

    g_autoptr(YamlFile) file = g_new0(struct yaml_file, 1);
    file->path = g_strdup(path);
    bool loaded = yaml_parser_load(start_parser(&loader, text, size), &file->document)
                      ? check_end(&loader, path, text, error)
                      : explain(&loader, path, text, error);
    return loaded ? g_steal_pointer(&file) : NULL;
}

void yaml_file_free(struct yaml_file *file)
{
    yaml_document_delete(&file->document);
    g_free(file->path);
    g_free(file);
}

const yaml_node_t *yaml_file_root(struct yaml_file *file)
{
    return yaml_document_get_root_node(&file->document);
}

bool yaml_file_fail(const struct yaml_file *file, const yaml_node_t *node, GError **error,
                    const char *format, ...)
{
    g_autofree char *message = FORMATTED(format);
    return FAIL(error, "%s:%zu: %s", file->path, node->start_mark.line + 1, message);
}

static bool is_nothing(const yaml_node_t *node)
{
    return !node || (node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0);
}

const char *yaml_file_text(const struct yaml_file *file, const yaml_node_t *node, const char *what,
                           GError **error)
{
    if (node->type == YAML_SCALAR_NODE && !is_nothing(node))
        return (const char *)node->data.scalar.value;
    yaml_file_fail(file, node, error, "%s needs a single value", what);
    return NULL;
}

bool yaml_file_entries(struct yaml_file *file, const yaml_node_t *node, const char *what,
                       yaml_visit visit, void *context, GError **error)
{
    if (is_nothing(node))
        return true;
    if (node->type != YAML_MAPPING_NODE)
        return yaml_file_fail(file, node, error, "%s must hold 'key: value' lines", what);

    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key_node = yaml_document_get_node(&file->document, pair->key);
        const char *key = yaml_file_text(file, key_node, "a key", error);
        if (!key)
            return false;
        if (!g_hash_table_add(seen, (char *)key))
            return yaml_file_fail(file, key_node, error, "'%s' is given twice", key);
        if (!visit(context, key, key_node, yaml_document_get_node(&file->document, pair->value),
                   error))
            return false;
    }
    return true;
}

GPtrArray *yaml_file_list(struct yaml_file *file, const yaml_node_t *node, const char *what,
                          GError **error)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    if (node->type != YAML_SEQUENCE_NODE) {
        g_ptr_array_add(items, (yaml_node_t *)node);
    } else {
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            g_ptr_array_add(items, yaml_document_get_node(&file->document, *item));
    }
    for (guint i = 0; i < items->len; i++)
        if (!yaml_file_text(file, items->pdata[i], what, error))
            return NULL;
    return g_steal_pointer(&items);
}

bool yaml_flag(const char *text, bool *flag)
{
    g_autofree char *word = g_ascii_strdown(text, -1);
    *flag = g_strv_contains((const char *[]){"true", "yes", "on", NULL}, word);
    return *flag || g_strv_contains((const char *[]){"false", "no", "off", NULL}, word);
}
