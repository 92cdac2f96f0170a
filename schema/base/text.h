// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps other people's text as text, wherever it is written. The caller frees each result.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Whether it acts on a terminal, or on the text around it, in place of being shown.
bool text_is_control(gunichar c);

// Valid UTF-8 on one line, with control and direction characters spelled out, as \x1b is.
char *text_plain(const char *text);

// The same, with markdown's and HTML's syntax escaped.
char *text_markdown(const char *text);
char *text_html(const char *text);

// An HTML link. Unless it `is_stop`, the Tab key passes over it.
char *text_link(const char *text, const char *address, bool is_stop);

// A CSV field, quoted where needed. It keeps tabs and line feeds, and spells out the other
// controls. What a spreadsheet would take for a formula gets a ' in front.
char *text_csv(const char *text);

// Columns on a terminal.
size_t text_width(const char *text);

// "-" for NaN, one decimal from 10 up, and three significant digits below.
char *text_amount(double value);

// Puts commas between the thousands of the number that starts a text, which it takes over.
char *text_grouped(char *number);

// In kJ, or in kWh from a tenth of one.
char *text_energy(double joules);

// Empty for NaN, else ten significant digits.
char *text_exact(double value);

// The rest need no freeing, and give "-" for NaN.
struct short_text {
    char text[32];
};

// PRECISE is for figures: "2.50 s", "3.2 ms", "1.25 h". ROUGH is for sentences: "2.5 s", "12 min".
enum precision { PRECISE, ROUGH };
struct short_text text_duration(double seconds, enum precision precision);

// "1.25 GB", "312 B".
struct short_text text_size(double bytes);

// As Slurm counts it: "600 MiB", "1.25 GiB".
struct short_text text_memory(double bytes);

static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}
