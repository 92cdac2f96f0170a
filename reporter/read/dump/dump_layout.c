// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/dump/dump_layout.h"

#include "reporter/read/text/delimiter.h"

enum { PREVIEW_LINES = 50, SCUA_FIELDS = 13, SCUA_NODES_FIELD = 4 };

#define SCUA_COLUMNS_BEFORE_GPUS \
    "JobID,ExeName,User,Account,Nodes,NTasks,Runtime,State,Energy,MaxRSS,MeanRSS,CPUFreq,"

static const char *const column_headings[COLUMN_COUNT] = {
#define X(identifier, headings, ...) headings,
    DUMP_COLUMNS(X)
#undef X
};

static void place_text(struct dump_layout *layout, const char *key, size_t place)
{
    static const char *const keys[] = {[TEXT_CONSTRAINTS] = "constraints",
                                       [TEXT_FOLDER] = "workdir",
                                       [TEXT_COMMAND] = "submitline",
                                       "jobname",
                                       "comment",
                                       "admincomment",
                                       "systemcomment",
                                       "extra",
                                       "container",
                                       "stdin",
                                       "stdout",
                                       "stderr"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && layout->text_count < LAYOUT_MOST_TEXTS; i++)
        if (strcmp(key, keys[i]) == 0)
            layout->texts[layout->text_count++] = (struct free_text){place, MIN(i, TEXT_ANY)};
}

// Returns how many of the headings it knows.
static size_t place_columns(struct dump_layout *layout, char *const *headings, size_t count)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    layout->field_count = count;
    layout->text_count = 0;
    for (size_t i = 0; i < MIN(count, RECORD_MOST_FIELDS); i++) {
        g_autofree char *heading = g_strndup(headings[i], strcspn(headings[i], "%")); // JobName%30
        g_autofree char *key = heading_key(heading);
        place_text(layout, key, i);
        if (!g_hash_table_contains(places, key))
            g_hash_table_insert(places, g_steal_pointer(&key), GSIZE_TO_POINTER(i + 1));
    }

    size_t known = 0;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        g_autofree char *lower = g_ascii_strdown(column_headings[column], -1);
        g_auto(GStrv) names = g_strsplit(lower, " ", 0);
        layout->places[column] = -1;
        for (char **name = names; *name && !layout_has(layout, column); name++)
            layout->places[column] = GPOINTER_TO_INT(g_hash_table_lookup(places, *name)) - 1;
        known += layout_has(layout, column);
        layout->has_measurements |=
            layout_has(layout, column) && column >= COLUMN_RANKS && column <= COLUMN_SIMULATED;
    }
    layout->of_scua = g_hash_table_contains(places, "exename") || layout_has(layout, COLUMN_STEP);
    layout->elapsed_by_clock =
        g_hash_table_contains(places, "elapsed") && !g_hash_table_contains(places, "elapsedraw");
    layout->exact_numbers =
        strcmp(layout->delimiter, ",") == 0 &&
        (layout_has(layout, COLUMN_VERSION) || layout_has(layout, COLUMN_NODE_SECONDS));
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

static Records *records_for(const struct dump_layout *layout)
{
    return records_new((struct dialect){layout->delimiter, layout->quoting});
}

static bool is_command(const char *line)
{
    const char *option = strstr(line, " -");
    return option && (g_ascii_isalpha(option[2]) || option[2] == '-');
}

// Returns how many of the line's headings are known.
static size_t cut_header(struct dump_layout *layout, const char *delimiter, const char *line)
{
    *layout = with_delimiter(delimiter, line);
    g_autoptr(Records) records = records_for(layout);
    const struct record *record = records_split(records, line);
    return place_columns(layout, record->fields, record->count);
}

// Of delimiters that find as many headings, ^|^ is better than |, and :: than :.
static size_t score_header(const char *delimiter, const void *line)
{
    struct dump_layout layout;
    size_t known = cut_header(&layout, delimiter, line);
    return known << 32 | (LINE_MOST_BYTES + 1 - layout.field_count) << 8 | strlen(delimiter);
}

static size_t read_header(struct dump_layout *layout, const char *line, const char *given)
{
    struct delimiter delimiter;
    delimiter_guess(&delimiter, given, line, score_header, line);
    return cut_header(layout, delimiter.text, line);
}

static bool find_header(struct dump_layout *best, char **preview, const char *given)
{
    size_t most_known = 1;
    for (size_t i = 0; preview[i] && most_known <= 2; i++) {
        struct dump_layout layout = {0};
        size_t known = read_header(&layout, preview[i], given);
        // A title may give the command that made the dump.
        if (known > most_known && !is_command(preview[i])) {
            most_known = known;
            *best = layout;
            best->header_line = i + 1;
        }
    }
    return most_known > 1;
}

