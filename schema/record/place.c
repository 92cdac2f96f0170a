// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/place.h"

#include "schema/abi/spots.h"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

void place_code_name(struct codec *codec, void *data)
{
    struct part_place *place = data;
    struct part_place named = *place;
    named.function = or_empty(place->function);
    named.file = or_empty(place->file);
    codec_string(codec, &named.function);
    codec_string(codec, &named.file);
    codec_u32(codec, &named.line, INT32_MAX);
    if (!codec->output && !codec->failed)
        *place = named;
}

bool place_is_better_named(const struct part_place *place, const struct part_place *other)
{
    int order = (place->line > 0) - (other->line > 0);
    order = order ? order : strcmp(or_empty(place->function), or_empty(other->function));
    return order ? order > 0 : place->offset < other->offset;
}

struct part_place place_copy(const struct part_place *place, GStringChunk *strings)
{
    struct part_place copy = *place;
    const char **texts[] = {&copy.name, &copy.object, &copy.build_id, &copy.function, &copy.file};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_string_chunk_insert_const(strings, or_empty(*texts[i]));
    return copy;
}

char *part_spot_key(const struct part_spot *spot)
{
    return g_strdup_printf("%x %" G_GINT64_MODIFIER "x %s %s", spot->function,
                           (spot->place.offset - 1) >> SPOT_BYTES_LOG2, spot->place.build_id,
                           spot->place.object);
}

void place_code(struct codec *codec, void *data)
{
    struct part_place *place = data;
    codec_u32(codec, &place->kind, PLACE_REGION);
    codec_string(codec, &place->name);
    codec_string(codec, &place->object);
    codec_u64(codec, &place->offset);
    if (codec->version >= 2)
        codec_string(codec, &place->build_id);
    else
        place->build_id = "";
}

char *part_place_key(const struct part_place *place)
{
    return g_strdup_printf("%u %016" G_GINT64_MODIFIER "x %zu %zu %s%s%s", place->kind,
                           place->offset, strlen(place->name), strlen(place->object), place->name,
                           place->object, place->build_id);
}

uint32_t place_index(struct keyed *places, const struct part_place *place)
{
    g_autofree char *key = part_place_key(place);
    guint index = keyed_index(places, key);
    g_array_index(places->items, struct part_place, index) = *place;
    return index;
}
