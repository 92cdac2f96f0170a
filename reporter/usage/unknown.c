// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/unknown.h"

#include "schema/base/order.h"
#include "schema/base/text.h"

// Past MOST_HELD names, the smaller half is forgotten.
enum { MOST_SHOWN = 10, MOST_HELD = 200 * 1000 };

static void clear_program(void *program)
{
    g_free(((struct unknown_program *)program)->name);
}

struct unknown unknown_new(void)
{
    struct unknown unknown = {g_array_new(false, false, sizeof(struct unknown_program)),
                              numbering_new(), numbering_seed()};
    g_array_set_clear_func(unknown.programs, clear_program);
    return unknown;
}

void unknown_clear(struct unknown *unknown)
{
    g_array_unref(unknown->programs);
    numbering_clear(&unknown->numbers);
}

static int by_falling_amount(const void *left, const void *right)
{
    const struct unknown_program *a = left;
    const struct unknown_program *b = right;
    return a->amount != b->amount ? ORDER(b->amount, a->amount) : strcmp(a->name, b->name);
}

static void keep_largest(struct unknown *unknown, guint count)
{
    g_array_sort(unknown->programs, by_falling_amount);
    g_array_set_size(unknown->programs, MIN(unknown->programs->len, count));
    numbering_clear(&unknown->numbers);
    unknown->numbers = numbering_new();
    EACH(const struct unknown_program, program, unknown->programs)
        numbering_find(&unknown->numbers, hash_text(unknown->seed, program->name));
}

void unknown_add(struct unknown *unknown, const struct usage *usage, enum unit unit)
{
    const char *name =
        usage->application || usage->kind == USAGE_OUTSIDE ? NULL : usage_program(usage);
    if (!name || !name[0] || !(usage->amounts[unit] > 0))
        return;
    if (unknown->programs->len == MOST_HELD)
        keep_largest(unknown, MOST_HELD / 2);
    uint32_t number = numbering_find(&unknown->numbers, hash_text(unknown->seed, name));
    if (number == unknown->programs->len)
        g_array_append_val(unknown->programs, ((struct unknown_program){g_strdup(name), 0}));
    g_array_index(unknown->programs, struct unknown_program, number).amount += usage->amounts[unit];
}

void unknown_finish(struct unknown *unknown)
{
    keep_largest(unknown, MOST_SHOWN);
}

char *unknown_entry(const char *name)
{
    g_autofree char *plain = text_plain(name);
    if (strcmp(plain, name) != 0)
        return NULL;
    g_autoptr(GString) quoted = g_string_new(name);
    g_string_replace(quoted, "'", "''", 0);
    g_autofree char *escaped = g_regex_escape_string(quoted->str, -1);
    // A final ~ would stand for a suffix.
    return g_strdup_printf("'%s':\n  match: '%s%s'\n", quoted->str, escaped,
                           g_str_has_suffix(name, "~") ? "{1}" : "");
}
