// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/chart.h"

#include <cairo-svg.h>
#include <math.h>

#include "schema/base/text.h"

enum {
    WIDTH = 800,
    HEIGHT = 600,
    PNG_SCALE = 3,
    MARGIN = 20,
    TITLE_HEIGHT = 40,
    TOP = 72,
    BOTTOM = 52,
    MOST_LABEL_WIDTH = 230,
    ROW_HEIGHT = 24,
    MOST_ROW_HEIGHT = 48,
    MOST_TICKS = 9,
    INK = 0x1a1a1a,
    FAINT_INK = 0x595959,
    RULE = 0xe0e0e0,
    FILL = 0xa6cee3,
};

// Okabe and Ito's colours, which colour-blind people can tell apart.
static const unsigned palette[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                   0xe69f00, 0x56b4e9, 0x000000};

struct canvas {
    cairo_t *cairo;
    const struct chart *chart;
    double left, right, top, bottom; // of the plot
    double least, most, step;        // of the axis; as logarithms, if it is logarithmic
};

static void clear_row(void *row)
{
    g_free(((struct chart_row *)row)->points);
}

struct chart *chart_new(enum chart_kind kind)
{
    struct chart *chart = g_new(struct chart, 1);
    *chart = (struct chart){kind, .rows = g_array_new(false, true, sizeof(struct chart_row)),
                            .columns = g_ptr_array_new(), .strings = g_string_chunk_new(512)};
    g_array_set_clear_func(chart->rows, clear_row);
    return chart;
}

void chart_free(struct chart *chart)
{
    g_array_unref(chart->rows);
    g_ptr_array_unref(chart->columns);
    g_free(chart->places);
    g_string_chunk_free(chart->strings);
    g_free(chart);
}

const char *chart_text(struct chart *chart, char *text)
{
    g_autofree char *plain = text_plain(text);
    g_free(text);
    return g_string_chunk_insert(chart->strings, plain);
}

static const struct chart_row *row_at(const struct chart *chart, guint index)
{
    return &g_array_index(chart->rows, struct chart_row, index);
}

static void set_colour(cairo_t *cairo, unsigned colour)
{
    cairo_set_source_rgb(cairo, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0,
                         (colour & 255) / 255.0);
}

static double width_of(cairo_t *cairo, const char *text)
{
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, text, &extents);
    return extents.x_advance;
}

// Centred on `y`, with the part `anchor` of its width before `x`, and cut to fit `room`.
static void put_text(cairo_t *cairo, const char *text, double x, double y, double anchor,
                     double room)
{
    g_autoptr(GString) shown = g_string_new(text);
    for (glong kept = MIN(g_utf8_strlen(text, -1), 200);
         width_of(cairo, shown->str) > room && kept > 0; kept--)
        g_string_append(
            g_string_truncate(shown, (gsize)(g_utf8_offset_to_pointer(text, kept - 1) - text)),
            "…");
    cairo_font_extents_t font;
    cairo_font_extents(cairo, &font);
    cairo_move_to(cairo, x - anchor * width_of(cairo, shown->str),
                  y + (font.ascent - font.descent) / 2);
    cairo_show_text(cairo, shown->str);
    cairo_new_path(cairo);
}

static void put_line(cairo_t *cairo, double x0, double y0, double x1, double y1)
{
    cairo_move_to(cairo, x0, y0);
    cairo_line_to(cairo, x1, y1);
    cairo_stroke(cairo);
}

// Twice the second highest of the boxes' tops, so that one outlier cannot squash the rest.
static double reach_of_boxes(const struct chart *chart)
{
    double tops[2] = {0};
    for (guint i = 0; i < chart->rows->len; i++) {
        double top = row_at(chart, i)->spread.by_weight[2];
        tops[1] = fmax(tops[1], top > tops[0] ? tops[0] : top);
        tops[0] = fmax(tops[0], top);
    }
    return tops[1] > 0 ? 2 * tops[1] : INFINITY;
}

static void choose_axis(struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    double least = INFINITY;
    double most = 0;
    for (guint i = 0; i < chart->rows->len; i++) {
        const struct chart_row *row = row_at(chart, i);
        least = fmin(least, fmax(row->spread.least, 1));
        most = fmax(most, fmax(row->value, row->spread.most));
        for (guint j = 0; j < chart->columns->len; j++) {
            least = fmin(least, row->points[j]);
            most = fmax(most, row->points[j]);
        }
    }
    if (chart->logarithmic) {
        canvas->least = floor(log2(fmin(least, MAX(most, 1))));
        canvas->most = fmax(ceil(log2(most)), canvas->least + 1);
        canvas->step = ceil((canvas->most - canvas->least) / MOST_TICKS);
        return;
    }
    most = most > 0 ? fmin(most, reach_of_boxes(chart)) : 1;
    double decade = pow(10, floor(log10(most / MOST_TICKS)));
    double needed = most / MOST_TICKS / decade;
    canvas->step = decade * (needed <= 1 ? 1 : needed <= 2 ? 2 : needed <= 5 ? 5 : 10);
    canvas->most = ceil(most / canvas->step) * canvas->step;
}

