// SPDX-License-Identifier: GPL-2.0-or-later
// What the pages have in common: their addresses, the bar above them, and their forms. Every link
// is relative, so that they work under any path.
#pragma once

#include <glib.h>

// The options of a page, from its --NAME=VALUE arguments: a copy, as command_parse changes argv.
struct view {
    const char *name;
    char **arguments;
};

// NULL if it is not given, and "1" for a flag.
const char *view_value(struct view view, const char *name);

// The address of a view with those of this one's options that are in `kept`, a list with spaces
// between, or all for NULL. Pairs of a name and a value, which may be NULL, then replace or add to
// them, up to a NULL name. The caller frees it.
char *view_address(struct view view, const char *to, const char *kept, ...);

// Each of these appends HTML.

void view_link(GString *html, char *address, const char *text); // takes over the address

// Links to the other pages, and to this one as CSV and JSON if it has an address.
void view_bar(GString *html, const char *address);

void view_open_form(GString *html, struct view view, const char *hidden); // a list, as `kept` is
void view_field(GString *html, struct view view, const char *name, const char *label,
                const char *example);

// `choices` has pairs of a value and its text, up to a NULL.
void view_menu(GString *html, struct view view, const char *name, const char *label,
               const char *const *choices);
void view_close_form(GString *html);
