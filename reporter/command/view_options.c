// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/view_options.h"

#include "reporter/command/selection_options.h"
#include "reporter/model/finding_kinds.h"

enum { RECENT_DAYS = 7 };

void list_options_clear(struct list_options *options)
{
    g_free(options->finding);
    g_free(options->sort);
}

bool list_options_accept(const struct list_options *options, struct selection *selection,
                         struct job_list *list)
{
    if (options->limit < 1 || options->limit > MOST_LISTED)
        return !command_wrong_call("--limit must be from 1 to %d", MOST_LISTED);
    if (options->finding && !finding_kind_exists(options->finding))
        return !command_wrong_call("'%s' is no kind of finding; doc/ledger.md lists them",
                                   options->finding);
    int order = command_choice("--sort", options->sort, (const char *[]){"start", "waste", NULL});
    list->limit = (guint)options->limit;
    list->by_waste = order == 1;
    selection->config_optional = selection->lists_steps = true;
    selection_default_to_recent(selection, RECENT_DAYS, !options->everyone);
    return order >= 0 && selection_accept(selection);
}

static bool parse_grouping(const char *text, struct grouping *grouping)
{
    const char *names[DIMENSION_COUNT + 1] = {0};
    for (enum dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
        names[dimension] = dimensions[dimension].name;

    g_auto(GStrv) words = g_strsplit_set(text, ":+", 0);
    if (g_strv_length(words) > G_N_ELEMENTS(grouping->by)) {
        command_wrong_call("--by joins at most two groupings, and '%s' has %u; give two tables, as "
                           "in %s:%s,%s:%s, or narrow one with -u, -A, --application or --month",
                           text, g_strv_length(words), words[0], words[1], words[0], words[2]);
        return false;
    }
    for (grouping->count = 0; grouping->count == 0 || words[grouping->count]; grouping->count++) {
        int choice = command_choice("--by", words[0] ? words[grouping->count] : "", names);
        if (choice < 0)
            return false;
        grouping->by[grouping->count] = (enum dimension)choice;
    }
    return true;
}

static bool parse_groupings(const char *text, GArray *groupings)
{
    g_auto(GStrv) words = g_strsplit(text && text[0] ? text : "application", ",", 0);
    for (char **word = words; *word; word++) {
        struct grouping grouping = {0};
        if (!parse_grouping(*word, &grouping))
            return false;
        g_array_append_val(groupings, grouping);
    }
    return true;
}

bool report_options_accept(const char *by, int level, struct selection *selection,
                           struct report *report)
{
    if (level < 1 && level != INT_MIN)
        return !command_wrong_call("--level counts from 1");
    selection->level = (unsigned)MAX(level, 0);
    return selection_accept(selection) && parse_groupings(by, report->groupings);
}
