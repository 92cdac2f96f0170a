// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/summary_json.h"

#include <math.h>

#include "reporter/model/finding.h"
#include "reporter/model/old_summary.h"

// The recursion is one level deep: the items of a list hold no lists.
// NOLINTBEGIN(misc-no-recursion)

static json_object *write_record(const struct field *fields, const void *record);

static json_object *write_field(const struct field *field, const void *member)
{
    switch (field->kind) {
    case FIELD_NUMBER:
        return json_number(*(const double *)member);
    case FIELD_TEXT:
        return json_text(*(const char *const *)member);
    case FIELD_FLAG:
        return json_object_new_boolean(*(const bool *)member);
    case FIELD_STATUS:
        return json_text(status_name(*(const enum status *)member));
    case FIELD_WORDS: {
        g_autofree char *text = finding_text(member);
        return json_text(text);
    }
    case FIELD_FACTS:
        return json_object_get(*(json_object *const *)member);
    case FIELD_SERIES:
    case FIELD_LIST:
        break;
    }
    const GArray *items = *(GArray *const *)member;
    json_object *list = json_object_new_array();
    for (guint i = 0; i < items->len; i++)
        json_object_array_add(
            list, field->kind == FIELD_SERIES
                      ? json_number(g_array_index(items, double, i))
                      : write_record(field->item_fields, items->data + i * field->item_size));
    return list;
}

static json_object *write_record(const struct field *fields, const void *record)
{
    json_object *object = json_object_new_object();
    for (const struct field *field = fields; field->name; field++)
        json_object_object_add(object, field->name,
                               write_field(field, (const char *)record + field->offset));
    return object;
}

static void read_record(struct summary *summary, const struct field *fields, void *record,
                        json_object *object);

static void read_field(struct summary *summary, const struct field *field, void *member,
                       json_object *value)
{
    switch (field->kind) {
    case FIELD_NUMBER:
        *(double *)member = value ? json_object_get_double(value) : NAN;
        return;
    case FIELD_TEXT:
        *(const char **)member = summary_text(summary, json_object_get_string(value));
        return;
    case FIELD_FLAG:
        *(bool *)member = json_object_get_boolean(value);
        return;
    case FIELD_STATUS:
        for (enum status status = 0; status <= STATUS_NOT_MEASURED; status++)
            if (g_strcmp0(json_object_get_string(value), status_name(status)) == 0)
                *(enum status *)member = status;
        return;
    case FIELD_WORDS:
        ((struct finding *)member)->stored_text =
            summary_text(summary, json_object_get_string(value));
        return;
    case FIELD_FACTS:
        *(json_object **)member = facts_copy(value);
        return;
    case FIELD_SERIES:
    case FIELD_LIST:
        break;
    }
    GArray *items = *(GArray **)member;
    if (json_object_is_type(value, json_type_array))
        g_array_set_size(items, (guint)json_object_array_length(value));
    for (guint i = 0; i < items->len; i++) {
        void *item = items->data + i * field->item_size;
        if (field->kind == FIELD_SERIES)
            read_field(summary, &(struct field){.kind = FIELD_NUMBER}, item,
                       json_object_array_get_idx(value, i));
        else
            read_record(summary, field->item_fields, item, json_object_array_get_idx(value, i));
    }
}

static void read_record(struct summary *summary, const struct field *fields, void *record,
                        json_object *object)
{
    for (const struct field *field = fields; field->name; field++)
        read_field(summary, field, (char *)record + field->offset,
                   json_object_object_get(object, field->name));
}

// NOLINTEND(misc-no-recursion)

json_object *summary_to_json(const struct summary *summary)
{
    return write_record(summary_fields, summary);
}

json_object *finding_to_json(const struct finding *finding)
{
    return write_record(finding_fields, finding);
}

struct summary *summary_from_json(const char *text)
{
    g_autoptr(json_object) object = json_tokener_parse(text);
    if (!json_object_is_type(object, json_type_object))
        return NULL;
    struct summary *summary = summary_new();
    read_record(summary, summary_fields, summary, object);
    old_summary_update(summary);
    return summary;
}
