// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/grid.h"

#include <stdbool.h>

#include "schema/base/shorthand.h"
#include "schema/base/text.h"

struct box {
    char *text;
    bool number;
    char *address;
};

struct grid {
    GArray *boxes;
    guint columns;
};

static void clear_box(void *box)
{
    g_free(((struct box *)box)->text);
    g_free(((struct box *)box)->address);
}

struct grid *grid_new(void)
{
    struct grid *grid = g_new0(struct grid, 1);
    grid->boxes = g_array_new(false, false, sizeof(struct box));
    g_array_set_clear_func(grid->boxes, clear_box);
    return grid;
}

void grid_free(struct grid *grid)
{
    g_array_unref(grid->boxes);
    g_free(grid);
}

void grid_text(struct grid *grid, const char *text)
{
    struct box box = {g_strdup(text ? text : ""), .number = false};
    g_array_append_val(grid->boxes, box);
}

void grid_take_number(struct grid *grid, char *text) // NOLINT(readability-non-const-parameter)
{
    struct box box = {text, .number = true};
    g_array_append_val(grid->boxes, box);
}

void grid_number(struct grid *grid, const char *format, ...)
{
    grid_take_number(grid, FORMATTED(format));
}

void grid_link(struct grid *grid, char *address) // NOLINT(readability-non-const-parameter)
{
    g_array_index(grid->boxes, struct box, grid->boxes->len - 1).address = address;
}

void grid_end_heading(struct grid *grid)
{
    grid->columns = grid->boxes->len;
}

static const struct box *box_at(const struct grid *grid, guint index)
{
    return &g_array_index(grid->boxes, struct box, index);
}

static void write_csv(const struct grid *grid, char **texts, FILE *out)
{
    for (guint i = 0; i < grid->boxes->len; i++)
        fprintf(out, "%s%c", texts[i], (i + 1) % grid->columns ? ',' : '\n');
}

static void write_html(const struct grid *grid, char **texts, FILE *out)
{
    fputs("<table>\n<thead>", out);
    for (guint i = 0; i < grid->boxes->len; i++) {
        const char *tag = i < grid->columns ? "th" : "td";
        fprintf(out, "%s<%s%s>%s</%s>%s", i % grid->columns ? "" : "<tr>", tag,
                box_at(grid, i)->number ? " class=\"number\"" : "", texts[i], tag,
                (i + 1) % grid->columns ? "" : "</tr>\n");
        if (i + 1 == grid->columns)
            fputs("</thead><tbody>\n", out);
    }
    fputs("</tbody></table>\n", out);
}

static void write_rule(const struct grid *grid, const size_t *widths, FILE *out)
{
    for (guint i = 0; i < grid->columns; i++) {
        g_autofree char *dashes = g_strnfill(widths[i] + 1, '-');
        fprintf(out, box_at(grid, i)->number ? "|%s:" : "|:%s", dashes);
    }
    fputs("|\n", out);
}

static void write_padded(const struct grid *grid, char **texts, bool markdown, FILE *out)
{
    size_t *widths = g_new0(size_t, grid->columns);
    for (guint i = 0; i < grid->boxes->len; i++)
        widths[i % grid->columns] = MAX(widths[i % grid->columns], text_width(texts[i]));

    for (guint i = 0; i < grid->boxes->len; i++) {
        guint column = i % grid->columns;
        bool last = column + 1 == grid->columns;
        int padding = (int)(widths[column] - text_width(texts[i]));
        fputs(markdown ? "| " : "  ", out);
        if (box_at(grid, column)->number)
            fprintf(out, "%*s%s", padding, "", texts[i]);
        else
            fprintf(out, "%s%*s", texts[i], last && !markdown ? 0 : padding, "");
        if (markdown)
            fputs(last ? " |" : " ", out);
        if (last)
            fputc('\n', out);
        if (markdown && i + 1 == grid->columns)
            write_rule(grid, widths, out);
    }
    g_free(widths);
}

void grid_write(const struct grid *grid, enum grid_form form, FILE *out)
{
    static char *(*const escapes[])(const char *) = {text_plain, text_markdown, text_csv,
                                                     text_html};
    g_assert(grid->columns > 0);
    g_autoptr(GPtrArray) escaped = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < grid->boxes->len; i++) {
        const struct box *box = box_at(grid, i);
        if (form == GRID_HTML && box->address)
            g_ptr_array_add(escaped, text_link(box->text, box->address,
                                               g_strcmp0(box->address, box[-1].address) != 0));
        else
            g_ptr_array_add(escaped, box->number ? g_strdup(box->text) : escapes[form](box->text));
    }
    char **texts = (char **)escaped->pdata;

    if (form == GRID_CSV)
        write_csv(grid, texts, out);
    else if (form == GRID_HTML)
        write_html(grid, texts, out);
    else
        write_padded(grid, texts, form == GRID_MARKDOWN, out);
}
