// SPDX-License-Identifier: GPL-2.0-or-later
// One screen of `workviz top` as lines of text, whatever shows them.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum style { STYLE_PLAIN, STYLE_HEADING, STYLE_GOOD, STYLE_WARNING, STYLE_ALARM };

struct frame_line {
    enum style style;
    char *text; // safe for a terminal, and no wider than the frame
};

typedef struct frame {
    size_t width;
    bool unicode;
    GArray *lines; // struct frame_line
} Frame;

struct frame *frame_new(size_t width);
void frame_free(struct frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

// Adds a line of anyone's text, cut to fit.
void frame_add(struct frame *frame, enum style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Adds as many lines as a text needs, beside a label.
void frame_wrap(struct frame *frame, enum style style, const char *label, const char *text);

// These return texts for the caller to free. A bar is filled to a part from 0 to 1. A sparkline has
// the last `width` values, scaled to the largest; NaN is blank.
char *frame_bar(const struct frame *frame, double part, size_t width);
char *frame_sparkline(const struct frame *frame, const double *values, size_t count, size_t width);
