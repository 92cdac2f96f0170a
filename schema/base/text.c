// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/base/text.h"

#include <math.h>

bool text_is_control(gunichar c)
{
    if (c >= ' ' && c <= '~')
        return false;
    GUnicodeType type = g_unichar_type(c);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static GString *spell_controls(const char *text, const char *except)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (text_is_control(c) && !strchr(except, *at))
            g_string_append_printf(plain, c < 0xa0 ? "\\x%02x" : "\\u%04x", c);
        else
            g_string_append_unichar(plain, c);
    }
    return plain;
}

char *text_plain(const char *text)
{
    return g_string_free(spell_controls(text, ""), false);
}

char *text_markdown(const char *text)
{
    g_autofree char *plain = text_plain(text);
    GString *escaped = g_string_new(NULL);
    for (const char *at = plain; *at; at++) {
        // Within a word, as in vasp_std, an underscore means nothing.
        bool inside_word = at > plain && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (*at == '<' || *at == '>' || *at == '&')
            g_string_append(escaped, *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : "&gt;");
        else if (strchr("\\`*[]|~$", *at) || (*at == '_' && !inside_word))
            g_string_append_c(g_string_append_c(escaped, '\\'), *at);
        else
            g_string_append_c(escaped, *at);
    }
    return g_string_free(escaped, false);
}

char *text_html(const char *text)
{
    g_autofree char *plain = text_plain(text);
    return g_markup_escape_text(plain, -1);
}

char *text_link(const char *text, const char *address, bool is_stop)
{
    g_autofree char *words = text_html(text);
    g_autofree char *target = text_html(address);
    return g_strconcat("<a href=\"", target, is_stop ? "\">" : "\" tabindex=\"-1\">", words, "</a>",
                       NULL);
}

char *text_csv(const char *text)
{
    GString *field = spell_controls(text, "\t\n");
    const char *first = field->str + strspn(field->str, " '");
    if (*first && strchr("=+-@\t", *first))
        g_string_prepend_c(field, '\'');
    if (strpbrk(field->str, ",\"\n")) {
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(field, '"'), '"');
    }
    return g_string_free(field, false);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(c) ? 0U : g_unichar_iswide(c) ? 2U : 1U;
    }
    return width;
}

char *text_amount(double value)
{
    if (!isfinite(value))
        return g_strdup("-");
    int decimals = value == 0 || value >= 10 ? 1 : 2 - (int)floor(log10(fabs(value)));
    return g_strdup_printf("%.*f", CLAMP(decimals, 1, 9), value);
}

static struct short_text with_unit(double value, int decimals, const char *unit)
{
    struct short_text result = {"-"};
    if (isfinite(value))
        g_snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, unit);
    return result;
}

struct short_text text_duration(double seconds, enum precision precision)
{
    double length = fabs(seconds);
    if (length >= (precision == ROUGH ? 7200 : 3600))
        return with_unit(seconds / 3600, precision == ROUGH ? 1 : 2, "h");
    if (precision == ROUGH)
        return length >= 120 ? with_unit(seconds / 60, 0, "min")
                             : with_unit(seconds, length < 10, "s");
    if (length >= 0.1 || length < 0.5e-6)
        return with_unit(length >= 0.1 ? seconds : 0, 2, "s");
    return length >= 1e-3 ? with_unit(seconds * 1e3, 1, "ms") : with_unit(seconds * 1e6, 0, "us");
}

struct short_text text_size(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct short_text size = {"-"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    if (!isnan(bytes))
        g_snprintf(size.text, sizeof size.text, "%.3g %s", unit ? bytes : round(bytes),
                   units[unit]);
    return size;
}

char *text_grouped(char *number)
{
    GString *text = g_string_new(number);
    for (gssize at = (gssize)strspn(number, G_CSET_DIGITS) - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_free(number);
    return g_string_free(text, false);
}

char *text_energy(double joules)
{
    bool large = joules >= 3.6e5;
    g_autofree char *amount = text_amount(joules / (large ? 3.6e6 : 1e3));
    return g_strconcat(amount, large ? " kWh" : " kJ", NULL);
}

char *text_exact(double value)
{
    return isfinite(value) ? g_strdup_printf("%.10g", value) : g_strdup("");
}

struct short_text text_memory(double bytes)
{
    struct short_text memory = {"-"};
    if (bytes >= 0x1p30)
        g_snprintf(memory.text, sizeof memory.text, bytes < 0x1p30 * 100 ? "%.3g GiB" : "%.0f GiB",
                   bytes / 0x1p30);
    else if (bytes >= 0)
        g_snprintf(memory.text, sizeof memory.text, "%.0f MiB", bytes / 0x1p20);
    return memory;
}
