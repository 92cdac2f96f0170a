// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/scua/tables.h"

#include "reporter/render/grid.h"
#include "reporter/usage/report.h"
#include "schema/base/text.h"

static const char *const unit_headings[HELD_UNITS] = {"Nodeh", "Coreh", "GPUh"};

static const struct kind {
    const char *file;
    const char *key;
    enum dimension dimension;
    enum measure measure;
} kinds[] = {
    {"CodeSize", "Software", DIMENSION_APPLICATION, MEASURE_SIZE},
    {"CodePower", "Software", DIMENSION_APPLICATION, MEASURE_WATTS},
    {"AreaSize", "Area", DIMENSION_AREA, MEASURE_SIZE},
    {"ProjSize", "ProjectID", DIMENSION_PROJECT, MEASURE_SIZE},
    {"AreaPower", "Area", DIMENSION_AREA, MEASURE_WATTS},
    {"MotifSize", "Motif", DIMENSION_MOTIF, MEASURE_SIZE},
    {"MotifPower", "Motif", DIMENSION_MOTIF, MEASURE_WATTS},
    {"LangSize", "Language", DIMENSION_LANGUAGE, MEASURE_SIZE},
    {"LangPower", "Language", DIMENSION_LANGUAGE, MEASURE_WATTS},
    {"CPUFreqSize", "CPUFreq", DIMENSION_CPU_FREQUENCY, MEASURE_SIZE},
    {"CPUFreqPower", "CPUFreq", DIMENSION_CPU_FREQUENCY, MEASURE_WATTS},
    {0},
};

// One table in one of its four forms.
struct sheet {
    const struct scua_groups *groups;
    const struct kind *kind;
    const struct table *table;
    bool weighted;
    enum grid_form form;
};

static bool is_wanted(const struct scua_groups *groups, const struct kind *kind)
{
    const struct scua_options *options = groups->options;
    const bool wanted[DIMENSION_COUNT] = {
        [DIMENSION_APPLICATION] = true,
        [DIMENSION_AREA] = groups->selection->given.projects != NULL,
        [DIMENSION_PROJECT] = options->projects,
        [DIMENSION_MOTIF] = options->motifs,
        [DIMENSION_LANGUAGE] = options->languages,
        [DIMENSION_CPU_FREQUENCY] = options->frequencies,
    };
    return wanted[kind->dimension] && (kind->measure == MEASURE_SIZE || options->power);
}

void scua_groupings(struct scua_groups *groups, GArray *groupings)
{
    for (const struct kind *kind = kinds; kind->file; kind++)
        if (kind->measure == MEASURE_SIZE && is_wanted(groups, kind))
            g_array_append_val(groupings, ((struct grouping){{kind->dimension}, 1}));
}

// SCUA's markdown pads each heading by two.
static struct grid *start_grid(enum grid_form form, const char *const *headings)
{
    const char *padding = form == GRID_MARKDOWN ? "  " : "";
    g_autofree char *key = g_strconcat(headings[0], padding, NULL);
    struct grid *grid = grid_new();
    grid_text(grid, key);
    for (headings++; *headings; headings++)
        if (**headings)
            grid_number(grid, "%s%s", padding, *headings);
    grid_end_heading(grid);
    return grid;
}

static void add_figure(struct grid *grid, enum grid_form form, double value, int decimals)
{
    if (isfinite(value))
        grid_number(grid, "%.*f", decimals, value);
    else
        grid_number(grid, "%s", form == GRID_CSV ? "" : "nan");
}

static void add_group(struct grid *grid, const struct sheet *sheet, const struct group *group)
{
    const struct scua_groups *groups = sheet->groups;
    const struct spread *spread = &group->spreads[sheet->kind->measure];
    const struct sums *sums = &group->sums;
    int decimals = sheet->kind->measure == MEASURE_WATTS || groups->decimal_sizes;
    grid_text(grid, group->labels[0]);
    add_figure(grid, sheet->form, spread->least, decimals);
    for (int quartile = 0; quartile < 3; quartile++)
        add_figure(grid, sheet->form,
                   (sheet->weighted ? spread->by_weight : spread->by_count)[quartile], 1);
    add_figure(grid, sheet->form, spread->most, decimals);
    add_figure(grid, sheet->form, sums->steps, 0);
    add_figure(grid, sheet->form, sums->amount / 3600, 1);
    add_figure(grid, sheet->form, 100 * sums->amount / groups->overall.sums.amount, 1);
    if (groups->options->energy) {
        double joules = sums->joule_rows > 0 || groups->options->rules.as_scua ? sums->joules : NAN;
        add_figure(grid, sheet->form, joules / JOULES_PER_KWH, 1);
        add_figure(grid, sheet->form, 100 * joules / groups->overall.sums.joules, 1);
    }
    add_figure(grid, sheet->form, group->users, 0);
    add_figure(grid, sheet->form, group->projects, 0);
}

