// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/base/keyed.h"

#include <string.h>

struct keyed keyed_open(GArray *items)
{
    return (struct keyed){items, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void keyed_close(struct keyed *list)
{
    g_hash_table_unref(list->numbers);
}

static void *item_at(GArray *items, guint index)
{
    return items->data + (size_t)index * g_array_get_element_size(items);
}

guint keyed_index(struct keyed *list, const char *key)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(list->numbers, key));
    if (number == 0) {
        number = g_array_set_size(list->items, list->items->len + 1)->len;
        memset(item_at(list->items, number - 1), 0, g_array_get_element_size(list->items));
        g_hash_table_insert(list->numbers, g_strdup(key), GUINT_TO_POINTER(number));
    }
    return number - 1;
}

void *keyed_item(struct keyed *list, const char *key)
{
    return item_at(list->items, keyed_index(list, key));
}
