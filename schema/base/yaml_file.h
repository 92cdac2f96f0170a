// SPDX-License-Identifier: GPL-2.0-or-later
// A YAML file whose every complaint names the file and the line.
#pragma once

#include <yaml.h>

#include "schema/base/error.h"

typedef struct yaml_file YamlFile;

struct yaml_file *yaml_file_load(const char *path, GError **error);

// The same for text at hand; `path` is only for messages.
struct yaml_file *yaml_file_parse(const char *path, const char *text, size_t size, GError **error);

void yaml_file_free(struct yaml_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(YamlFile, yaml_file_free)

// NULL for a file with nothing but comments.
const yaml_node_t *yaml_file_root(struct yaml_file *file);

// Sets an error at a node's line, and returns false.
bool yaml_file_fail(const struct yaml_file *file, const yaml_node_t *node, GError **error,
                    const char *format, ...) G_GNUC_PRINTF(4, 5);

// A scalar's text, which must not be empty. `what` names the node in the error.
const char *yaml_file_text(const struct yaml_file *file, const yaml_node_t *node, const char *what,
                           GError **error);

typedef bool (*yaml_visit)(void *context, const char *key, const yaml_node_t *key_node,
                           const yaml_node_t *value, GError **error);

// Visits a mapping's entries until one fails. A key given twice is an error; nothing at all is an
// empty mapping.
bool yaml_file_entries(struct yaml_file *file, const yaml_node_t *node, const char *what,
                       yaml_visit visit, void *context, GError **error);

// The scalars of a sequence, or a lone scalar, as nodes. The caller frees the array.
GPtrArray *yaml_file_list(struct yaml_file *file, const yaml_node_t *node, const char *what,
                          GError **error);

// False if the text is none of YAML's words for true and false.
bool yaml_flag(const char *text, bool *flag);
