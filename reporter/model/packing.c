// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/packing.h"

static size_t padded(size_t size)
{
    return (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
}

static void add_array(GByteArray *bytes, const void *items, uint64_t size)
{
    g_byte_array_append(bytes, (const guint8 *)&size, sizeof size);
    g_byte_array_append(bytes, items, (guint)size);
    g_byte_array_append(bytes, (const guint8 *)&(uint64_t){0}, (guint)(padded(size) - size));
}

struct packer packer_new(void)
{
    return (struct packer){g_byte_array_new(), g_string_new(NULL),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

uint32_t packer_text(struct packer *packer, const char *text)
{
    uint32_t number = text ? GPOINTER_TO_UINT(g_hash_table_lookup(packer->offsets, text)) : 0;
    if (text && number == 0) {
        number = (uint32_t)packer->texts->len + 1;
        g_hash_table_insert(packer->offsets, g_strdup(text), GUINT_TO_POINTER(number));
        g_string_append_c(g_string_append(packer->texts, text), '\0');
    }
    return number;
}

void packer_array(struct packer *packer, const void *items, size_t count, size_t item_size)
{
    add_array(packer->arrays, items, count * item_size);
}

GBytes *packer_finish(struct packer *packer)
{
    GByteArray *bytes = g_byte_array_new();
    add_array(bytes, packer->texts->str, packer->texts->len);
    g_byte_array_append(bytes, packer->arrays->data, packer->arrays->len);
    g_byte_array_unref(packer->arrays);
    g_string_free(packer->texts, true);
    g_hash_table_unref(packer->offsets);
    return g_byte_array_free_to_bytes(bytes);
}

struct unpacker unpacker_new(GBytes *bytes)
{
    const char *start = g_bytes_get_data(bytes, NULL);
    struct unpacker unpacker = {start, .end = start + g_bytes_get_size(bytes)};
    unpacker.texts = unpacker_array(&unpacker, 1, &unpacker.text_bytes);
    unpacker.damaged |= unpacker.text_bytes > 0 && unpacker.texts[unpacker.text_bytes - 1];
    return unpacker;
}

const void *unpacker_array(struct unpacker *unpacker, size_t item_size, size_t *count)
{
    size_t left = (size_t)(unpacker->end - unpacker->at);
    uint64_t size = left >= sizeof size ? *(const uint64_t *)unpacker->at : UINT64_MAX;
    unpacker->damaged |= size > left || padded(size) + sizeof size > left || size % item_size != 0;
    *count = unpacker->damaged ? 0 : size / item_size;
    if (unpacker->damaged)
        return NULL;
    const void *items = unpacker->at + sizeof size;
    unpacker->at += sizeof size + padded(size);
    return items;
}
