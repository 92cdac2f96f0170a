// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/part.h"

#include <xxhash.h>
#include <zstd.h>

#include "schema/board.h"

#define MAGIC "WVPART"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    HEADER_BYTES = MAGIC_BYTES + 2,
    BODY_MOST_BYTES = 32 * 1024 * 1024,
    PIECE_MOST_CALLS = 1024,
    COMPRESSION_LEVEL = 3,
};

static void piece_init(struct piece *piece)
{
    piece->executable = "";
    piece->ranks = g_array_new(false, true, sizeof(struct part_rank));
    piece->calls = g_array_new(false, true, sizeof(struct part_call));
    piece->places = g_array_new(false, true, sizeof(struct part_place));
    piece->moments = g_byte_array_new();
}

static void piece_clear(void *data)
{
    struct piece *piece = data;
    g_array_unref(piece->ranks);
    g_array_unref(piece->calls);
    g_array_unref(piece->places);
    g_byte_array_unref(piece->moments);
}

struct part *part_new(void)
{
    struct part *part = g_new(struct part, 1);
    *part = (struct part){
        .cluster = "",
        .node = "",
        .energy.source = "",
        .pieces = g_array_new(false, true, sizeof(struct piece)),
        .strings = g_string_chunk_new(1024),
    };
    g_array_set_clear_func(part->pieces, piece_clear);
    return part;
}

void part_free(struct part *part)
{
    g_array_unref(part->pieces);
    g_string_chunk_free(part->strings);
    g_free(part);
}

const char *part_string(struct part *part, const char *text, size_t size)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, size));
    return g_string_chunk_insert_const(part->strings, valid);
}

struct piece *part_add_piece(struct part *part)
{
    g_array_set_size(part->pieces, part->pieces->len + 1);
    struct piece *piece = &g_array_index(part->pieces, struct piece, part->pieces->len - 1);
    piece_init(piece);
    return piece;
}

static void code_rank(struct codec *codec, void *data)
{
    struct part_rank *rank = data;
    codec_u32(codec, &rank->rank, RUN_MOST_RANKS);
    codec_u32(codec, &rank->end, RANK_ENDED_WAITING);
    codec_string(codec, &rank->last_call);
    codec_ns(codec, &rank->begun_ns);
    codec_ns(codec, &rank->ready_ns);
    codec_ns(codec, &rank->ended_ns);
    codec_ns(codec, &rank->waiting_ns);
    codec_ns(codec, &rank->io_ns);
    codec_require(codec, rank->begun_ns <= rank->ready_ns && rank->ready_ns <= rank->ended_ns &&
                             rank->waiting_ns <= rank->ended_ns - rank->ready_ns);
}

static void code_call(struct codec *codec, void *data)
{
    struct part_call *call = data;
    codec_string(codec, &call->name);
    codec_u64(codec, &call->count);
    codec_ns(codec, &call->ns);
}

static void code_place(struct codec *codec, void *data)
{
    struct part_place *place = data;
    codec_u32(codec, &place->kind, PLACE_REGION);
    codec_string(codec, &place->name);
    codec_string(codec, &place->object);
    codec_u64(codec, &place->offset);
}

static bool ranks_are_ordered(const struct piece *piece)
{
    uint32_t next = 0;
    for (guint i = 0; i < piece->ranks->len; i++) {
        uint32_t rank = g_array_index(piece->ranks, struct part_rank, i).rank;
        if (rank < next)
            return false;
        next = rank + 1;
    }
    return next > 0 && next <= piece->world_size;
}

static bool moments_are_sound(const struct piece *piece)
{
    struct codec reader = codec_reader(piece->moments->data, piece->moments->len);
    struct moment moment;
    for (int count = 0; reader.input != reader.input_end; count++) {
        moment_code(&reader, &moment, piece->ranks->len, piece->places->len);
        if (!codec_require(&reader, count < MARK_COUNT))
            return false;
    }
    return true;
}

static void code_piece(struct codec *codec, void *data)
{
    struct piece *piece = data;
    if (!codec->output)
        piece_init(piece);
    codec_u64(codec, &piece->run);
    codec_u32(codec, &piece->world_size, RUN_MOST_RANKS);
    codec_string(codec, &piece->executable);
    codec_array(codec, piece->ranks, BOARD_MOST_SLOTS, code_rank);
    codec_array(codec, piece->calls, PIECE_MOST_CALLS, code_call);
    codec_array(codec, piece->places, PIECE_MOST_PLACES, code_place);
    codec_u32(codec, &piece->level, LEVEL_COARSEST);
    codec_ns(codec, &piece->first_cell);
    codec_bytes(codec, piece->moments);
    codec_require(codec, !codec->failed && piece->level >= LEVEL_FINEST &&
                             ranks_are_ordered(piece) && moments_are_sound(piece));
}

