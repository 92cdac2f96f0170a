// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/json.h"

#include <math.h>

json_object *json_number(double value)
{
    if (!isfinite(value))
        return NULL;
    if (value == trunc(value) && fabs(value) < 0x1p63)
        return json_object_new_int64((int64_t)value);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return json_object_new_double_s(value, g_ascii_formatd(text, sizeof text, "%.10g", value));
}

json_object *json_text(const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

void json_print(FILE *out, json_object *value)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    fprintf(out, "%s\n", json_object_to_json_string_ext(value, style));
}
