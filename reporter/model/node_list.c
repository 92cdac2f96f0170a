// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/node_list.h"

#include <glib.h>

enum { LONGEST_NAME = 255 };

struct listing {
    GString *name;
    bool (*take)(void *context, const char *node);
    void *context;
};

// Adds the nodes of the first pattern in a list, after the name so far. Returns where the pattern
// ends, or NULL.
// NOLINTNEXTLINE(misc-no-recursion): each level lengthens the name
static const char *add_pattern(struct listing *listing, const char *text)
{
    size_t plain = strcspn(text, "[,");
    size_t stem = g_string_append_len(listing->name, text, (gssize)plain)->len;
    text += plain;
    if (*text != '[')
        return listing->take(listing->context, listing->name->str) ? text : NULL;

    const char *close = strchr(text, ']');
    const char *end = NULL;
    while (close && text < close && stem <= LONGEST_NAME) {
        char *next = NULL;
        guint64 first = g_ascii_strtoull(++text, &next, 10);
        int width = (int)MIN(next - text, LONGEST_NAME);
        guint64 last = *next == '-' ? g_ascii_strtoull(next + 1, &next, 10) : first;
        for (guint64 number = first; number <= last; number++) {
            g_string_append_printf(g_string_truncate(listing->name, stem), "%0*" G_GUINT64_FORMAT,
                                   width, number);
            if (!(end = add_pattern(listing, close + 1)))
                return NULL;
        }
        text = next;
    }
    return end;
}

bool node_list_each(const char *list, bool (*take)(void *context, const char *node), void *context)
{
    g_autoptr(GString) name = g_string_new(NULL);
    while (list && *list)
        list = add_pattern(&(struct listing){g_string_truncate(name, 0), take, context},
                           list + (*list == ','));
    return list != NULL;
}
