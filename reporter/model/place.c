// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/place.h"

#include <inttypes.h>

char *place_name(const char *label, const struct site *site)
{
    GString *name = g_string_new(label);
    if (!site->object)
        return g_string_free(name, false);
    bool has_line = site->function && site->file;
    g_autofree char *file = g_path_get_basename(has_line ? site->file : site->object);
    uint64_t offset = site->offset >= 0 && site->offset < 0x1p63 ? (uint64_t)site->offset : 0;
    g_string_append(name, label ? " " : "");
    if (has_line)
        g_string_append_printf(name, "in %s (%s:%.0f)", site->function, file, site->line);
    else if (site->function)
        g_string_append_printf(name, "in %s (%s+0x%" PRIx64 ")", site->function, file, offset);
    else
        g_string_append_printf(name, "at %s+0x%" PRIx64, file, offset);
    return g_string_free(name, false);
}

void place_set_name(struct summary *summary, struct blamed_place *place)
{
    g_autofree char *name = place_name(place->label, &place->site);
    place->name = summary_text(summary, name);
}

struct blamed_place place_describe(struct summary *summary, const struct part_place *place)
{
    static const char *const words[] = {
        [PLACE_BEFORE_CALL] = "before ", [PLACE_AFTER_CALL] = "after ", [PLACE_REGION] = ""};
    struct blamed_place described = {
        .label = summary_printf(summary, "%s%s", words[place->kind], place->name), .site = NO_SITE};
    if (place->object[0]) {
        described.site.object = summary_text(summary, place->object);
        described.site.offset = (double)place->offset;
        described.site.build_id =
            summary_text(summary, place->build_id[0] ? place->build_id : NULL);
    }
    if (place->object[0] && place_has_function(place)) {
        described.site.function = summary_text(summary, place->function);
        described.site.file = summary_text(summary, place->line > 0 ? place->file : NULL);
        described.site.line = place->line > 0 ? (double)place->line : NAN;
    }
    place_set_name(summary, &described);
    return described;
}

void hot_function_set_name(struct summary *summary, struct blamed_place *hot)
{
    g_autofree char *site = place_name(NULL, &hot->site);
    hot->name = hot->site.function ? hot->site.function : summary_printf(summary, "code %s", site);
}

char *culprit_name(const struct summary *summary, const struct culprit *culprit)
{
    g_autofree char *rank = rank_name(culprit->rank, culprit->node);
    if (!(culprit->thread >= 0))
        return g_steal_pointer(&rank);
    if (summary->mpi_calls > 0)
        return g_strdup_printf("thread %.0f of %s", culprit->thread, rank);
    return g_strdup_printf("thread %.0f%s%s", culprit->thread, summary->nodes > 1 ? " on " : "",
                           summary->nodes > 1 && culprit->node ? culprit->node : "");
}

char *rank_name(double rank, const char *node)
{
    return node && node[0] ? g_strdup_printf("rank %.0f on %s", rank, node)
                           : g_strdup_printf("rank %.0f", rank);
}
