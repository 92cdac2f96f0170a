// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/overview_text.h"

#include "reporter/render/report_tables.h"
#include "schema/base/text.h"

enum { TOP_ROWS = 5 };

struct page {
    const struct report *report;
    const struct overview *overview;
    struct document document;
    const struct table *applications;
    struct figures all;
    GPtrArray *lacking; // static texts
    GStringChunk *strings;
};

// Takes over a text, and keeps it as long as the page.
static const char *kept(const struct page *page, char *text)
{
    const char *copy = g_string_chunk_insert(page->strings, text);
    g_free(text);
    return copy;
}

static const char *amount(const struct page *page, double value)
{
    return kept(page,
                text_grouped(value >= 1000 ? g_strdup_printf("%.0f", value) : text_amount(value)));
}

static const char *whole(const struct page *page, double value)
{
    return kept(page, text_grouped(g_strdup_printf("%.0f", value)));
}

static const char *days_of(const struct page *page, struct period period)
{
    struct period month = month_around(period.start);
    if (period.start == month.start && period.end == month.end)
        return kept(page, g_strdup(time_text(period.start, "%B %Y").text));
    return kept(page, g_strdup_printf("%s to %s", time_text(period.start, "%F").text,
                                      time_text(MAX(period.end - 1, period.start), "%F").text));
}

static bool lacks(const struct page *page, bool is_lacking, const char *what)
{
    if (is_lacking)
        g_ptr_array_add(page->lacking, (char *)what);
    return is_lacking;
}

// For a label in one dimension, or for the whole report if that is NULL.
static char *address(const struct page *page, enum dimension dimension, const char *label,
                     enum link_target target)
{
    return links_address(page->document.links, (struct grouping){{dimension}, label != NULL},
                         (const char *[]){label, NULL}, target);
}

static void write_lead(const struct page *page)
{
    const struct overview_period *own = &page->overview->periods[PERIOD_THIS];
    const struct figures *all = &page->all;
    struct period period = {own->period.start > 0 ? own->period.start : own->jobs.start,
                            own->period.end < INT64_MAX ? own->period.end : own->jobs.end};
    GString *text = g_string_new(NULL);
    if (page->overview->machine)
        g_string_printf(text, "On %s, ", page->overview->machine);
    g_string_append_printf(text, "%s job%s ", whole(page, all->jobs), plural(all->jobs));
    if (all->users > 0)
        g_string_append_printf(text, "of %s user%s ", whole(page, all->users), plural(all->users));
    g_string_append_printf(text, "used %s %s", amount(page, all->hours),
                           kept(page, unit_words(page->report->unit, "{unit}-hours")));
    if (period.start > DAY_SECONDS && period.start < period.end)
        g_string_append_printf(text, " (%s)", days_of(page, period));
    if (!isnan(all->wasted_percent))
        g_string_append_printf(text, ". %s%.1f%% of that was wasted",
                               all->unknown_core_hours > 0 ? "At least " : "", all->wasted_percent);
    document_paragraph(page->document, g_string_free(g_string_append_c(text, '.'), false));
}

static void write_capacity(const struct page *page)
{
    struct capacity capacity = page->overview->capacity;
    double total = capacity_total(capacity);
    if (page->report->scope || lacks(page, total == 0, "the machine's capacity"))
        return;
    document_paragraph(
        page->document,
        g_strdup_printf(
            "Of the machine's %s core-hours, %.1f%% were allocated, %.1f%% down and %.1f%% idle.",
            amount(page, total / 3600), 100 * capacity.allocated / total,
            100 * capacity.down / total, 100 * capacity.idle / total));
}

