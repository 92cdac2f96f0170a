// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/command/selection_options.h"

#include "reporter/command/command.h"
#include "reporter/command/progress.h"
#include "reporter/command/served.h"

GOptionGroup *selection_options(struct selection *selection, bool of_usage)
{
#define X(member, option, letter, argument, help) \
    TEXT_OPTION(option, letter, &selection->given.member, argument, help),
    const GOptionEntry common[] = {
        SELECTION_OPTIONS(X) FLAG_OPTION("anonymise", 0, &selection->given.anonymise,
                                         "Show users as user0, user1 and so on"),
        {0},
    };
    const GOptionEntry usage[] = {USAGE_OPTIONS(X){0}};
#undef X
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);
    g_option_group_add_entries(group, common);
    if (of_usage)
        g_option_group_add_entries(group, usage);
    return group;
}

void selection_default_to_recent(struct selection *selection, int days, bool own)
{
    if (selection->given.input)
        return;
    if (own && !selection->given.users && !selection->given.accounts)
        selection->given.users = g_strdup(served_viewer() ? served_viewer() : g_get_user_name());
    if (!selection->given.start && !selection->given.end && !selection->given.month)
        selection->given.start =
            g_strdup(time_text(time(NULL) - (int64_t)days * DAY_SECONDS, "%F").text);
}

bool selection_accept(struct selection *selection)
{
    g_autoptr(GError) error = NULL;
    if (!selection_check(selection, &error)) {
        command_wrong_call("%s", error->message);
        return false;
    }
    int source = command_choice("--source", selection->given.source,
                                (const char *[]){"auto", "slurmdb", "sql", NULL});
    selection->source = (enum source)source;
    selection->viewer = served_viewer();
    selection->observer = (struct observer){.warn = command_warn, .progress = progress_show};
    return source >= 0;
}

void selection_say_notes(const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++)
        command_say("%s", (const char *)notes->pdata[i]);
}