bool dump_layout_of_header(struct dump_layout *layout, const char *line, const char *delimiter)
{
    bool may_be = strcasestr(line, "elapsed") || strcasestr(line, "runtime") ||
                  strcasestr(line, "start") || strcasestr(line, "job");
    size_t known = may_be && !is_command(line) ? read_header(layout, line, delimiter) : 0;
    return known > 2 || (known == 2 && !dump_layout_lacks(layout));
}

struct headless {
    char **lines;
    size_t field_count;
};

// By the lines that it cuts rightly. In a tie, ^|^ is better than sacct's |, and that than the
// rest.
static size_t score_rows(const char *delimiter, const void *context)
{
    const struct headless *dump = context;
    struct dump_layout layout = with_delimiter(delimiter, "");
    size_t fitting = 0;
    for (char **line = dump->lines; *line; line++) {
        g_autoptr(Records) records = records_for(&layout);
        const struct record *record = records_split(records, *line);
        fitting += record->count >= dump->field_count && record->count <= dump->field_count + 1 &&
                   record_filled(record) <= dump->field_count;
    }
    return fitting << 8 | (strlen(delimiter) > 2 ? strlen(delimiter) : delimiter[0] == '|');
}

// Returns how many lines have `count` fields.
static size_t fit_delimiter(struct dump_layout *layout, char **preview, const char *given,
                            size_t count)
{
    struct delimiter delimiter;
    size_t score = delimiter_guess(&delimiter, given, preview[0], score_rows,
                                   &(struct headless){preview, count});
    *layout = with_delimiter(delimiter.text, "");
    return score >> 8;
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

const char *dump_layout_lacks(const struct dump_layout *layout)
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

bool dump_layout_has_long_field(const struct dump_layout *layout, char *const *fields)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (column != COLUMN_NODE_LIST &&
            strlen(layout_field(layout, fields, column)) > FIELD_MOST_BYTES)
            return true;
    return false;
}

static bool is_blank(char **preview)
{
    for (; *preview; preview++)
        if ((*preview)[strspn(*preview, " \t")])
            return false;
    return true;
}

#define SACCT_COMMAND                                                                           \
    "sacct -aDP -o JobID,JobName,User,Account,Partition,QOS,State,Start,End,ElapsedRaw,NNodes," \
    "NCPUS,NodeList,AllocTRES,ConsumedEnergyRaw"

// sacct's other forms.
static bool check_form(char **preview, const char *path, GError **error)
{
    size_t first = 0;
    while (preview[first] && !preview[first][strspn(preview[first], " \t")])
        first++;
    if (!preview[first] ||
        !g_regex_match_simple("^\\s*(\\{|\\[\\s*(\\{|$)|%YAML|(meta|jobs):\\s*$)", preview[first],
                              0, 0))
        return true;
    return FAIL(error, "%s:%zu: JSON or YAML is not read; make a dump with: " SACCT_COMMAND, path,
                first + 1);
}

static bool explain_no_header(const struct lines *lines, char **preview, GError **error)
{
    struct dump_layout layout = {0};
    if (!lines_check_text(lines, error))
        return false;
    if (find_header(&layout, preview, " "))
        return FAIL(error,
                    "%s:%zu: columns of fixed width, in which sacct cuts names and ids short; "
                    "run sacct again with -P",
                    lines_path(lines), layout.header_line);
    return FAIL(
        error, "%s:1: found no header; give what sacct -P prints, or give --columns or --delimiter",
        lines_path(lines));
}

bool dump_layout_find(struct dump_layout *layout, const struct lines *lines, const char *columns,
                      const char *delimiter, GError **error)
{
    g_auto(GStrv) preview = lines_preview(lines, PREVIEW_LINES);
    const char *path = lines_path(lines);
    if (!check_form(preview, path, error))
        return false;
    bool has_header = find_header(layout, preview, delimiter);
    if (columns) {
        struct dump_layout named = {0};
        place_listed_columns(&named, columns);
        if (!has_header && fit_delimiter(layout, preview, delimiter, named.field_count) == 0 &&
            !is_blank(preview))
            return FAIL(error,
                        "%s:1: no line has the %zu fields that --columns names; if it is right, "
                        "give --delimiter, or run sacct with -P",
                        path, named.field_count);
        place_listed_columns(layout, columns);
    } else if (!has_header && !fit_scua(layout, preview, delimiter) && !is_blank(preview)) {
        return explain_no_header(lines, preview, error);
    } else if (is_blank(preview)) {
        // No option needs a column that an empty file lacks.
        place_listed_columns(layout, "User,Account,Partition,QOS,Start,Elapsed,NNodes,NGPUS");
    }

    const char *lacking = dump_layout_lacks(layout);
    return !lacking ||
           FAIL(error, "%s:%zu: a dump needs %s", path, MAX(layout->header_line, 1), lacking);
}