static void write_sheet(const void *data, FILE *out)
{
    const struct sheet *sheet = data;
    bool energy = sheet->groups->options->energy;
    g_autoptr(Grid) grid = start_grid(
        sheet->form, (const char *[]){sheet->kind->key, "Min", "Q1", "Median", "Q3", "Max", "Jobs",
                                      unit_headings[sheet->groups->selection->unit], "PercentUse",
                                      energy ? "kWh" : "", energy ? "PercentEnergy" : "", "Users",
                                      "Projects", NULL});
    add_group(grid, sheet, &sheet->table->overall);
    for (guint i = 0; i < sheet->table->groups->len; i++)
        add_group(grid, sheet, &g_array_index(sheet->table->groups, struct group, i));
    grid_write(grid, sheet->form, out);
}

static bool save_sheet(struct sheet sheet, enum grid_form form, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%s_%s%s.%s", sheet.groups->options->prefix, sheet.kind->file,
                        sheet.weighted ? "_weighted" : "", form == GRID_CSV ? "csv" : "md");
    sheet.form = form;
    return output_file_write(path, sheet.groups->options->access, write_sheet, &sheet, error);
}

static bool write_kind(struct scua_groups *groups, const struct kind *kind, GError **error)
{
    g_autoptr(Table) table = scua_table(groups, kind->dimension, kind->measure);
    if (table->groups->len > MOST_ROWS)
        return FAIL(error,
                    "the table by %s would be over the limit of %d rows; take a shorter period",
                    kind->key, MOST_ROWS);
    for (int weighted = 1; weighted >= 0; weighted--) {
        struct sheet sheet = {groups, kind, table, weighted, GRID_MARKDOWN};
        printf("\n## %s by %s: quartiles by %s\n\n",
               kind->measure == MEASURE_SIZE ? "Job size" : "Node power (W)", kind->key,
               weighted ? "usage" : "count");
        write_sheet(&sheet, stdout);
        if ((groups->options->csv && !save_sheet(sheet, GRID_CSV, error)) ||
            (groups->options->markdown && !save_sheet(sheet, GRID_MARKDOWN, error)))
            return false;
    }

    const struct sums *sums = &table->overall.sums;
    if (sums->amount > 0)
        printf(
            "\n%.1f%% of this usage has an energy reading, and %.1f%% a lost-time measurement.\n",
            100 * sums->known[MEASURE_WATTS].amount / sums->amount,
            100 * sums->measured_amount / sums->amount);
    if (table->overlapping)
        puts("A code counts in full under each of its motifs, so the rows overlap and can add up "
             "to over 100%.");
    return true;
}

static void write_unknown(const struct scua_groups *groups)
{
    g_autoptr(Grid) grid =
        start_grid(GRID_MARKDOWN, (const char *[]){"ExeName", "Usage", "Count", NULL});
    EACH_POINTER(const struct unknown_executable, unknown, groups->listed) {
        grid_text(grid, unknown->name);
        grid_number(grid, "%.1f", unknown->amount / 3600);
        grid_number(grid, "%.0f", unknown->steps);
    }
    printf("\n## Unknown executables with at least %g%% of the usage\n\n",
           100 * groups->options->threshold);
    grid_write(grid, GRID_MARKDOWN, stdout);
}

static double percent(double part, double whole)
{
    return part == 0 ? 0 : 100 * part / whole;
}

static void write_checks(const struct scua_groups *groups, const struct sums *all)
{
    const char *unit = unit_headings[groups->selection->unit];
    struct sums partial = {0};
    for (size_t i = 0; i < tally_cell_count(groups->tally); i++)
        if (!tally_cell(groups->tally, i)->whole_nodes)
            sums_add(&partial, &tally_cell(groups->tally, i)->sums);
    double unread_steps = all->steps - all->with_energy.steps;
    double unread = fmax(all->amount - all->with_energy.amount, 0);

    printf("\n## Quality of the energy data\n\n");
    printf("- Missing or rejected energy: %.0f steps (%.2f%%), %.1f %s (%.2f%%).\n", unread_steps,
           percent(unread_steps, all->steps), unread / 3600, unit, percent(unread, all->amount));
    printf("- On part of a node, and left out of the power tables: %.0f steps (%.2f%%), %.1f %s "
           "(%.2f%%)",
           partial.steps, percent(partial.steps, all->steps), partial.amount / 3600, unit,
           percent(partial.amount, all->amount));
    if (partial.joule_rows > 0)
        printf(", %.1f kWh (%.2f%%)", partial.joules / JOULES_PER_KWH,
               percent(partial.joules, all->joules));
    puts(".");
}

bool scua_write_tables(struct scua_groups *groups, GError **error)
{
    struct selection *selection = groups->selection;
    const struct group *all = &groups->overall;
    g_autofree char *scope = selection_scope(selection);
    g_autofree char *escaped = text_markdown(scope ? scope : "");
    printf("# Slurm code usage analysis%s%s\n\n", scope ? ": " : "", escaped);
    printf("%.0f steps of %.0f jobs. The Jobs column counts steps.%s\n", all->sums.steps, all->jobs,
           groups->options->rules.as_scua ? " The arithmetic is SCUA's, with its known faults."
                                          : "");

    write_unknown(groups);
    if (groups->options->power)
        write_checks(groups, &all->sums);
    for (const struct kind *kind = kinds; kind->file; kind++)
        if (is_wanted(groups, kind) && !write_kind(groups, kind, error))
            return false;
    tally_notes(&all->sums, selection->labeller, selection->notes);
    return true;
}