static void write_costs(const struct page *page)
{
    const struct figures *all = &page->all;
    const struct rates *rates = &page->report->rates;
    const char *currency =
        kept(page, g_strconcat(rates->currency ? " " : "", rates->currency, NULL));
    g_autoptr(GString) text = g_string_new(NULL);
    if (!lacks(page, !rates->has_price || isnan(all->cost), "the cost of usage"))
        g_string_append_printf(text, "The usage cost %s%s. ", amount(page, all->cost), currency);
    if (!lacks(page, isnan(all->kwh), "energy")) {
        g_string_append_printf(text, "It took %s kWh", amount(page, all->kwh));
        if (page->applications->overall.sums.simulated_rows > 0)
            g_string_append(text, " (simulated)");
        if (!isnan(all->energy_cost))
            g_string_append_printf(text, ", worth %s%s", amount(page, all->energy_cost), currency);
        if (!lacks(page, isnan(all->co2_kg), "CO2"))
            g_string_append_printf(text, ", or %s kg of CO2", amount(page, all->co2_kg));
        if (all->energy_coverage < 99.95)
            g_string_append_printf(text, ", counting only the %.1f%% of usage that has a reading",
                                   all->energy_coverage);
        g_string_append_c(text, '.');
    }
    if (text->len > 0)
        document_paragraph(page->document, g_strchomp(g_strdup(text->str)));
}

static void write_ledger(const struct page *page)
{
    static const char *const meanings[CLASS_COUNT] = {"Working",
                                                      "Busy, with waits not measured",
                                                      "Lost, waiting for a few late ranks",
                                                      "Waiting for messages, or briefly",
                                                      "Stalled",
                                                      "Reading and writing files",
                                                      "Idle inside a step",
                                                      "Unused by any step",
                                                      "Unknown"};
    const struct ledger *ledger = &page->applications->overall.sums.ledger;
    if (lacks(page, !(ledger_sum(ledger, CLASS_WORKING, CLASS_UNUSED) > 0),
              "how the allocated time was used"))
        return;
    g_autoptr(Grid) grid = grid_new();
    grid_text(grid, "Time");
    grid_number(grid, "Core-hours");
    grid_number(grid, "Share");
    grid_end_heading(grid);
    for (enum ledger_class i = 0; i < CLASS_COUNT; i++) {
        if (!(ledger->seconds[i] > 1e-6 * ledger_total(ledger)))
            continue;
        grid_text(grid, meanings[i]);
        grid_number(grid, "%s", amount(page, ledger->seconds[i] / 3600));
        grid_link(grid, address(page, 0, NULL, TO_JOBS));
        grid_number(grid, "%.1f%%", 100 * ledger->seconds[i] / ledger_total(ledger));
    }
    document_heading(page->document, 2, g_strdup("Where the allocated time went"));
    document_grid(page->document, grid);
}

static void write_top(const struct page *page, const struct table *table, enum dimension dimension,
                      const char *heading)
{
    g_autoptr(Grid) grid = grid_new();
    grid_text(grid, heading);
    grid_number(grid, "Share");
    grid_end_heading(grid);
    guint shown = 0;
    EACH(const struct group, group, table->groups) {
        if (label_for_people(group->labels[0]) == group->labels[0] && shown++ < TOP_ROWS) {
            grid_text(grid, group->labels[0]);
            grid_link(grid, address(page, dimension, group->labels[0], TO_REPORT));
            grid_number(grid, "%.1f%%", 100 * group->sums.amount / table->overall.sums.amount);
            grid_link(grid, address(page, dimension, group->labels[0], TO_JOBS));
        }
    }
    if (shown > 0)
        document_grid(page->document, grid);
}

static void write_tops(const struct page *page)
{
    const GArray *areas = page->overview->areas->groups;
    document_heading(page->document, 2, g_strdup("What used the most"));
    document_markup(page->document, "<div class=\"side-by-side\">");
    write_top(page, page->applications, DIMENSION_APPLICATION, "Top applications");
    write_top(page, page->overview->motifs, DIMENSION_MOTIF, "Top motifs");
    if (!lacks(page,
               areas->len == 1 &&
                   text_is(g_array_index(areas, struct group, 0).labels[0], LABEL_UNKNOWN),
               "research areas"))
        write_top(page, page->overview->areas, DIMENSION_AREA, "Top research areas");
    document_markup(page->document, "</div>\n");
}

static const struct group *group_named(const struct table *table, const char *label)
{
    EACH(const struct group, group, table->groups)
        if (strcmp(group->labels[0], label) == 0)
            return group;
    return NULL;
}

static double percent_in(const struct table *table, const char *label)
{
    const struct group *group = group_named(table, label);
    return group ? 100 * group->sums.amount / table->overall.sums.amount : 0;
}

