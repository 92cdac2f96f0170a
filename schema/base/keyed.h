// SPDX-License-Identifier: GPL-2.0-or-later
// A list that is being added up, whose items are found by a text.
#pragma once

#include <glib.h>

struct keyed {
    GArray *items;
    GHashTable *numbers; // 1 + each item's index, by its key
};

// The array stays the caller's.
struct keyed keyed_open(GArray *items);
void keyed_close(struct keyed *list);

// The item with this key, which is appended, zeroed, if it is new. It stays where it is until
// another is appended.
void *keyed_item(struct keyed *list, const char *key);

// The same, as an index.
guint keyed_index(struct keyed *list, const char *key);
