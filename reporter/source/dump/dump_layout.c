// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/source/dump/dump_layout.h"

enum { PREVIEW_LINES = 50, SCUA_FIELDS = 13, SCUA_NODES_FIELD = 4 };

#define SCUA_COLUMNS_BEFORE_GPUS \
    "JobID,ExeName,User,Account,Nodes,NTasks,Runtime,State,Energy,MaxRSS,MeanRSS,CPUFreq,"

static const char *const column_headings[COLUMN_COUNT] = {
#define X(identifier, headings) headings,
    DUMP_COLUMNS(X)
#undef X
};

static const char *const free_texts[] = {"jobname",       "comment", "admincomment",
                                         "systemcomment", "workdir", "constraints",
                                         "submitline",    "extra",   NULL};

// Returns how many of the headings it knows.
static size_t place_columns(struct dump_layout *layout, char *const *headings, size_t count)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    layout->field_count = count;
    layout->text_count = 0;
    for (size_t i = MIN(count, RECORD_MOST_FIELDS); i-- > 0;) {
        g_autofree char *heading = g_strndup(headings[i], strcspn(headings[i], "%")); // JobName%30
        char *key = heading_key(heading);
        if (g_strv_contains(free_texts, key) && layout->text_count < LAYOUT_MOST_TEXTS)
            layout->texts[layout->text_count++] = i;
        g_hash_table_insert(places, key, GSIZE_TO_POINTER(i + 1));
    }

    size_t known = 0;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        g_auto(GStrv) names = g_strsplit(column_headings[column], " ", 0);
        layout->places[column] = -1;
        for (char **name = names; *name && !layout_has(layout, column); name++)
            layout->places[column] = GPOINTER_TO_INT(g_hash_table_lookup(places, *name)) - 1;
        known += layout_has(layout, column);
    }
    layout->of_scua = g_hash_table_contains(places, "exename") || layout_has(layout, COLUMN_STEP);
    return known;
}

static size_t place_listed_columns(struct dump_layout *layout, const char *columns)
{
    g_auto(GStrv) headings = g_strsplit_set(columns, ",|", 0);
    return place_columns(layout, headings, g_strv_length(headings));
}

// sacct quotes nothing, so with its usual delimiters a quote is just a character, unless a
// spreadsheet has been at the header.
static struct dump_layout with_delimiter(const char *delimiter, const char *line)
{
    struct dump_layout layout = {.quoting = (!delimiter[1] && strchr(",;\t", delimiter[0])) ||
                                            line[0] == '"'};
    g_strlcpy(layout.delimiter, delimiter, sizeof layout.delimiter);
    return layout;
}

// Whatever follows the line's first word, then the usual ones.
static char **delimiters_for(const char *line, const char *given)
{
    if (given)
        return g_strdupv((char *[]){(char *)given, NULL});
    const char *start = line + strspn(line, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.+");
    g_autofree char *first =
        g_strndup(start, MIN(strcspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "\" "), 8));
    return g_strdupv((char *[]){"|", "::", ",", ";", "\t", first[0] ? first : NULL, NULL});
}

static Records *records_for(const struct dump_layout *layout)
{
    return records_new((struct dialect){layout->delimiter, layout->quoting});
}

static bool find_header(struct dump_layout *best, char **preview, const char *given)
{
    size_t most_known = 1;
    for (size_t i = 0; preview[i] && most_known <= 2; i++) {
        g_auto(GStrv) delimiters = delimiters_for(preview[i], given);
        for (char **delimiter = delimiters; *delimiter; delimiter++) {
            struct dump_layout layout = with_delimiter(*delimiter, preview[i]);
            g_autoptr(Records) records = records_for(&layout);
            const struct record *record = records_split(records, preview[i]);
            size_t known = place_columns(&layout, record->fields, record->count);
            layout.header_line = i + 1;
            if (known > most_known ||
                (known == most_known && known > 1 && layout.field_count < best->field_count)) {
                most_known = known;
                *best = layout;
            }
        }
    }
    return most_known > 1;
}