// The application whose share changed most, if that is by a point or more.
static void add_mover(const struct page *page, const struct overview_period *earlier, GString *text)
{
    const struct table *tables[] = {page->applications, earlier->applications};
    const char *mover = NULL;
    double most = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        EACH(const struct group, group, tables[i]->groups) {
            double change = fabs(percent_in(tables[0], group->labels[0]) -
                                 percent_in(tables[1], group->labels[0]));
            if (group->sums.amount < tables[i]->overall.sums.amount / 100)
                break;
            if (change > most + 1e-9 && label_for_people(group->labels[0]) == group->labels[0]) {
                most = change;
                mover = group->labels[0];
            }
        }
    }
    if (mover)
        g_string_append_printf(text,
                               "Since %s, the share of %s changed most: from %.1f%% to %.1f%%. ",
                               days_of(page, earlier->period), mover, percent_in(tables[1], mover),
                               percent_in(tables[0], mover));
    if (earlier->jobs.start - earlier->period.start >
        (earlier->period.end - earlier->period.start) / 10)
        g_string_append_printf(text, "The first job of %s is from %s. ",
                               days_of(page, earlier->period),
                               time_text(earlier->jobs.start, "%F").text);
}

static void add_change_row(const struct page *page, struct grid *grid, const char *name,
                           size_t offset)
{
    bool is_share = offset == offsetof(struct figures, wasted_percent);
    const char *(*write)(const struct page *, double) =
        offset == offsetof(struct figures, jobs) ? whole : amount;
    double now = G_STRUCT_MEMBER(const double, &page->all, offset);
    if (isnan(now) || !report_has_figure(page->report, offset))
        return;
    grid_text(grid, kept(page, unit_words(page->report->unit, name)));
    grid_number(grid, "%s", write(page, now));
    for (unsigned i = PERIOD_BEFORE; i < OVERVIEW_PERIODS; i++) {
        const struct table *table = page->overview->periods[i].applications;
        if (!table)
            continue;
        struct figures figures = report_figures(page->report, table, &table->overall);
        double then = G_STRUCT_MEMBER(double, &figures, offset);
        double change = is_share ? now - then : 100 * (now / then - 1);
        grid_number(grid, "%s", write(page, then));
        if (isfinite(change))
            grid_number(grid, "%c%s%s", change < 0 ? '-' : '+',
                        kept(page, text_grouped(g_strdup_printf("%.1f", fabs(change)))),
                        is_share ? " points" : "%");
        else
            grid_number(grid, "-");
    }
}

static void write_changes(const struct page *page)
{
    const struct overview_period *periods = page->overview->periods;
    lacks(page, !periods[PERIOD_BEFORE].applications, "the period before");
    lacks(page, !periods[PERIOD_LAST_YEAR].applications && periods[PERIOD_LAST_YEAR].period.end > 0,
          "the same period last year");
    if (!periods[PERIOD_BEFORE].applications && !periods[PERIOD_LAST_YEAR].applications)
        return;
    g_autoptr(Grid) grid = grid_new();
    GString *note = g_string_new(NULL);
    grid_text(grid, "Figure");
    grid_number(grid, "This period");
    for (unsigned i = PERIOD_BEFORE; i < OVERVIEW_PERIODS; i++) {
        if (periods[i].applications) {
            grid_number(grid, "%s", days_of(page, periods[i].period));
            grid_number(grid, "Change");
            add_mover(page, &periods[i], note);
        }
    }
    grid_end_heading(grid);
    add_change_row(page, grid, "{Unit}-hours", offsetof(struct figures, hours));
    add_change_row(page, grid, "Jobs", offsetof(struct figures, jobs));
    add_change_row(page, grid, "Wasted %", offsetof(struct figures, wasted_percent));
    add_change_row(page, grid, "kWh read", offsetof(struct figures, kwh));
    add_change_row(page, grid, "Cost", offsetof(struct figures, cost));
    document_heading(page->document, 2, g_strdup("What changed"));
    document_grid(page->document, grid);
    document_note(page->document, g_strchomp(g_string_free(note, false)));
}

