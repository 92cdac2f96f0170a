// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/frame.h"

#include <math.h>

#include "schema/base/shorthand.h"
#include "schema/base/text.h"

enum { LEVELS = 8 };

static void clear_line(void *line)
{
    g_free(((struct frame_line *)line)->text);
}

struct frame *frame_new(size_t width)
{
    struct frame *frame = g_new(struct frame, 1);
    *frame = (struct frame){MAX(width, 1), g_get_charset(NULL),
                            g_array_new(false, false, sizeof(struct frame_line))};
    g_array_set_clear_func(frame->lines, clear_line);
    return frame;
}

void frame_free(struct frame *frame)
{
    g_array_unref(frame->lines);
    g_free(frame);
}

// How many bytes of a text fit in so many columns.
static size_t fitting(const char *text, size_t columns)
{
    const char *end = text;
    for (; *end; end = g_utf8_next_char(end)) {
        size_t width = g_unichar_iswide(g_utf8_get_char(end)) ? 2 : 1;
        if (width > columns)
            break;
        columns -= width;
    }
    return (size_t)(end - text);
}

// Takes a text that is already safe.
static void add_line(struct frame *frame, enum style style, char *text)
{
    if (g_strchomp(text)[fitting(text, frame->width)]) {
        size_t kept = fitting(text, frame->width - 1);
        text[kept] = '>';
        text[kept + 1] = '\0';
    }
    g_array_append_vals(frame->lines, (&(struct frame_line){style, text}), 1);
}

static char *safe(const struct frame *frame, const char *text)
{
    g_autofree char *plain = text_plain(text);
    return frame->unicode ? g_steal_pointer(&plain) : g_str_to_ascii(plain, "C");
}

void frame_add(struct frame *frame, enum style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    add_line(frame, style, safe(frame, text));
}

void frame_wrap(struct frame *frame, enum style style, const char *label, const char *text)
{
    g_autofree char *plain = safe(frame, text);
    size_t indent = strlen(label);
    if (frame->width < 2 * indent) {
        frame_add(frame, style, "%s", label);
        indent = 0;
        label = "";
    }
    for (const char *rest = plain; *rest; label = "") {
        size_t size = fitting(rest, MAX(frame->width - indent, 2));
        const char *space = rest[size] ? g_strrstr_len(rest, (gssize)size + 1, " ") : NULL;
        size = space && space > rest ? (size_t)(space - rest) : size;
        add_line(frame, style, g_strdup_printf("%-*s%.*s", (int)indent, label, (int)size, rest));
        rest += size + strspn(rest + size, " ");
    }
}

char *frame_bar(const struct frame *frame, double part, size_t width)
{
    GString *bar = g_string_new(NULL);
    for (size_t i = 0; i < width; i++) {
        bool filled = (double)i + 0.5 < part * (double)width;
        g_string_append(bar, frame->unicode ? (filled ? "█" : "·") : (filled ? "#" : "."));
    }
    return g_string_free(bar, false);
}

char *frame_sparkline(const struct frame *frame, const double *values, size_t count, size_t width)
{
    GString *line = g_string_new(NULL);
    size_t first = count > width ? count - width : 0;
    double most = 0;
    for (size_t i = first; i < count; i++)
        most = fmax(most, values[i]);
    for (size_t i = first; i < count; i++) {
        unsigned level = values[i] > 0 ? (unsigned)lround(values[i] / most * (LEVELS - 1)) : 0;
        if (isnan(values[i]))
            g_string_append_c(line, ' ');
        else
            g_string_append_unichar(line,
                                    frame->unicode ? U'▁' + level : (gunichar) "_.,-=+*#"[level]);
    }
    return g_string_free(line, false);
}