// From 0 at the start of the axis to 1 at its end.
static double along(const struct canvas *canvas, double value)
{
    double scaled = canvas->chart->logarithmic ? log2(value) : value;
    return CLAMP((scaled - canvas->least) / (canvas->most - canvas->least), 0, 1);
}

static double x_of(const struct canvas *canvas, double value)
{
    return canvas->left + along(canvas, value) * (canvas->right - canvas->left);
}

static double y_of(const struct canvas *canvas, double value)
{
    return canvas->bottom - along(canvas, value) * (canvas->bottom - canvas->top);
}

static void draw_ticks(const struct canvas *canvas)
{
    cairo_t *cairo = canvas->cairo;
    bool upright = canvas->chart->kind == CHART_LINES;
    for (int tick = 0; tick <= (int)((canvas->most - canvas->least) / canvas->step + 1e-9);
         tick++) {
        double at = canvas->least + tick * canvas->step;
        double value = canvas->chart->logarithmic ? exp2(at) : at;
        g_autofree char *label = text_exact(value);
        set_colour(cairo, RULE);
        if (upright)
            put_line(cairo, canvas->left, y_of(canvas, value), canvas->right, y_of(canvas, value));
        else
            put_line(cairo, x_of(canvas, value), canvas->top, x_of(canvas, value), canvas->bottom);
        set_colour(cairo, FAINT_INK);
        if (upright)
            put_text(cairo, label, canvas->left - 8, y_of(canvas, value), 1, WIDTH);
        else
            put_text(cairo, label, x_of(canvas, value), canvas->bottom + 12, 0.5, WIDTH);
    }
    set_colour(cairo, INK);
    if (upright)
        put_text(cairo, canvas->chart->axis, MARGIN, canvas->top - 18, 0, WIDTH);
    else
        put_text(cairo, canvas->chart->axis, (canvas->left + canvas->right) / 2,
                 canvas->bottom + 32, 0.5, WIDTH);
}

static void draw_bar(const struct canvas *canvas, const struct chart_row *row, double y,
                     double half)
{
    set_colour(canvas->cairo, palette[0]);
    cairo_rectangle(canvas->cairo, canvas->left, y - half, x_of(canvas, row->value) - canvas->left,
                    2 * half);
    cairo_fill(canvas->cairo);
    set_colour(canvas->cairo, INK);
    put_text(canvas->cairo, row->remark, x_of(canvas, row->value) + 6, y, 0, WIDTH);
}

static void draw_box(const struct canvas *canvas, const struct spread *spread, double y,
                     double half)
{
    cairo_t *cairo = canvas->cairo;
    double least = x_of(canvas, spread->least);
    double most = x_of(canvas, spread->most);
    double first = x_of(canvas, spread->by_weight[0]);
    set_colour(cairo, FAINT_INK);
    put_line(cairo, least, y, most, y);
    put_line(cairo, least, y - half / 2, least, y + half / 2);
    if (!canvas->chart->logarithmic && spread->most > canvas->most) {
        g_autofree char *beyond = g_strdup_printf("\u2192 %.0f", spread->most);
        put_text(cairo, beyond, most + 4, y, 0, WIDTH);
    } else {
        put_line(cairo, most, y - half / 2, most, y + half / 2);
    }
    if (isnan(spread->by_weight[2]))
        return;

    cairo_rectangle(cairo, first, y - half, x_of(canvas, spread->by_weight[2]) - first, 2 * half);
    set_colour(cairo, FILL);
    cairo_fill_preserve(cairo);
    set_colour(cairo, palette[0]);
    cairo_stroke(cairo);
    double median = x_of(canvas, spread->by_weight[1]);
    cairo_rectangle(cairo, median - 1.25, y - half, 2.5, 2 * half);
    cairo_fill(cairo);
    if (isnan(spread->mean))
        return;

    double size = fmin(half, 4);
    set_colour(cairo, palette[1]);
    cairo_move_to(cairo, x_of(canvas, spread->mean) - size, y);
    cairo_rel_line_to(cairo, size, -size);
    cairo_rel_line_to(cairo, size, size);
    cairo_rel_line_to(cairo, -size, size);
    cairo_fill(cairo);
}

static void draw_rows(struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    cairo_t *cairo = canvas->cairo;
    double height = fmin((canvas->bottom - canvas->top) / chart->rows->len, MOST_ROW_HEIGHT);
    double labels = 0;
    double remarks = chart->kind == CHART_BOXES ? 48 : 12;
    cairo_set_font_size(cairo, fmin(height * 0.85, 12));
    for (guint i = 0; i < chart->rows->len; i++) {
        labels = fmax(labels, fmin(width_of(cairo, row_at(chart, i)->label), MOST_LABEL_WIDTH));
        if (chart->kind == CHART_BARS)
            remarks = fmax(remarks, width_of(cairo, row_at(chart, i)->remark) + 6);
    }
    canvas->left += labels + 10;
    canvas->right -= remarks;
    canvas->bottom = canvas->top + height * chart->rows->len;
    draw_ticks(canvas);

    for (guint i = 0; i < chart->rows->len; i++) {
        double y = canvas->top + (i + 0.5) * height;
        set_colour(cairo, INK);
        put_text(cairo, row_at(chart, i)->label, canvas->left - 10, y, 1, MOST_LABEL_WIDTH);
        if (chart->kind == CHART_BARS)
            draw_bar(canvas, row_at(chart, i), y, 0.34 * height);
        else
            draw_box(canvas, &row_at(chart, i)->spread, y, 0.32 * height);
    }
}

