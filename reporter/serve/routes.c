// SPDX-License-Identifier: GPL-2.0-or-later
// Turns an address into a call of workviz.
#include "reporter/command/served.h"
#include "reporter/serve/serve.h"

#define HTML "text/html; charset=utf-8"

static const struct {
    const char *name;
    const char *type;
    const char *ending;
} formats[] = {
    {"csv", "text/csv; charset=utf-8", "csv"},
    {"json", "application/json", "json"},
    {"html", HTML, NULL},
};

bool route_is_open(const char *address)
{
    return strcmp(address, "metrics") == 0;
}

void route_clear(struct route *route)
{
    g_clear_pointer(&route->arguments, g_ptr_array_unref);
    g_clear_pointer(&route->settings, g_ptr_array_unref);
}

static bool add_parameter(struct route *route, const char *name, const char *value, GError **error)
{
    enum served_option kind = served_option(name);
    if (kind == OPTION_OF_TEXT)
        g_ptr_array_add(route->arguments, g_strdup_printf("--%s=%s", name, value));
    else if (kind == OPTION_OF_FLAG)
        g_ptr_array_add(route->arguments, g_strdup_printf("--%s", name));
    else if (strcmp(name, "id") == 0 && g_ascii_isdigit(value[0]))
        g_ptr_array_add(route->arguments, g_strdup(value));
    else if (strcmp(name, "utf8") == 0)
        g_ptr_array_add(route->settings, g_strdup("LC_ALL=C.UTF-8"));
    else if (strcmp(name, "zone") != 0)
        return FAIL_AS(error, ERROR_BAD_INPUT, "'%s=%s' means nothing here", name, value);
    // A zone may also be the path of a file, and then the server's own is taken.
    else if (g_regex_match_simple("^:?[A-Za-z<][\\w+:,/<>-]*(,M[\\d.,M/:+-]*)?$", value,
                                  G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
        g_ptr_array_add(route->settings, g_strconcat("TZ=", value, NULL));
    return true;
}

// Sets `*format` if that is given. A form sends its empty fields too.
static bool add_query(struct route *route, const char *query, char **format, GError **error)
{
    g_autoptr(GError) fault = NULL;
    GUriParamsIter parameters;
    g_uri_params_iter_init(&parameters, query, -1, "&", G_URI_PARAMS_WWW_FORM);
    for (;;) {
        g_autofree char *name = NULL;
        g_autofree char *value = NULL;
        if (!g_uri_params_iter_next(&parameters, &name, &value, &fault))
            return !fault ||
                   FAIL_AS(error, ERROR_BAD_INPUT, "the address is malformed: %s", fault->message);
        if (value[0] && !add_parameter(route, name, value, error))
            return false;
        if (value[0] && strcmp(name, "format") == 0) {
            g_free(*format);
            *format = g_ascii_strdown(value, -1);
        }
    }
}

bool route_find(struct route *route, const char *address, GError **error)
{
    static const char *const names[] = {"jobs",  "job",    "report", "worst",
                                        "nodes", "advise", "metrics"};
    enum { PAGES = 3 }; // the first of those
    size_t length = strcspn(address, "?");
    *route = (struct route){g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free), "text/plain; charset=utf-8",
                            .name = length == 0 ? names[0] : NULL};
    bool has_page = true;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strlen(names[i]) == length && strncmp(address, names[i], length) == 0) {
            route->name = names[i];
            has_page = i < PAGES;
        }
    }
    g_autofree char *format = NULL;
    bool parsed = add_query(route, address + length + (address[length] == '?'), &format, error);
    route->is_page = has_page && !format;
    if (!parsed)
        return false;
    if (!route->name)
        return FAIL_AS(error, ERROR_NOT_FOUND, "there is no such page");

    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_strcmp0(route->is_page ? "html" : format, formats[i].name) == 0) {
            route->type = formats[i].type;
            route->ending = formats[i].ending;
        }
    }
    bool is_command = !route->is_page && strcmp(route->name, "metrics") != 0 &&
                      !(strcmp(route->name, "job") == 0 && g_strcmp0(format, "html") == 0);
    g_ptr_array_insert(route->arguments, 0,
                       g_strconcat(is_command ? "" : "--view=", route->name, NULL));
    if (!is_command)
        g_ptr_array_insert(route->arguments, 0, g_strdup("serve"));
    g_ptr_array_insert(route->arguments, 0, g_strdup("workviz"));
    g_ptr_array_add(route->arguments, NULL);
    return true;
}
