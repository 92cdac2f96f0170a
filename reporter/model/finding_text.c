// SPDX-License-Identifier: GPL-2.0-or-later
// Fills in the wordings that finding_kinds.h describes. Evidence may come from anyone's file.
#include "reporter/model/finding.h"
#include "reporter/model/finding_kinds.h"
#include "reporter/model/place.h"
#include "schema/base/text.h"

struct writer {
    const struct finding *finding;
    GString *text;
    double last_number;
};

static void write_number(struct writer *writer, const char *name, double number)
{
    writer->last_number = number;
    if (g_str_has_suffix(name, "seconds"))
        g_string_append(writer->text, text_duration(number, ROUGH).text);
    else if (strstr(name, "bytes"))
        g_string_append(writer->text, text_size(number).text);
    else if (g_str_has_suffix(name, "mean"))
        g_string_append_printf(writer->text, "%.1f", number);
    else if (strcmp(name, "rank_share") == 0) // a node's, which may be far below 1%
        g_string_append_printf(writer->text, "%.2g%%", 100 * number);
    else if (g_str_has_suffix(name, "share"))
        g_string_append_printf(writer->text, "%.0f%%", 100 * number);
    else
        g_string_append_printf(writer->text, "%.0f", number);
}

// Only the finding's own site has had its function looked up.
static void write_place(struct writer *writer, json_object *place)
{
    const char *label = json_object_get_string(json_object_object_get(place, "label"));
    struct site site = {json_object_get_string(json_object_object_get(place, "object")),
                        .offset = json_object_get_double(json_object_object_get(place, "offset"))};
    const struct site *own = &writer->finding->site;
    bool same = g_strcmp0(site.object, own->object) == 0 && site.offset == own->offset;
    bool region =
        label && !g_str_has_prefix(label, "before ") && !g_str_has_prefix(label, "after ");
    g_autofree char *name = place_name(label, same ? own : &site);
    g_string_append_printf(writer->text, "%s%s", region ? "in " : "", name);
}

// The recursion is only as deep as the wordings' brackets and lists.
// NOLINTBEGIN(misc-no-recursion)

// Writes up to the end of a choice or of the wording. Like the others, false if a fact is lacking.
static bool write_wording(struct writer *writer, json_object *facts, const char **wording);

static bool write_list(struct writer *writer, const char *name, json_object *items)
{
    const struct finding_list *list = finding_lists;
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    bool known = list->name && json_object_array_length(items) > 0;
    for (size_t i = 0; known && i < json_object_array_length(items); i++) {
        const char *wording = list->item;
        g_string_append(writer->text, i ? list->between : "");
        known = write_wording(writer, json_object_array_get_idx(items, i), &wording);
    }
    return known;
}

static bool write_fact(struct writer *writer, json_object *facts, const char *name)
{
    json_object *value = json_object_object_get(facts, name + (name[0] == '?'));
    if (name[0] == '?')
        return json_object_get_double(value) > 0;
    if (json_object_is_type(value, json_type_array))
        return write_list(writer, name, value);
    if (strcmp(name, "s") == 0)
        g_string_append(writer->text, plural(writer->last_number));
    else if (json_object_is_type(value, json_type_object))
        write_place(writer, value);
    else if (json_object_is_type(value, json_type_string))
        g_string_append(writer->text, json_object_get_string(value));
    else if (value)
        write_number(writer, name, json_object_get_double(value));
    else
        g_string_append_c(writer->text, '?');
    return value || strcmp(name, "s") == 0;
}

static void write_choice(struct writer *writer, json_object *facts, const char **wording)
{
    bool chosen = false;
    do {
        size_t length = writer->text->len;
        if (write_wording(writer, facts, wording) && !chosen)
            chosen = true;
        else
            g_string_truncate(writer->text, length);
    } while (**wording && *(*wording)++ == '|');
}

static bool write_wording(struct writer *writer, json_object *facts, const char **wording)
{
    bool known = true;
    while (**wording && !strchr("|]", **wording)) {
        char next = *(*wording)++;
        if (next == '[') {
            write_choice(writer, facts, wording);
        } else if (next == '{') {
            g_autofree char *name = g_strndup(*wording, strcspn(*wording, "}"));
            *wording += strlen(name) + 1;
            known &= write_fact(writer, facts, name);
        } else {
            g_string_append_c(writer->text, next);
        }
    }
    return known;
}

// NOLINTEND(misc-no-recursion)

// An older release's text has the address of its site, which is all that can still be improved.
static char *stored_words(const struct finding *finding, bool whole)
{
    GString *text = g_string_new(finding->stored_text);
    if (finding->site.object) {
        g_autofree char *address =
            place_name(NULL, &(struct site){finding->site.object, .offset = finding->site.offset});
        g_autofree char *name = place_name(NULL, &finding->site);
        g_string_replace(text, address, name, 0);
    }
    const char *stop = whole ? NULL : strstr(text->str, ". ");
    return g_string_free(stop ? g_string_truncate(text, (size_t)(stop + 1 - text->str)) : text,
                         false);
}

static char *words(const struct finding *finding, bool whole)
{
    const struct finding_kind *row = finding_kind_named(finding->kind, finding->cause);
    g_autofree char *wording =
        row ? g_strconcat(row->first_sentence, whole ? "[ For {application}: {advice}]" : "",
                          whole ? row->rest : "", NULL)
            : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    bool known = row && write_wording(&(struct writer){finding, text, 0}, finding->evidence,
                                      &(const char *){wording});
    if (!known && finding->stored_text)
        return stored_words(finding, whole);
    return row ? g_strdup(text->str) : NULL;
}

char *finding_text(const struct finding *finding)
{
    return words(finding, true);
}

char *finding_change(const struct finding *finding)
{
    const struct finding_kind *row = finding_kind_named(finding->kind, finding->cause);
    const char *wording = row ? row->change : NULL;
    GString *text = g_string_new(NULL);
    bool known =
        wording && write_wording(&(struct writer){finding, text, 0}, finding->evidence, &wording);
    return g_string_free(text, !known);
}

char *finding_first_sentence(const struct finding *finding)
{
    return words(finding, false);
}