static void code_part(struct codec *codec, struct part *part)
{
    codec_string(codec, &part->cluster);
    codec_string(codec, &part->node);
    codec_u32(codec, &part->job_id, UINT32_MAX);
    codec_i32(codec, &part->step_id);
    codec_u32(codec, &part->uid, UINT32_MAX);
    codec_u32(codec, &part->gid, UINT32_MAX);
    codec_u32(codec, &part->node_index, UINT32_MAX);
    codec_u32(codec, &part->node_count, UINT32_MAX);
    codec_u32(codec, &part->task_count, UINT32_MAX);
    codec_u32(codec, &part->cpus, UINT32_MAX);
    codec_ns(codec, &part->opened_ns);
    codec_ns(codec, &part->closed_ns);
    codec_ns(codec, &part->clock_error_ns);
    codec_bool(codec, &part->cut_short);
    codec_u32(codec, &part->unrecorded_ranks, UINT32_MAX);
    codec_string(codec, &part->energy.source);
    codec_bool(codec, &part->energy.simulated);
    codec_bool(codec, &part->energy.shared);
    codec_u64(codec, &part->energy.node_microjoules);
    codec_u64(codec, &part->energy.step_microjoules);
    codec_array(codec, part->pieces, BOARD_MOST_SLOTS, code_piece);
    codec_require(codec, part->opened_ns <= part->closed_ns);
}

static XXH128_canonical_t hash_of(const void *bytes, size_t size)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes, size));
    return hash;
}

GBytes *part_encode(const struct part *part, GError **error)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    struct codec writer = {.output = body};
    struct part copy = *part;
    code_part(&writer, &copy);
    if (writer.failed) {
        error_set(error, "the part contradicts itself");
        return NULL;
    }

    size_t room =
        MIN(ZSTD_compressBound(body->len), PART_MOST_BYTES - HEADER_BYTES - PART_HASH_BYTES);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const uint8_t *)MAGIC, MAGIC_BYTES);
    g_byte_array_append(bytes, (const uint8_t[]){PART_VERSION & 0xff, PART_VERSION >> 8}, 2);
    g_byte_array_set_size(bytes, (guint)(HEADER_BYTES + room));
    size_t packed =
        ZSTD_compress(bytes->data + HEADER_BYTES, room, body->data, body->len, COMPRESSION_LEVEL);
    if (ZSTD_isError(packed) || body->len > BODY_MOST_BYTES) {
        error_set(error, "the part is over %d bytes, or %d unpacked", PART_MOST_BYTES,
                  BODY_MOST_BYTES);
        return NULL;
    }

    g_byte_array_set_size(bytes, (guint)(HEADER_BYTES + packed));
    XXH128_canonical_t hash = hash_of(bytes->data, bytes->len);
    g_byte_array_append(bytes, hash.digest, PART_HASH_BYTES);
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

static bool check_frame(const uint8_t *bytes, size_t size, GError **error)
{
    if (size < HEADER_BYTES + PART_HASH_BYTES || memcmp(bytes, MAGIC, MAGIC_BYTES) != 0)
        return FAIL(error, "not a workviz part");
    XXH128_canonical_t hash = hash_of(bytes, size - PART_HASH_BYTES);
    if (memcmp(hash.digest, bytes + size - PART_HASH_BYTES, PART_HASH_BYTES) != 0)
        return FAIL(error, "damaged part: its checksum is wrong");
    int version = bytes[MAGIC_BYTES] | bytes[MAGIC_BYTES + 1] << 8;
    if (version != PART_VERSION)
        return FAIL(error, "part of version %d; this workviz reads version %d", version,
                    PART_VERSION);
    return true;
}

struct part *part_decode(const void *bytes, size_t size, GError **error)
{
    if (!check_frame(bytes, size, error))
        return NULL;

    const uint8_t *packed = (const uint8_t *)bytes + HEADER_BYTES;
    size_t packed_size = size - HEADER_BYTES - PART_HASH_BYTES;
    unsigned long long body_size = ZSTD_getFrameContentSize(packed, packed_size);
    uint8_t *body = body_size <= BODY_MOST_BYTES ? g_malloc(body_size) : NULL;

    struct part *part = part_new();
    struct codec reader = codec_reader(body, body_size);
    reader.strings = part->strings;
    if (codec_require(&reader,
                      body && ZSTD_decompress(body, body_size, packed, packed_size) == body_size))
        code_part(&reader, part);
    bool sound = codec_require(&reader, reader.input == reader.input_end);
    g_free(body);
    if (sound)
        return part;

    part_free(part);
    error_set(error, "damaged part: its contents are inconsistent");
    return NULL;
}

char *part_place_key(const struct part_place *place)
{
    return g_strdup_printf("%u %016" G_GINT64_MODIFIER "x %zu %s%s", place->kind, place->offset,
                           strlen(place->name), place->name, place->object);
}
