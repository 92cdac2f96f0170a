// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/envelope.h"

#include <xxhash.h>
#include <zstd.h>

enum { VERSION_BYTES = 2, COMPRESSION_LEVEL = 3 };

static XXH128_canonical_t hash_of(const void *bytes, size_t size)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes, size));
    return hash;
}

GBytes *envelope_seal(const struct envelope *envelope, void *record, GError **error)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    struct codec writer = {.output = body, .version = envelope->version};
    envelope->code(&writer, record);
    if (writer.failed) {
        error_set(error, "the %s contradicts itself", envelope->noun);
        return NULL;
    }

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const uint8_t version[VERSION_BYTES] = {(uint8_t)writer.version,
                                            (uint8_t)(writer.version >> 8)};
    g_byte_array_append(bytes, (const uint8_t *)envelope->magic, (guint)strlen(envelope->magic));
    size_t header = g_byte_array_append(bytes, version, VERSION_BYTES)->len;
    size_t room =
        MIN(ZSTD_compressBound(body->len), envelope->most_bytes - header - ENVELOPE_HASH_BYTES);
    g_byte_array_set_size(bytes, (guint)(header + room));
    size_t packed =
        ZSTD_compress(bytes->data + header, room, body->data, body->len, COMPRESSION_LEVEL);
    if (ZSTD_isError(packed) || body->len > envelope->most_body_bytes) {
        error_set_as(error, ERROR_TOO_LARGE, "the %s is over %zu bytes, or %zu unpacked",
                     envelope->noun, envelope->most_bytes, envelope->most_body_bytes);
        return NULL;
    }

    g_byte_array_set_size(bytes, (guint)(header + packed));
    XXH128_canonical_t hash = hash_of(bytes->data, bytes->len);
    g_byte_array_append(bytes, hash.digest, ENVELOPE_HASH_BYTES);
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

bool envelope_open(const struct envelope *envelope, const void *bytes, size_t size, void *record,
                   GStringChunk *strings, GError **error)
{
    size_t header = strlen(envelope->magic) + VERSION_BYTES;
    if (size < header + ENVELOPE_HASH_BYTES ||
        memcmp(bytes, envelope->magic, header - VERSION_BYTES) != 0)
        return FAIL_AS(error, ERROR_DAMAGED, "not a workviz %s", envelope->noun);

    const uint8_t *packed = (const uint8_t *)bytes + header;
    size_t packed_size = size - header - ENVELOPE_HASH_BYTES;
    XXH128_canonical_t hash = hash_of(bytes, header + packed_size);
    if (memcmp(hash.digest, packed + packed_size, ENVELOPE_HASH_BYTES) != 0)
        return FAIL_AS(error, ERROR_DAMAGED, "damaged %s: its checksum is wrong", envelope->noun);
    unsigned version = packed[-2] | (unsigned)packed[-1] << 8;
    if (version == 0 || version > envelope->version)
        return FAIL_AS(error, ERROR_UNSUPPORTED,
                       "%s of version %u; this workviz reads up to version %u", envelope->noun,
                       version, envelope->version);

    unsigned long long body_size = ZSTD_getFrameContentSize(packed, packed_size);
    uint8_t *body = body_size <= envelope->most_body_bytes ? g_malloc(body_size) : NULL;
    struct codec reader = codec_reader(body, body_size);
    reader.strings = strings;
    reader.version = version;
    if (codec_require(&reader,
                      body && ZSTD_decompress(body, body_size, packed, packed_size) == body_size))
        envelope->code(&reader, record);
    bool sound = codec_require(&reader, reader.input == reader.input_end);
    g_free(body);
    return sound || FAIL_AS(error, ERROR_DAMAGED, "damaged %s: its contents are inconsistent",
                            envelope->noun);
}
