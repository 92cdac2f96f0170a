// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/place.h"

#include <math.h>

char *place_address(const struct site *site)
{
    g_autofree char *file = g_path_get_basename(site->object);
    uint64_t offset = site->offset >= 0 && site->offset < 0x1p63 ? (uint64_t)site->offset : 0;
    return g_strdup_printf("at %s+0x%" G_GINT64_MODIFIER "x", file, offset);
}

struct blamed_place place_describe(struct summary *summary, const struct part_place *place)
{
    static const char *const words[] = {
        [PLACE_BEFORE_CALL] = "before ", [PLACE_AFTER_CALL] = "after ", [PLACE_REGION] = ""};
    struct blamed_place described = {.site.offset = NAN, .line = NAN};
    g_autofree char *address = NULL;
    if (place->object[0]) {
        described.site =
            (struct site){summary_text(summary, place->object), (double)place->offset,
                          place->build_id[0] ? summary_text(summary, place->build_id) : NULL};
        address = place_address(&described.site);
    }
    described.name = summary_printf(summary, "%s%s%s%s", words[place->kind], place->name,
                                    address ? " " : "", address ? address : "");
    return described;
}
