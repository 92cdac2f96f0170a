// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/dump/surplus.h"

#include <xxhash.h>

enum { MOST_READINGS = 5000, FOR_KNOWN_LABEL = 2, FOR_WRONG_FORM = -3 };

static const enum column labels[] = {COLUMN_USER, COLUMN_ACCOUNT, COLUMN_PARTITION, COLUMN_QOS,
                                     COLUMN_CLUSTER};

struct surplus {
    const struct dump_layout *layout;
    GHashTable *known_labels; // by their hashes
    GString *texts[LAYOUT_MOST_TEXTS];
    char *fields[RECORD_MOST_FIELDS];
};

// One way to read a row: how many delimiters each text holds. Any that are left end the row.
struct reading {
    size_t held[LAYOUT_MOST_TEXTS];
    int score;
    int precedence;   // among those of the same score
    uint64_t outcome; // a hash of the fields that are used
};

struct search {
    struct surplus *surplus;
    char *const *fields;
    size_t tried;
    bool found;
    bool tied;
    bool rivalled; // a reading of the same score has another outcome
    struct reading best;
};

struct surplus *surplus_new(const struct dump_layout *layout)
{
    struct surplus *surplus = g_new0(struct surplus, 1);
    surplus->layout = layout;
    surplus->known_labels = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < LAYOUT_MOST_TEXTS; i++)
        surplus->texts[i] = g_string_new(NULL);
    return surplus;
}

void surplus_free(struct surplus *surplus)
{
    for (size_t i = 0; i < LAYOUT_MOST_TEXTS; i++)
        g_string_free(surplus->texts[i], true);
    g_hash_table_unref(surplus->known_labels);
    g_free(surplus);
}

static void *label_key(enum column column, const char *text, const struct sacct_row *row)
{
    return GSIZE_TO_POINTER(XXH3_64bits_withSeed(text, strlen(text), 2 * column + row->is_step));
}

void surplus_learn(struct surplus *surplus, char *const *fields, const struct sacct_row *row)
{
    const struct dump_layout *layout = surplus->layout;
    for (size_t i = 0; layout->text_count > 1 && i < G_N_ELEMENTS(labels); i++)
        if (layout_has(layout, labels[i]))
            g_hash_table_add(surplus->known_labels,
                             label_key(labels[i], layout_field(layout, fields, labels[i]), row));
}

// Fills in surplus->fields.
static void arrange(struct surplus *surplus, char *const *fields, const struct reading *reading)
{
    const struct dump_layout *layout = surplus->layout;
    for (size_t place = 0, text = 0; place < layout->field_count; place++) {
        surplus->fields[place] = *fields++;
        if (text == layout->text_count || layout->texts[text].place != place)
            continue;
        GString *joined = g_string_assign(surplus->texts[text], surplus->fields[place]);
        for (size_t i = 0; i < reading->held[text]; i++)
            g_string_append(g_string_append(joined, layout->delimiter), *fields++);
        surplus->fields[place] = joined->str;
        text++;
    }
}

static bool has_form(enum text_kind kind, const char *text)
{
    g_autofree char *word = g_strndup(text, strcspn(text, " \n"));
    switch (text[0] ? kind : TEXT_ANY) {
    case TEXT_CONSTRAINTS:
        return strcmp(word, text) == 0 && text[0] != '|' && !g_str_has_suffix(text, "|") &&
               !strchr(text, '/');
    case TEXT_FOLDER:
        return text[0] == '/';
    case TEXT_COMMAND:
        return (text[0] == '/' || !strchr(word, '|')) &&
               (g_str_has_suffix(word, "sbatch") || g_str_has_suffix(word, "srun") ||
                g_str_has_suffix(word, "salloc"));
    default:
        return true;
    }
}

static bool is_digits(const char *text, const char *ends)
{
    return g_ascii_isdigit(text[0]) && strchr(ends, text[strspn(text, G_CSET_DIGITS)]);
}

