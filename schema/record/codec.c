// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/codec.h"

void codec_u64(struct codec *codec, uint64_t *value)
{
    if (codec->output) {
        uint8_t bytes[10];
        guint count = 0;
        uint64_t rest = *value;
        for (; rest >= 0x80; rest >>= 7)
            bytes[count++] = (uint8_t)(rest | 0x80);
        bytes[count++] = (uint8_t)rest;
        g_byte_array_append(codec->output, bytes, count);
        return;
    }

    *value = 0;
    for (unsigned shift = 0; codec_require(codec, codec->input != codec->input_end && shift < 64);
         shift += 7) {
        uint8_t byte = *codec->input++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return;
    }
}

static uint64_t bounded(struct codec *codec, uint64_t value, uint64_t most)
{
    codec_u64(codec, &value);
    return codec->output || codec_require(codec, value <= most) ? value : 0;
}

void codec_u32(struct codec *codec, uint32_t *value, uint32_t most)
{
    *value = (uint32_t)bounded(codec, *value, most);
}

void codec_i32(struct codec *codec, int32_t *value)
{
    *value = (int32_t)bounded(codec, (uint32_t)*value, UINT32_MAX);
}

void codec_bool(struct codec *codec, bool *value)
{
    *value = bounded(codec, *value, 1);
}

void codec_ns(struct codec *codec, int64_t *value)
{
    *value = (int64_t)bounded(codec, (uint64_t)*value, CODEC_MOST_NS);
}

// Writes `*size` bytes, or reads some and returns where they are.
static const uint8_t *span(struct codec *codec, const uint8_t *bytes, guint *size)
{
    codec_u32(codec, size, UINT32_MAX);
    if (codec->output) {
        g_byte_array_append(codec->output, bytes, *size);
        return NULL;
    }
    if (!codec_require(codec, *size <= codec->input_end - codec->input))
        return NULL;
    codec->input += *size;
    return codec->input - *size;
}

void codec_string(struct codec *codec, const char **text)
{
    guint size = codec->output ? (guint)strlen(*text) : 0;
    const char *read = (const char *)span(codec, (const uint8_t *)*text, &size);
    if (read && codec_require(codec, g_utf8_validate_len(read, size, NULL)))
        *text = g_string_chunk_insert_len(codec->strings, read, size);
}

void codec_bytes(struct codec *codec, GByteArray *bytes)
{
    guint size = bytes->len;
    const uint8_t *read = span(codec, bytes->data, &size);
    if (read)
        g_byte_array_append(bytes, read, size);
}

void codec_array(struct codec *codec, GArray *array, uint32_t most,
                 void (*element)(struct codec *, void *))
{
    uint32_t count = array->len;
    codec_u32(codec, &count, most);
    for (guint i = 0; i < count && !codec->failed; i++) {
        if (!codec->output)
            g_array_set_size(array, i + 1);
        element(codec, array->data + (size_t)i * g_array_get_element_size(array));
    }
}

static void write_section(struct codec *codec, struct section section, void *record)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct codec writer = {.output = bytes, .version = codec->version};
    section.code(&writer, record);
    codec_require(codec, !writer.failed);
    codec_u32(codec, &section.tag, UINT32_MAX);
    codec_bytes(codec, bytes);
}

static void read_section(struct codec *codec, const struct section *section, const uint8_t *bytes,
                         guint size, void *record)
{
    struct codec reader = *codec;
    reader.input = bytes;
    reader.input_end = bytes + size;
    section->code(&reader, record);
    codec_require(codec, !reader.failed && reader.input == reader.input_end);
}

void codec_sections(struct codec *codec, const struct section *sections, size_t count, void *record)
{
    if (codec->output) {
        for (size_t i = 0; i < count; i++)
            write_section(codec, sections[i], record);
        return;
    }

    for (uint32_t tag = 0; !codec->failed && codec->input != codec->input_end;) {
        uint32_t last_tag = tag;
        guint size = 0;
        codec_u32(codec, &tag, UINT32_MAX);
        const uint8_t *bytes = span(codec, NULL, &size);
        for (size_t i = 0; i < count && codec_require(codec, tag > last_tag); i++)
            if (sections[i].tag == tag)
                read_section(codec, &sections[i], bytes, size, record);
    }
}
