// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/paragraph.h"

#include "schema/base/text.h"

enum { LINE_WIDTH = 79 };

void paragraph_line(FILE *out, const char *format, ...)
{
    g_autofree char *line = FORMATTED(format);
    g_autofree char *plain = text_plain(line);
    fprintf(out, "%s\n", plain);
}

void paragraph_wrap(FILE *out, const char *lead, const char *text)
{
    g_autofree char *plain = text_plain(text);
    g_auto(GStrv) words = g_strsplit(plain, " ", -1);
    size_t column = strlen(lead);
    fputs(lead, out);
    for (char **word = words; *word; word++) {
        if (word > words && column + 1 + text_width(*word) > LINE_WIDTH) {
            column = strlen(lead);
            fprintf(out, "\n%*s", (int)column, "");
        }
        fprintf(out, " %s", *word);
        column += 1 + text_width(*word);
    }
    fputc('\n', out);
}
