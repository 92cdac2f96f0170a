// SPDX-License-Identifier: GPL-2.0-or-later
// Headings, text and tables, written alike as markdown or as one HTML page that loads nothing.
#pragma once

#include "reporter/render/chart.h"
#include "reporter/render/grid.h"
#include "reporter/render/links.h"

struct document {
    FILE *out;
    bool is_html;
    const struct links *links; // NULL unless it is one of the server's pages
};

// Each takes over its text, which may be anyone's.
void document_start(struct document document, char *title);
void document_heading(struct document document, int level, char *text);
void document_paragraph(struct document document, char *text);
void document_note(struct document document, char *text);
void document_code(struct document document, char *text); // no line may start with a backtick

void document_list(struct document document, const GPtrArray *texts);
// An item of a list, which the first opens and a NULL text closes. It takes over both texts, and is
// a link if it has an address.
void document_item(struct document document, char *text, char *address, bool is_first);

void document_grid(struct document document, const struct grid *grid);

// These write nothing in markdown.
void document_chart(struct document document, const struct chart *chart);
void document_markup(struct document document, const char *html);

void document_end(struct document document);

// The CSS of what the server adds to a page.
const char *site_style(void);

// For a page's policy, which lets no other script run. The caller frees it.
char *script_hash(const char *script);

// "Usage of account e05 in March 2025", for the caller to free. `scope` may be NULL.
char *title_of_period(const char *subject, const char *scope, struct period period);
