// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/catalog/spellings.h"

#include <stdbool.h>

GHashTable *spellings_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static char *with_plain_blanks(const char *label)
{
    GString *plain = g_string_new(NULL);
    bool after_blank = true;
    for (const char *at = label; *at; at = g_utf8_next_char(at)) {
        bool blank = g_unichar_isspace(g_utf8_get_char(at));
        if (!blank || !after_blank)
            g_string_append_unichar(plain, blank ? ' ' : g_utf8_get_char(at));
        after_blank = blank;
    }
    return g_strchomp(g_string_free(plain, false));
}

const char *spelling_of(GHashTable *spellings, const char *label)
{
    g_autofree char *valid = g_utf8_make_valid(label, -1);
    g_autofree char *plain = with_plain_blanks(valid);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    g_autofree char *key = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
    if (g_str_has_suffix(key, "."))
        key[strlen(key) - 1] = '\0';
    if (!g_hash_table_contains(spellings, key))
        g_hash_table_insert(spellings, g_strdup(key), g_steal_pointer(&plain));
    return g_hash_table_lookup(spellings, key);
}
