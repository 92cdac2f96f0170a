// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/text/delimiter.h"

#include <glib.h>
#include <stdbool.h>

#define LETTERS_AND_DIGITS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS

static char *sign_after(const char *line, const char *word)
{
    const char *start = line + strspn(line, word);
    return g_strndup(start, strcspn(start, LETTERS_AND_DIGITS "\" "));
}

size_t delimiter_guess(struct delimiter *best, const char *given, const char *line,
                       delimiter_score *score, const void *context)
{
    g_autofree char *after_word = sign_after(line ? line : "", LETTERS_AND_DIGITS);
    g_autofree char *after_id = sign_after(line ? line : "", LETTERS_AND_DIGITS "_.+%");
    const char *tried[] = {given ? given : "\t", ";", ",", "|", "::", after_word, after_id};
    size_t most = 0;
    for (size_t i = 0; i < (given ? 1 : G_N_ELEMENTS(tried)); i++) {
        bool fits = tried[i][0] && strlen(tried[i]) < sizeof best->text;
        size_t points = fits ? score(tried[i], context) : 0;
        if (i == 0 || points > most) {
            most = points;
            g_strlcpy(best->text, tried[i], sizeof best->text);
        }
    }
    return most;
}
