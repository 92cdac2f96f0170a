// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/filter.h"

// Deleted and recreated accounts can make a loop of the tree.
enum { MOST_ANCESTORS = 64 };

void filter_init(struct filter *filter)
{
    *filter = (struct filter){
        .parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .matched = g_hash_table_new(NULL, NULL),
    };
}

void filter_clear(struct filter *filter)
{
    char **lists[] = {filter->accounts, filter->users, filter->partitions, filter->qos,
                      filter->omitted_states};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    g_clear_pointer(&filter->viewer, viewer_free);
    g_clear_pointer(&filter->parents, g_hash_table_unref);
    g_clear_pointer(&filter->matched, g_hash_table_unref);
    g_clear_pointer(&filter->verdicts, g_hash_table_unref);
}

char **filter_list(const char *text)
{
    return text ? g_strsplit_set(text, ",|", 0) : NULL;
}

static bool is_listed(char *const *list, const char *text)
{
    for (; text && *list; list++)
        if (g_ascii_strcasecmp(*list, text) == 0)
            return true;
    return false;
}

static bool is_within(const char *account, const char *wanted)
{
    size_t length = strlen(wanted);
    return g_ascii_strncasecmp(account, wanted, length) == 0 &&
           (!account[length] || account[length] == '-');
}

static bool descends_from(const struct filter *filter, const char *account, const char *wanted)
{
    for (int i = 0; account && i < MOST_ANCESTORS;
         i++, account = g_hash_table_lookup(filter->parents, account))
        if (is_within(account, wanted))
            return true;
    return false;
}

static bool descends_from_wanted(const struct filter *filter, const char *account)
{
    for (char **wanted = filter->accounts; *wanted; wanted++)
        if (descends_from(filter, account, *wanted))
            return true;
    return false;
}

bool filter_takes_account(struct filter *filter, const char *account)
{
    void *verdict = NULL;
    if (!filter->accounts || !account)
        return !filter->accounts;
    if (!g_hash_table_lookup_extended(filter->verdicts, account, NULL, &verdict)) {
        verdict = GINT_TO_POINTER(descends_from_wanted(filter, account));
        g_hash_table_insert(filter->verdicts, g_strdup(account), verdict);
    }
    return verdict != NULL;
}

GPtrArray *filter_known_accounts(struct filter *filter)
{
    if (!filter->accounts)
        return NULL;
    // Where Slurm does not enforce associations, jobs name accounts that it does not know, and the
    // sub-budgets of those cannot be listed.
    for (char **wanted = filter->accounts; *wanted; wanted++)
        if (!g_hash_table_contains(filter->parents, *wanted))
            return NULL;

    GPtrArray *accounts = g_ptr_array_new();
    g_autoptr(GList) known = g_hash_table_get_keys(filter->parents);
    for (const GList *account = known; account; account = account->next)
        if (filter_takes_account(filter, account->data))
            g_ptr_array_add(accounts, account->data);
    return accounts;
}

bool filter_has_matched(const struct filter *filter, const char *word)
{
    return g_hash_table_contains(filter->matched, word);
}

static void note_matches(struct filter *filter, char **list, const char *text)
{
    for (char **word = list; word && *word; word++)
        if (!filter_has_matched(filter, *word) &&
            (list == filter->accounts ? descends_from(filter, text, *word)
                                      : g_ascii_strcasecmp(text, *word) == 0))
            g_hash_table_add(filter->matched, *word);
}

bool filter_takes(struct filter *filter, const char *user, const char *account,
                  const char *partition, const char *qos)
{
    if (!viewer_sees(filter->viewer, user, account))
        return false;
    if (!filter->accounts && !filter->users && !filter->partitions && !filter->qos)
        return true;
    if ((filter->users && !(user && g_strv_contains((const char *const *)filter->users, user))) ||
        (filter->partitions && !is_listed(filter->partitions, partition)) ||
        (filter->qos && !is_listed(filter->qos, qos)) || !filter_takes_account(filter, account))
        return false;
    note_matches(filter, filter->accounts, account);
    note_matches(filter, filter->users, user);
    note_matches(filter, filter->partitions, partition);
    note_matches(filter, filter->qos, qos);
    return true;
}

bool filter_takes_state(const struct filter *filter, const char *state)
{
    return !filter->omitted_states || !is_listed(filter->omitted_states, state);
}
