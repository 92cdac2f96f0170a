// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/place.h"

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
