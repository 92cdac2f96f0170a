// SPDX-License-Identifier: GPL-2.0-or-later
// A table of texts, which can be written in several forms. The first row is the heading.
#pragma once

#include <glib.h>
#include <stdio.h>

enum grid_form { GRID_PLAIN, GRID_MARKDOWN, GRID_CSV, GRID_HTML };

typedef struct grid Grid;

struct grid *grid_new(void);
void grid_free(struct grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

// Adds a cell of anyone's text, aligned left.
void grid_text(struct grid *grid, const char *text);

// Adds a cell that is aligned right and needs no escaping.
void grid_number(struct grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same, taking over an allocated text.
void grid_take_number(struct grid *grid, char *text);

// Makes the last cell a link, in HTML. It takes over the address, which may be NULL for none. Of
// neighbours with one address, the Tab key stops at the first.
void grid_link(struct grid *grid, char *address);

// Ends the heading. Later rows end when they have as many cells.
void grid_end_heading(struct grid *grid);

void grid_write(const struct grid *grid, enum grid_form form, FILE *out);