// Between commas, 1,024 is two fields, and the row would fit if a number were taken for a word.
static bool takes_number_for_word(const struct surplus *surplus, const struct reading *reading)
{
    const struct dump_layout *layout = surplus->layout;
    bool shifted = false;
    for (size_t i = 0; i < layout->text_count; i++) {
        const char *text = surplus->texts[i]->str;
        const char *comma = reading->held[i] > 0 ? strrchr(text, ',') : NULL;
        if (comma && (is_digits(text, ",") || is_digits(comma + 1, "")))
            return true;
        shifted |= comma != NULL;
    }
    for (size_t i = 0; shifted && i < G_N_ELEMENTS(labels); i++)
        if (is_digits(layout_field(layout, surplus->fields, labels[i]), ""))
            return true;
    return false;
}

// False if the reading cannot be right.
static bool judge(const struct surplus *surplus, struct reading *reading)
{
    const struct dump_layout *layout = surplus->layout;
    struct sacct_row row;
    if (sacct_row_parse(layout, surplus->fields, &row, &(const char *){NULL}) ||
        dump_layout_has_long_field(layout, surplus->fields) ||
        (layout->delimiter[0] == ',' && takes_number_for_word(surplus, reading)))
        return false;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        const char *text = layout_field(layout, surplus->fields, column);
        if (column != COLUMN_NAME && strchr(text, '\n'))
            return false;
        reading->outcome = XXH3_64bits_withSeed(text, strlen(text), reading->outcome);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        const char *text = layout_field(layout, surplus->fields, labels[i]);
        if (g_hash_table_contains(surplus->known_labels, label_key(labels[i], text, &row)))
            reading->score += FOR_KNOWN_LABEL;
        else if (strpbrk(text, " /"))
            reading->score += FOR_WRONG_FORM;
    }
    for (size_t i = 0; i < layout->text_count; i++)
        if (!has_form(layout->texts[i].kind, surplus->texts[i]->str))
            reading->score += FOR_WRONG_FORM;
    return true;
}

static void try_reading(struct search *search, struct reading reading)
{
    search->tried++;
    arrange(search->surplus, search->fields, &reading);
    const struct reading *best = &search->best;
    if (!judge(search->surplus, &reading) || (search->found && reading.score < best->score))
        return;
    bool ties = search->found && reading.score == best->score;
    bool differs = ties && reading.outcome != best->outcome;
    search->rivalled = ties && (search->rivalled || differs);
    if (ties && reading.precedence <= best->precedence) {
        search->tied |= differs && reading.precedence == best->precedence;
        return;
    }
    search->found = true;
    search->tied = false;
    search->best = reading;
}

// Tries each way to share `left` delimiters among the texts from `text` on.
// NOLINTNEXTLINE(misc-no-recursion)
static void share_out(struct search *search, struct reading reading, size_t text, size_t left)
{
    const struct dump_layout *layout = search->surplus->layout;
    if (text == layout->text_count) {
        try_reading(search, reading);
        return;
    }
    size_t least = text + 1 == layout->text_count ? left : 0;
    bool is_constraints =
        layout->texts[text].kind == TEXT_CONSTRAINTS && layout->delimiter[0] == '|';
    for (size_t held = least; held <= left && search->tried <= MOST_READINGS; held++) {
        reading.held[text] = held;
        if (is_constraints)
            reading.precedence = (int)held;
        share_out(search, reading, text + 1, left - held);
    }
}

enum fit surplus_fit(struct surplus *surplus, char *const *fields, size_t count,
                     struct sacct_row *row)
{
    const struct dump_layout *layout = surplus->layout;
    struct search search = {surplus, .fields = fields};
    size_t filled = count;
    while (filled > layout->field_count && !fields[filled - 1][0])
        filled--;
    // Spreadsheets pad rows with empty fields.
    if (filled == layout->field_count)
        try_reading(&search, (struct reading){.precedence = INT_MAX});
    if (layout->text_count > 0)
        share_out(&search, (struct reading){0}, 0, count - layout->field_count);
    if (!search.found || search.tied || search.tried > MOST_READINGS)
        return FIT_NONE;

    arrange(surplus, fields, &search.best);
    sacct_row_parse(layout, surplus->fields, row, &(const char *){NULL});
    return search.rivalled && search.best.precedence != INT_MAX ? FIT_LIKELY : FIT_CLEAR;
}
