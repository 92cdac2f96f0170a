// SPDX-License-Identifier: GPL-2.0-or-later
// Charts of groups, drawn with cairo.
#pragma once

#include "reporter/render/output_file.h"
#include "reporter/usage/samples.h"

enum chart_kind {
    CHART_BARS,
    CHART_BOXES, // whiskers at the extremes, a box at the weighted quartiles, a diamond at the mean
    CHART_LINES,
};

struct chart_row {
    const char *label;
    double value;         // of a bar
    const char *remark;   // beside a bar
    struct spread spread; // of a box
    double *points;       // of a line, one for each of the chart's columns; the chart frees them
};

typedef struct chart {
    enum chart_kind kind;
    bool logarithmic;
    const char *title;
    const char *subtitle;
    const char *axis;
    GArray *rows;       // struct chart_row
    GPtrArray *columns; // the labels along a chart of lines
    double *places;     // of those, from 0 to 1, or NULL for even steps; the chart frees them
    const char *across; // what they are; or NULL
    GStringChunk *strings;
} Chart;

struct chart *chart_new(enum chart_kind kind);
void chart_free(struct chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

// Takes over an allocated text, which may be anyone's, and keeps it as long as the chart.
const char *chart_text(struct chart *chart, char *text);

// 2400 x 1800 pixels.
bool chart_save_png(const struct chart *chart, const char *path, enum output_access allowed,
                    GError **error);

// Without its title, and only as tall as its rows need. It needs no fonts where it is shown.
GBytes *chart_svg(const struct chart *chart);
