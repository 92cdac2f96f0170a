// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/programs.h"

#include "schema/base/shorthand.h"

char *programs_write(const GArray *list)
{
    GString *text = g_string_new(NULL);
    EACH(const struct program_share, program, list) {
        char share[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "%s%s/%s/%s", text->len ? "/" : "",
                               g_ascii_formatd(share, sizeof share, "%.4g", program->share),
                               program->name, program->script ? program->script : "");
    }
    return g_string_free(text, text->len == 0);
}

void programs_read(struct programs *programs, const char *text)
{
    double sum = 0;
    programs->count = 0;
    if (!text || g_strlcpy(programs->text, text, sizeof programs->text) >= sizeof programs->text)
        return;
    size_t count = 0;
    for (char *rest = programs->text; rest; count++) {
        double share = g_ascii_strtod(strsep(&rest, "/"), NULL);
        const char *name = strsep(&rest, "/");
        const char *script = strsep(&rest, "/");
        if (count == MOST_PROGRAMS || !script || !(share > 0 && share <= 1))
            return;
        programs->list[count] = (struct program_share){name, script[0] ? script : NULL, share};
        sum += share;
    }
    for (; programs->count < count; programs->count++)
        programs->list[programs->count].share /= sum;
}
