// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/symbols/late_names.h"

#include "reporter/model/finding.h"
#include "reporter/model/place.h"

static bool name_site(struct symbols *symbols, struct summary *summary, struct site *site,
                      enum naming naming)
{
    struct debug_answer answer;
    if (!symbols || site->function || !site->object ||
        !(site->offset >= 1 && site->offset < 0x1p63))
        return false;
    struct part_place place = {.object = site->object,
                               .offset = (uint64_t)site->offset,
                               .build_id = site->build_id ? site->build_id : ""};
    if (!symbols_ask(symbols, &place, summary->start_time, naming, &answer))
        return false;
    site->function = summary_text(summary, answer.function);
    site->file = summary_text(summary, answer.file[0] ? answer.file : NULL);
    site->line = site->file ? (double)answer.line : NAN;
    return true;
}

void symbols_name_place(struct symbols *symbols, struct summary *summary,
                        struct blamed_place *place)
{
    if (name_site(symbols, summary, &place->site, NAMING_INNERMOST))
        place_set_name(summary, place);
}

void symbols_name_summary(struct symbols *symbols, struct summary *summary)
{
    EACH(struct blamed_place, place, summary->places)
        symbols_name_place(symbols, summary, place);
    EACH(struct blamed_place, hot, summary->hot_functions)
        if (name_site(symbols, summary, &hot->site, NAMING_OUTERMOST))
            hot_function_set_name(summary, hot);
    EACH(struct finding, finding, summary->findings)
        name_site(symbols, summary, &finding->site, NAMING_INNERMOST);
}
