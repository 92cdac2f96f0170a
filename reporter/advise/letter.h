// SPDX-License-Identifier: GPL-2.0-or-later
// Words one person's habits as a letter, from the site's template or the built-in one.
#pragma once

#include "reporter/advise/habits.h"

typedef struct letter {
    char *subject; // on one line, and with no user's text
    char *body;
} Letter;

// For a template, these have its {names} still in them.
bool letter_read_template(struct letter *template, const struct config *config, GError **error);

struct letter letter_write(const struct letter *template, const struct person *person,
                           const struct selection *selection);

void letter_clear(struct letter *letter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Letter, letter_clear)
