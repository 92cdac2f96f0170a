// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/json.h"

#include <math.h>

#include "schema/base/text.h"

json_object *json_number(double value)
{
    if (!isfinite(value))
        return NULL;
    if (value == trunc(value) && fabs(value) < 0x1p63)
        return json_object_new_int64((int64_t)value);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(value, g_ascii_formatd(text, sizeof text, "%.10g", value));
}

// json-c escapes only the controls below a blank.
static char *with_controls_escaped(const char *json)
{
    GString *escaped = g_string_new(NULL);
    for (; *json; json = g_utf8_next_char(json)) {
        gunichar c = g_utf8_get_char(json);
        if (!text_is_control(c))
            g_string_append_unichar(escaped, c);
        else if (c <= 0xffff)
            g_string_append_printf(escaped, "\\u%04x", c);
        else
            g_string_append_printf(escaped, "\\u%04x\\u%04x", 0xd7c0 + (c >> 10),
                                   0xdc00 + (c & 0x3ff));
    }
    return g_string_free(escaped, false);
}

json_object *json_text(const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object *value = json_object_new_string(valid);
    if (!g_str_is_ascii(valid) || strchr(valid, '\x7f')) {
        char *json = with_controls_escaped(
            json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
        json_object_set_serializer(value, json_object_userdata_to_json_string, json,
                                   json_object_free_userdata);
    }
    return value;
}

void json_print(FILE *out, json_object *value)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    fprintf(out, "%s\n", json_object_to_json_string_ext(value, style));
}
