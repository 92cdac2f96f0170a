// SPDX-License-Identifier: GPL-2.0-or-later
// Reads or writes values as bytes, so that one description of a record serves both ways.
// After the first fault every call does nothing; look at `failed` once, at the end.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define CODEC_MOST_NS ((INT64_C(1) << 62) - 1)

struct codec {
    GByteArray *output; // NULL when reading
    const uint8_t *input;
    const uint8_t *input_end;
    GStringChunk *strings; // owns the strings that are read
    unsigned version;      // of the record
    bool failed;
};

static inline struct codec codec_reader(const uint8_t *bytes, size_t size)
{
    return (struct codec){.input = bytes, .input_end = bytes ? bytes + size : NULL};
}

// Fails the codec unless a condition holds, and says whether it is still sound.
static inline bool codec_require(struct codec *codec, bool condition)
{
    codec->failed |= !condition;
    return !codec->failed;
}

// Integers are LEB128. When reading, a value past the limits is a fault.
void codec_u64(struct codec *codec, uint64_t *value);
void codec_u32(struct codec *codec, uint32_t *value, uint32_t most);
void codec_i32(struct codec *codec, int32_t *value);
void codec_bool(struct codec *codec, bool *value);

// A time or a duration: from 0 to 2^62, so that two can be added.
void codec_ns(struct codec *codec, int64_t *value);

// UTF-8 text.
void codec_string(struct codec *codec, const char **text);

void codec_bytes(struct codec *codec, GByteArray *bytes);

// A count of at most `most`, then each element.
void codec_array(struct codec *codec, GArray *array, uint32_t most,
                 void (*element)(struct codec *, void *));

struct section {
    uint32_t tag; // from 1; never reused
    void (*code)(struct codec *, void *record);
};

// The rest of a record: each section as its tag, its length and its bytes, in order of tag. A
// reader skips those that it does not know, and leaves the record alone for those that are absent.
void codec_sections(struct codec *codec, const struct section *sections, size_t count,
                    void *record);
