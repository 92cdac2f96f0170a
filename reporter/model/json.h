// SPDX-License-Identifier: GPL-2.0-or-later
// JSON values for figures that may be unknown and texts that may be anything.
#pragma once

#include <glib.h>
#include <json.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

// null for NaN and the infinities.
json_object *json_number(double value);

// null for NULL. Bytes that are not UTF-8 become U+FFFD, and every control is written as an
// escape, which reads back as itself.
json_object *json_text(const char *text);

// Each takes the value, and returns it for the caller to fill.
static inline json_object *json_put(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
    return value;
}

static inline json_object *json_append(json_object *list, json_object *value)
{
    json_object_array_add(list, value);
    return value;
}

void json_print(FILE *out, json_object *value);
