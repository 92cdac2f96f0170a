// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/copy/json_steps.h"

#include "reporter/model/summary_json.h"
#include "reporter/read/text/lines.h"

enum { MOST_BYTES = 64 * 1024 * 1024 };

static bool read_text(const char *path, GString *text, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);
    if (!lines)
        return false;
    g_autoptr(GError) fault = NULL;
    size_t length = 0;
    for (const char *line; text->len <= MOST_BYTES && (line = lines_next(lines, &length, &fault));)
        g_string_append_c(g_string_append(text, line), '\n');
    if (fault)
        return FAIL_WITH(error, &fault);
    return text->len <= MOST_BYTES ||
           FAIL_AS(error, ERROR_TOO_LARGE, "%s: over the limit of %d bytes", path, MOST_BYTES);
}

// Anything else in a number's place would be read as 0.
static bool has_numbers(const struct field *fields, json_object *record)
{
    for (const struct field *field = fields; field->name; field++) {
        json_object *value = json_object_object_get(record, field->name);
        if (field->kind == FIELD_NUMBER && value && !json_object_is_type(value, json_type_int) &&
            !json_object_is_type(value, json_type_double))
            return false;
    }
    return json_object_is_type(record, json_type_object);
}

static bool is_sound(json_object *step, const struct summary *summary)
{
    for (const struct field *field = summary_fields; field->name; field++) {
        json_object *list = json_object_object_get(step, field->name);
        if (field->kind != FIELD_LIST || !json_object_is_type(list, json_type_array))
            continue;
        for (size_t i = 0; i < json_object_array_length(list); i++)
            if (!has_numbers(field->item_fields, json_object_array_get_idx(list, i)))
                return false;
    }
    const char *status = json_object_get_string(json_object_object_get(step, "status"));
    return has_numbers(summary_fields, step) &&
           g_strcmp0(status, status_name(summary->status)) == 0;
}

bool json_steps_read(const char *path, struct step_choice choice, GPtrArray *summaries,
                     GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_text(path, text, error))
        return false;
    g_autoptr(json_object) root = json_tokener_parse(text->str);
    json_object *steps = json_object_object_get(root, "steps");
    bool sound = json_object_is_type(steps, json_type_array);
    for (size_t i = 0; sound && i < json_object_array_length(steps); i++) {
        json_object *step = json_object_array_get_idx(steps, i);
        g_autoptr(Summary) summary = summary_from_json(json_object_to_json_string(step));
        sound = summary && is_sound(step, summary);
        if (sound && step_choice_names(choice, summary->job_id, summary->step_id))
            g_ptr_array_add(summaries, g_steal_pointer(&summary));
    }
    return sound || FAIL_AS(error, ERROR_BAD_INPUT,
                            "%s: not what workviz job or show prints with --format json", path);
}