static double column_x(const struct canvas *canvas, guint column)
{
    const struct chart *chart = canvas->chart;
    double place =
        chart->places ? 0.03 + 0.94 * chart->places[column] : (column + 0.5) / chart->columns->len;
    return canvas->left + place * (canvas->right - canvas->left);
}

static void draw_lines(struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    cairo_t *cairo = canvas->cairo;
    canvas->left += 56;
    canvas->right -= 170;
    canvas->top += 20;
    draw_ticks(canvas);
    for (guint j = 0; j < chart->columns->len; j += (chart->columns->len + 7) / 8)
        put_text(cairo, chart->columns->pdata[j], column_x(canvas, j), canvas->bottom + 14, 0.5,
                 WIDTH);
    if (chart->across)
        put_text(cairo, chart->across, (canvas->left + canvas->right) / 2, canvas->bottom + 34, 0.5,
                 WIDTH);

    cairo_set_line_width(cairo, 2);
    for (guint i = 0; i < chart->rows->len; i++) {
        const double *points = row_at(chart, i)->points;
        double key_y = canvas->top + 22 * i;
        set_colour(cairo, palette[i % G_N_ELEMENTS(palette)]);
        for (guint j = 0; j < chart->columns->len; j++) {
            if (j > 0)
                put_line(cairo, column_x(canvas, j - 1), y_of(canvas, points[j - 1]),
                         column_x(canvas, j), y_of(canvas, points[j]));
            cairo_arc(cairo, column_x(canvas, j), y_of(canvas, points[j]), 3, 0, 2 * G_PI);
            cairo_fill(cairo);
        }
        put_line(cairo, canvas->right + 12, key_y, canvas->right + 30, key_y);
        set_colour(cairo, INK);
        put_text(cairo, row_at(chart, i)->label, canvas->right + 36, key_y, 0, 140);
    }
}

// What is above `top` falls off the surface.
static void draw(const struct chart *chart, cairo_surface_t *surface, double scale, double top,
                 double height)
{
    cairo_t *cairo = cairo_create(surface);
    cairo_scale(cairo, scale, scale);
    cairo_translate(cairo, 0, -top);
    set_colour(cairo, 0xffffff);
    cairo_paint(cairo);
    cairo_set_line_width(cairo, 1);

    set_colour(cairo, INK);
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_BOLD);
    cairo_set_font_size(cairo, 17);
    put_text(cairo, chart->title, MARGIN, 26, 0, WIDTH - 2 * MARGIN);
    set_colour(cairo, FAINT_INK);
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, 11);
    put_text(cairo, chart->subtitle, MARGIN, 49, 0, WIDTH - 2 * MARGIN);

    struct canvas canvas = {cairo, chart, MARGIN, WIDTH - MARGIN, TOP, .bottom = height - BOTTOM};
    choose_axis(&canvas);
    if (chart->rows->len == 0)
        put_text(cairo, "Nothing here has a measurement.", MARGIN, TOP + 20, 0, WIDTH);
    else if (chart->kind == CHART_LINES)
        draw_lines(&canvas);
    else
        draw_rows(&canvas);
    cairo_destroy(cairo);
}

static cairo_status_t append(void *bytes, const unsigned char *data, unsigned size)
{
    g_byte_array_append(bytes, data, size);
    return CAIRO_STATUS_SUCCESS;
}

static void write_bytes(const void *data, FILE *out)
{
    const GByteArray *bytes = data;
    fwrite(bytes->data, 1, bytes->len, out);
}

bool chart_save_png(const struct chart *chart, const char *path, enum output_access allowed,
                    GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH * PNG_SCALE, HEIGHT * PNG_SCALE);
    draw(chart, surface, PNG_SCALE, 0, HEIGHT);
    cairo_status_t status = cairo_surface_write_to_png_stream(surface, append, bytes);
    cairo_surface_destroy(surface);
    if (status != CAIRO_STATUS_SUCCESS)
        return FAIL(error, "%s: %s", path, cairo_status_to_string(status));
    return output_file_write(path, allowed, write_bytes, bytes, error);
}

GBytes *chart_svg(const struct chart *chart)
{
    GByteArray *bytes = g_byte_array_new();
    double height = chart->kind == CHART_LINES ? 420 : TOP + BOTTOM + ROW_HEIGHT * chart->rows->len;
    cairo_surface_t *surface =
        cairo_svg_surface_create_for_stream(append, bytes, WIDTH, height - TITLE_HEIGHT);
    draw(chart, surface, 1, TITLE_HEIGHT, height);
    cairo_surface_destroy(surface);
    return g_byte_array_free_to_bytes(bytes);
}
