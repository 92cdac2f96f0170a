// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/yaml_file.h"

#include "schema/file.h"

enum { MOST_BYTES = 1024 * 1024, MOST_DEPTH = 16 };

struct yaml_file {
    char *path;
    yaml_document_t document;
};

static size_t problem_line(const yaml_parser_t *parser, const char *text)
{
    if (parser->error != YAML_READER_ERROR)
        return parser->problem_mark.line + 1;
    size_t line = 1;
    for (size_t i = 0; i < parser->problem_offset; i++)
        line += text[i] == '\n';
    return line;
}

// Loading takes time quadratic in the nesting, and would ignore a second document.
static bool check_shape(const char *path, const char *text, size_t size, GError **error)
{
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);

    const char *problem = NULL;
    size_t line = 0;
    int depth = 0;
    int documents = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; !problem && type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            problem = parser.problem ? parser.problem : "not YAML";
            line = problem_line(&parser, text);
            break;
        }
        type = event.type;
        line = event.start_mark.line + 1;
        yaml_event_delete(&event);
        depth += (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT) -
                 (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
        if (depth > MOST_DEPTH)
            problem = "nested too deeply";
        if (type == YAML_DOCUMENT_START_EVENT && ++documents > 1)
            problem = "a second document starts here; the file must hold one";
    }
    yaml_parser_delete(&parser);
    return !problem || FAIL(error, "%s:%zu: %s", path, line, problem);
}

struct yaml_file *yaml_file_load(const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *text = file_read(path, MOST_BYTES, &size, error);
    return text ? yaml_file_parse(path, text, size, error) : NULL;
}

struct yaml_file *yaml_file_parse(const char *path, const char *text, size_t size, GError **error)
{
    if (!check_shape(path, text, size, error))
        return NULL;

    struct yaml_file *file = g_new0(struct yaml_file, 1);
    yaml_parser_t parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    if (yaml_parser_load(&parser, &file->document)) {
        file->path = g_strdup(path);
    } else {
        error_set(error, "%s:%zu: %s", path, problem_line(&parser, text), parser.problem);
        g_free(file);
        file = NULL;
    }
    yaml_parser_delete(&parser);
    return file;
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
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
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
