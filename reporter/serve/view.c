// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/serve/view.h"

#include "reporter/command/served.h"
#include "reporter/render/document.h"
#include "reporter/serve/serve.h"
#include "schema/base/text.h"

// NULL for an operand.
static char *name_of(const char *argument)
{
    return g_str_has_prefix(argument, "--") ? g_strndup(argument + 2, strcspn(argument + 2, "="))
                                            : NULL;
}

static const char *value_of(const char *argument)
{
    return strchr(argument, '=') ? strchr(argument, '=') + 1 : "1";
}

const char *view_value(struct view view, const char *name)
{
    const char *value = NULL;
    for (char **argument = view.arguments; *argument; argument++) {
        g_autofree char *own = name_of(*argument);
        value = g_strcmp0(own, name) == 0 ? value_of(*argument) : value;
    }
    return value;
}

static bool is_among(const char *name, const char *list)
{
    g_auto(GStrv) words = g_strsplit(list, " ", 0);
    return g_strv_contains((const char *const *)words, name);
}

char *view_address(struct view view, const char *to, const char *kept, ...)
{
    GString *address = g_string_new(to);
    g_autoptr(GString) given = g_string_new(NULL);
    va_list pairs;
    va_start(pairs, kept);
    for (const char *name; (name = va_arg(pairs, const char *));) {
        address_add(address, name, va_arg(pairs, const char *));
        g_string_append_printf(given, " %s", name);
    }
    va_end(pairs);
    for (char **argument = view.arguments; *argument; argument++) {
        g_autofree char *name = name_of(*argument);
        if (name && !is_among(name, given->str) && (!kept || is_among(name, kept)))
            address_add(address, name, value_of(*argument));
    }
    return g_string_free(address, false);
}

static void add_text(GString *html, const char *before, const char *text, const char *after)
{
    g_autofree char *escaped = text_html(text ? text : "");
    g_string_append_printf(html, "%s%s%s", before, escaped, after);
}

void view_link(GString *html, char *address, const char *text)
{
    g_autofree char *link = text_link(text, address, true);
    g_string_append(html, link);
    g_free(address);
}

void view_bar(GString *html, const char *address)
{
    g_string_append(html, "<nav class=\"site\" aria-label=\"Pages\">");
    view_link(html, g_strdup("jobs"), "My jobs");
    view_link(html, g_strdup("report"), "Report");
    g_string_append(html, "<span></span>");
    for (const char *const *form = (const char *[]){"csv", "CSV", "json", "JSON", NULL};
         address && *form; form += 2) {
        GString *download = g_string_new(address);
        address_add(download, "format", form[0]);
        view_link(html, g_string_free(download, false), form[1]);
    }
    if (served_viewer())
        add_text(html, "<b>", served_viewer(), "</b>");
    g_string_append(html, "</nav>\n");
}

void view_open_form(GString *html, struct view view, const char *hidden)
{
    g_string_append_printf(html, "<form action=\"%s\" role=\"search\">", view.name);
    g_auto(GStrv) names = g_strsplit(hidden, " ", 0);
    for (char **name = names; *name; name++) {
        if (!view_value(view, *name))
            continue;
        g_string_append_printf(html, "<input type=\"hidden\" name=\"%s\"", *name);
        add_text(html, " value=\"", view_value(view, *name), "\">");
    }
}

void view_field(GString *html, struct view view, const char *name, const char *label,
                const char *example)
{
    g_string_append_printf(html, "<label>%s<input name=\"%s\" placeholder=\"%s\"", label, name,
                           example);
    add_text(html, " value=\"", view_value(view, name), "\"></label>");
}

void view_menu(GString *html, struct view view, const char *name, const char *label,
               const char *const *choices)
{
    const char *value = view_value(view, name);
    g_string_append_printf(html, "<label>%s<select name=\"%s\">", label, name);
    for (; *choices; choices += 2) {
        bool is_chosen = g_strcmp0(value, choices[0]) == 0;
        g_string_append_printf(html, "<option value=\"%s\"%s>%s</option>", choices[0],
                               is_chosen ? " selected" : "", choices[1]);
        value = is_chosen ? NULL : value;
    }
    if (value)
        add_text(html, "<option selected>", value, "</option>");
    g_string_append(html, "</select></label>");
}

void view_close_form(GString *html)
{
    g_string_append(html, "<button>Show</button></form>\n");
}

static const char *what_to_do(unsigned status)
{
    if (status == MHD_HTTP_NOT_FOUND)
        return "Check the address. A job may also be too old for Slurm to keep, or be one that you "
               "may not see. My jobs, above, lists your own.";
    if (status == MHD_HTTP_TOO_MANY_REQUESTS || status == MHD_HTTP_SERVICE_UNAVAILABLE)
        return "Load this page again in a minute. If that does not help, tell the site's staff.";
    return status == MHD_HTTP_FORBIDDEN || status >= MHD_HTTP_INTERNAL_SERVER_ERROR
               ? "Tell the site's staff, and give them this message."
               : "Go back, and change what you asked for.";
}

char *page_of_failure(unsigned status, const char *message)
{
    char *page = NULL;
    size_t size = 0;
    g_autoptr(GString) bar = g_string_new(NULL);
    view_bar(bar, NULL);
    struct links links = {bar->str, .below_title = ""};
    struct document document = {open_memstream(&page, &size), true, &links};
    // A command's name and its hint of --help mean nothing on a page.
    g_autoptr(GRegex) extras = g_regex_new("^workviz: |; see '[^']*'$|\\n|(?<![\\w'-])--(?=[a-z])",
                                           G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    char *cause = g_regex_replace_literal(extras, message, -1, 0, "", 0, NULL);
    cause[0] = g_ascii_toupper(cause[0]);
    document_start(document, g_strdup("This cannot be shown"));
    document_paragraph(document, cause);
    document_paragraph(document, g_strdup(what_to_do(status)));
    document_end(document);
    (void)fclose(document.out);
    return page;
}
