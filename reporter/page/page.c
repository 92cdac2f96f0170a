// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/page/page.h"

#include "reporter/page/page_data.h"
#include "reporter/render/document.h"
#include "reporter/render/job_text.h"
#include "reporter/render/verdict.h"
#include "schema/base/embed.h"
#include "schema/base/text.h"

// Each module comes after those that it imports. local.mk has make follow them.
#define MODULES(X) \
    X(format)      \
    X(dom)         \
    X(model)       \
    X(plot)        \
    X(verdict)     \
    X(ledger)      \
    X(timeline)    \
    X(map)         \
    X(slices)      \
    X(blame)       \
    X(groups)      \
    X(calls)       \
    X(tree)        \
    X(sunburst)    \
    X(events)      \
    X(main)

#define X(name) EMBED_TEXT(page_module_##name, "reporter/page/" #name ".js");
MODULES(X)
#undef X
EMBED_TEXT(page_style, "reporter/page/page.css");
EMBED_TEXT(page_frame, "reporter/page/page.html");

// The modules become one, so their imports go, and no two may declare the same name.
static GString *join_modules(void)
{
#define X(name) page_module_##name,
    static const char *const modules[] = {MODULES(X)};
#undef X
    GString *script = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        const char *at = modules[i];
        for (const char *import; (import = strstr(at, "\nimport ")); at = strchr(import, ';') + 1)
            g_string_append_len(script, at, import - at);
        g_string_append(script, at);
    }
    return script;
}

// With no "<" in it, no name can end the element that holds it.
static GString *data_text(json_object *data)
{
    GString *text = g_string_new(NULL);
    const char *at = json_object_to_json_string_ext(data, JSON_C_TO_STRING_NOSLASHESCAPE);
    for (const char *bracket; (bracket = strchr(at, '<')); at = bracket + 1)
        g_string_append(g_string_append_len(text, at, bracket - at), "\\u003c");
    return g_string_append(text, at);
}

char *page_html(const struct job_report *job, const GPtrArray *profiles, const char *bar,
                GError **error)
{
    g_autoptr(json_object) data = page_data(job, profiles, error);
    if (!data)
        return NULL;
    g_auto(Verdict) verdict = {0};
    if (profiles->len > 0)
        verdict = verdict_of(profile_at(profiles, 0)->summary);
    g_autofree char *job_title = job ? job_text_title(job) : NULL;
    g_autofree char *title = text_html(job             ? job_title
                                       : verdict.title ? verdict.title
                                                       : "No steps");
    g_autoptr(GString) script = join_modules();
    g_autofree char *hash = script_hash(script->str);
    g_autoptr(GString) json = data_text(data);

    // In the order of the frame, and in one pass, so that a name cannot pass for a slot.
    const char *const slots[][2] = {
        {"@HASH@", hash},         {"@TITLE@", title},
        {"@STYLE@", page_style},  {"@SITE@", bar[0] ? site_style() : ""},
        {"@BAR@", bar},           {"@DATA@", json->str},
        {"@SCRIPT@", script->str}};
    GString *page = g_string_new(NULL);
    const char *at = page_frame;
    for (size_t i = 0; i < G_N_ELEMENTS(slots); i++) {
        const char *slot = strstr(at, slots[i][0]);
        g_string_append(g_string_append_len(page, at, slot - at), slots[i][1]);
        at = slot + strlen(slots[i][0]);
    }
    return g_string_free(g_string_append(page, at), false);
}
