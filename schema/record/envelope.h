// SPDX-License-Identifier: GPL-2.0-or-later
// The frame around a stored record: its kind, its version, a compressed body and a checksum.
#pragma once

#include "schema/base/error.h"
#include "schema/record/codec.h"

enum { ENVELOPE_HASH_BYTES = 16 };

struct envelope {
    const char *noun; // for messages
    const char *magic;
    unsigned version; // the one written; all from 1 up to it are read
    size_t most_bytes;
    size_t most_body_bytes;
    void (*code)(struct codec *codec, void *record);
};

// The last ENVELOPE_HASH_BYTES are a hash of the rest.
GBytes *envelope_seal(const struct envelope *envelope, void *record, GError **error);

// Fills a new record, whose strings go to `strings`. Refuses bytes that are damaged, inconsistent
// or of a newer version.
bool envelope_open(const struct envelope *envelope, const void *bytes, size_t size, void *record,
                   GStringChunk *strings, GError **error);
