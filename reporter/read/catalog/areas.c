// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/catalog/areas.h"

#include "reporter/read/catalog/spellings.h"
#include "reporter/read/text/delimiter.h"
#include "reporter/read/text/records.h"

enum { PREVIEW_LINES = 50, NAME_MOST_BYTES = 1024 };

struct layout {
    struct delimiter delimiter;
    size_t header_line; // 0 if there is none
    size_t columns;
    size_t project;
    size_t area;
};

static size_t find_heading(const struct record *record, const char *const *names)
{
    for (; *names; names++) {
        for (size_t i = 0; i < MIN(record->count, RECORD_MOST_FIELDS); i++) {
            g_autofree char *key = heading_key(record->fields[i]);
            if (strcmp(key, *names) == 0)
                return i;
        }
    }
    return SIZE_MAX;
}

// How well a delimiter fits: best if it finds the header, else by the lines that it cuts.
static size_t try_layout(char *const *preview, const char *delimiter, struct layout *layout)
{
    static const char *const projects[] = {"project",  "projectid", "projectcode",
                                           "projects", "account",   "accounts",
                                           "code",     "group",     NULL};
    static const char *const areas[] = {"area",       "researcharea", "areas",
                                        "discipline", "field",        NULL};
    g_autoptr(Records) records = records_new((struct dialect){delimiter, true});
    size_t cut_lines = 0;
    for (size_t i = 0; preview[i]; i++) {
        const struct record *record = records_split(records, preview[i]);
        size_t project = find_heading(record, projects);
        size_t area = find_heading(record, areas);
        if (project != SIZE_MAX && area != SIZE_MAX) {
            *layout = (struct layout){layout->delimiter, i + 1, record->count, project, area};
            return SIZE_MAX;
        }
        cut_lines += record_filled(record) >= 2;
    }
    return cut_lines;
}

static size_t score_layout(const char *delimiter, const void *preview)
{
    return try_layout(preview, delimiter, &(struct layout){0});
}

static struct layout find_layout(const struct lines *lines)
{
    g_auto(GStrv) preview = lines_preview(lines, PREVIEW_LINES);
    struct layout layout = {.columns = 2, .area = 1};
    delimiter_guess(&layout.delimiter, NULL, NULL, score_layout, preview);
    try_layout(preview, layout.delimiter.text, &layout);
    return layout;
}

static const char *problem_with(const struct record *record, const struct layout *layout)
{
    if (record->has_nul)
        return "a NUL byte";
    if (record_filled(record) > layout->columns)
        return "too many fields; quote an area that holds the delimiter, and name extra columns in "
               "a header with Project and Area";
    if (record->count <= MAX(layout->project, layout->area))
        return "too few fields; a project and its area are needed";
    if (!record->fields[layout->project][0])
        return "an area with no project";
    if (strlen(record->fields[layout->project]) > NAME_MOST_BYTES ||
        strlen(record->fields[layout->area]) > NAME_MOST_BYTES)
        return "a name over the limit of 1024 bytes";
    return NULL;
}

GHashTable *areas_load(const char *path, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);
    if (!lines)
        return NULL;
    struct layout layout = find_layout(lines);
    g_autoptr(Records) records = records_new((struct dialect){layout.delimiter.text, true});
    g_autoptr(GHashTable) areas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) spellings = spellings_new();

    g_autoptr(GError) fault = NULL;
    bool started = layout.header_line > 0;
    for (const struct record *record; !fault && (record = records_next(records, lines, &fault));) {
        bool title = !started && record_filled(record) == 1;
        if (record->line <= layout.header_line || title || record->fields[0][0] == '#' ||
            record_is_markup(record))
            continue;
        started = true;
        const char *problem = problem_with(record, &layout);
        if (problem)
            error_set(&fault, "%s:%zu: %s", lines_path(lines), record->line, problem);
        else if (record->fields[layout.area][0])
            g_hash_table_insert(areas, g_ascii_strdown(record->fields[layout.project], -1),
                                g_strdup(spelling_of(spellings, record->fields[layout.area])));
    }
    if (!lines_check_text(lines, error))
        return NULL;
    if (!fault && !started)
        error_set(&fault, "%s:1: no line has a project and its area", lines_path(lines));
    if (!fault)
        return g_steal_pointer(&areas);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}
