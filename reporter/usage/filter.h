// SPDX-License-Identifier: GPL-2.0-or-later
// Whose usage is wanted.
#pragma once

#include "schema/base/error.h"

#include "reporter/model/viewer.h"

// Each list is NULL to accept all.
typedef struct filter {
    char **accounts;
    char **users;
    char **partitions;
    char **qos;
    char **omitted_states;
    struct viewer *viewer; // no list widens what they may see
    GHashTable *parents;   // the account above each, where the source knows it
    GHashTable *verdicts;  // on the accounts met so far
    GHashTable *matched;   // the words of the lists that a job taken so far has matched
} Filter;

void filter_init(struct filter *filter);
void filter_clear(struct filter *filter);

// Splits a list at commas or bars; NULL for NULL.
char **filter_list(const char *text);

// An account is wanted if it is listed, lies below one that is, or is named as its sub-budget, as
// e05-abc is of e05.
bool filter_takes_account(struct filter *filter, const char *account);

// The accounts to ask a source for, in an array that does not own them; NULL to ask for all.
GPtrArray *filter_known_accounts(struct filter *filter);

bool filter_takes(struct filter *filter, const char *user, const char *account,
                  const char *partition, const char *qos);
// Whether a word of one of the lists has matched a job that was taken.
bool filter_has_matched(const struct filter *filter, const char *word);

bool filter_takes_state(const struct filter *filter, const char *state);
