// SPDX-License-Identifier: GPL-2.0-or-later
// Arrays of plain structs and their texts, as one run of bytes. It is in this build's own layout,
// and so only for what can be made again.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct packer {
    GByteArray *arrays;
    GString *texts;
    GHashTable *offsets;
};

struct packer packer_new(void);

// The number that stands for a text, which may be NULL.
uint32_t packer_text(struct packer *packer, const char *text);

void packer_array(struct packer *packer, const void *items, size_t count, size_t item_size);

// Frees the packer.
GBytes *packer_finish(struct packer *packer);

struct unpacker {
    const char *at;
    const char *end;
    const char *texts;
    size_t text_bytes;
    bool damaged; // then arrays are empty, and texts NULL
};

// The bytes must be aligned as malloc's are.
struct unpacker unpacker_new(GBytes *bytes);

// The arrays come in the order in which they were packed.
const void *unpacker_array(struct unpacker *unpacker, size_t item_size, size_t *count);

static inline const char *unpacker_text(struct unpacker *unpacker, uint32_t number)
{
    unpacker->damaged |= number > unpacker->text_bytes;
    return number == 0 || unpacker->damaged ? NULL : unpacker->texts + number - 1;
}