static void write_savings(const struct page *page)
{
    static const char *const wastes[WASTE_KINDS] = {
        "were lost to imbalance. Dividing the work more evenly would save them.",
        "went on waiting for messages or in stalls. Running on fewer nodes may save part of that.",
        "went on waiting for files. Writing less, or less often, may save part of that.",
        "were held and not used. Asking only for what is used would save them."};
    struct saving savings[MOST_SAVINGS];
    size_t count = overview_savings(page->overview, savings);
    if (count == 0)
        return;
    document_heading(page->document, 2, g_strdup("The largest savings to be had"));
    for (size_t i = 0; i < count; i++) {
        const char *label = savings[i].application;
        const char *who = text_is(label, LABEL_OUTSIDE) ? "Jobs, while no step ran"
                          : text_is(label, LABEL_UNKNOWN)
                              ? "Programs that the catalog does not know"
                          : label_for_people(label) != label ? "Scripts that ran no step"
                                                             : label;
        document_item(page->document,
                      g_strdup_printf("%s: %s core-hours (%.1f%% of all) %s", who,
                                      amount(page, savings[i].core_seconds / 3600),
                                      100 * savings[i].core_seconds /
                                          ledger_total(&page->applications->overall.sums.ledger),
                                      wastes[savings[i].waste]),
                      address(page, DIMENSION_APPLICATION, label, TO_JOBS), i == 0);
    }
    document_item(page->document, NULL, NULL, false);
}

// NULL if none is known.
static struct grid *waits_grid(const struct page *page)
{
    g_autoptr(Grid) grid = grid_new();
    double jobs = 0;
    grid_text(grid, "Job size");
    for (const char *const *heading = (const char *[]){"Jobs started", "Median, minutes",
                                                       "Nine in ten within", "Longest", NULL};
         *heading; heading++)
        grid_number(grid, "%s", *heading);
    grid_end_heading(grid);
    for (unsigned size = 0; size < SIZE_CLASSES; size++) {
        struct queue_waits waits = overview_waits(page->overview, size);
        jobs += waits.jobs;
        if (waits.jobs == 0)
            continue;
        grid_text(grid, size_class_name(size));
        grid_number(grid, "%s", whole(page, waits.jobs));
        grid_number(grid, "%s", amount(page, waits.median_seconds / 60));
        grid_number(grid, "%s", amount(page, waits.ninth_decile_seconds / 60));
        grid_number(grid, "%s", amount(page, waits.most_seconds / 60));
    }
    return lacks(page, jobs == 0, "waits in the queue") ? NULL : g_steal_pointer(&grid);
}

static void write_lacking(const struct page *page)
{
    lacks(page, isnan(page->all.lost_percent), "lost time");
    g_ptr_array_add(page->lacking, NULL);
    g_autofree char *list = g_strjoinv("; ", (char **)page->lacking->pdata);
    if (list[0])
        document_note(page->document, g_strdup_printf("Not known, and so left out: %s.", list));
    if (page->report->rejected_rows > 0)
        document_note(
            page->document,
            g_strdup(
                "Some rows of the input could not be read, and are not counted: see the notes."));
}

void overview_write(const struct report *report, const struct overview *overview,
                    struct document document)
{
    const struct table *applications = overview->periods[PERIOD_THIS].applications;
    if (!(applications->overall.sums.amount > 0))
        return;
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    struct page page = {report,
                        overview,
                        document,
                        applications,
                        report_figures(report, applications, &applications->overall),
                        lacking,
                        g_string_chunk_new(1024)};
    document_markup(document, "<div class=\"overview\">\n");
    write_lead(&page);
    write_capacity(&page);
    write_costs(&page);
    write_ledger(&page);
    write_tops(&page);
    write_changes(&page);
    write_savings(&page);
    g_autoptr(Grid) waits = waits_grid(&page);
    write_lacking(&page);
    document_markup(document, "</div>\n");
    if (waits) {
        document_heading(document, 2, g_strdup("Waits in the queue, by job size"));
        document_grid(document, waits);
        document_note(document, g_strdup("In minutes, from when a job could first have started; "
                                         "from its submission, where a file has only that."));
    }
    g_string_chunk_free(page.strings);
}