// The delimiter that cuts the most lines into `count` fields. Returns how many it does.
static size_t fit_delimiter(struct dump_layout *best, char **preview, const char *given,
                            size_t count)
{
    size_t most_fitting = 0;
    g_auto(GStrv) delimiters = delimiters_for(preview[0] ? preview[0] : "", given);
    for (char **delimiter = delimiters; *delimiter; delimiter++) {
        struct dump_layout layout = with_delimiter(*delimiter, "");
        size_t fitting = 0;
        for (size_t i = 0; preview[i]; i++) {
            g_autoptr(Records) records = records_for(&layout);
            const struct record *record = records_split(records, preview[i]);
            fitting += record->count >= count && record->count <= count + 1 &&
                       record_filled(record) <= count;
        }
        if (fitting > most_fitting || delimiter == delimiters) {
            most_fitting = fitting;
            *best = layout;
        }
    }
    return most_fitting;
}

// SCUA goes by position, so its dumps may have any first line, or begin with a step.
static bool fit_scua(struct dump_layout *layout, char **preview, const char *given)
{
    size_t count = SCUA_FIELDS;
    while (fit_delimiter(layout, preview, given, count) == 0)
        if (++count > SCUA_FIELDS + 1)
            return false;
    place_listed_columns(layout, count == SCUA_FIELDS ? SCUA_COLUMNS_BEFORE_GPUS "SubJobID"
                                                      : SCUA_COLUMNS_BEFORE_GPUS "NGPUS,SubJobID");
    for (size_t i = 0; preview[i]; i++) {
        g_autoptr(Records) records = records_for(layout);
        const struct record *record = records_split(records, preview[i]);
        char *const *fields = record->fields;
        bool is_step = record->count >= count && g_ascii_isdigit(fields[0][0]) &&
                       g_ascii_isdigit(fields[SCUA_NODES_FIELD][0]) &&
                       g_ascii_isalpha(fields[SCUA_NODES_FIELD + 3][0]);
        if (!g_ascii_isdigit(fields[0][0]))
            layout->header_line = i + 1;
        if (is_step)
            return layout->quoting;
    }
    return false;
}

static const char *what_is_lacking(const struct dump_layout *layout)
{
    if (layout->field_count > RECORD_MOST_FIELDS)
        return "at most 512 columns";
    if (!layout_has(layout, COLUMN_ELAPSED) &&
        !(layout_has(layout, COLUMN_START) && layout_has(layout, COLUMN_END)))
        return layout->of_scua ? "a column Runtime"
                               : "a column ElapsedRaw or Elapsed, or Start and End";
    if (!layout_has(layout, COLUMN_NODES) && !layout_has(layout, COLUMN_CPUS) &&
        !layout_has(layout, COLUMN_TRES))
        return layout->of_scua ? "a column Nodes" : "a column NNodes, NCPUS or AllocTRES";
    return NULL;
}

static bool is_blank(char **preview)
{
    for (; *preview; preview++)
        if ((*preview)[strspn(*preview, " \t")])
            return false;
    return true;
}

bool dump_layout_find(struct dump_layout *layout, const struct lines *lines, const char *columns,
                      const char *delimiter, GError **error)
{
    g_auto(GStrv) preview = lines_preview(lines, PREVIEW_LINES);
    const char *path = lines_path(lines);
    bool has_header = find_header(layout, preview, delimiter);
    if (columns) {
        struct dump_layout named = {0};
        place_listed_columns(&named, columns);
        if (!has_header && fit_delimiter(layout, preview, delimiter, named.field_count) == 0 &&
            !is_blank(preview))
            return FAIL(error,
                        "%s:1: no line has the %zu fields that --columns names; if it is right, "
                        "give --delimiter",
                        path, named.field_count);
        place_listed_columns(layout, columns);
    } else if (!has_header && !fit_scua(layout, preview, delimiter) && !is_blank(preview)) {
        return FAIL(error,
                    "%s:1: found no header of sacct's or SCUA's; name the columns with --columns",
                    path);
    } else if (is_blank(preview)) {
        place_listed_columns(layout, SCUA_COLUMNS_BEFORE_GPUS "SubJobID");
    }

    const char *lacking = what_is_lacking(layout);
    return !lacking ||
           FAIL(error, "%s:%zu: a dump needs %s", path, MAX(layout->header_line, 1), lacking);
}
