// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/text/records.h"

#include "reporter/read/dump/dump_values.h"
#include "tests/unit/support.h"

Test(records, lines_of_any_length_split_as_a_plain_split_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_autoptr(Records) records = records_new((struct dialect){",", true});
    // 867.471 is refused, as its point may separate thousands.
    g_autoptr(GRegex) grouped = g_regex_new("^[1-9]\\d{0,2}\\.\\d{3}$", 0, 0, NULL);
    for (int length = 1; length < 700; length++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (int i = 0; i < length; i++)
            g_string_append_c(line,
                              ",,0123456789.x "[g_rand_int_range(random, 0, 14 + length % 2)]);
        g_auto(GStrv) plain = g_strsplit(line->str, ",", 0);
        const struct record *record = records_split(records, line->str);
        cr_assert_eq(record->count, g_strv_length(plain));
        for (size_t i = 0; i < record->count; i++) {
            cr_assert_str_eq(record->fields[i], g_strstrip(plain[i]));
            char *end = NULL;
            double expected = g_ascii_strtod(plain[i], &end);
            double value = 0;
            bool is_number =
                !*end && !strchr(plain[i], 'x') && !g_regex_match(grouped, plain[i], 0, NULL);
            cr_assert_eq(parse_number(record->fields[i], &value), is_number, "%s", plain[i]);
            cr_assert(is_number && plain[i][0] ? value == expected : isnan(value), "%s", plain[i]);
        }
    }
}
