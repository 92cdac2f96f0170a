// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/report_query.h"

#include "reporter/query/feed.h"
#include "reporter/query/feed_slurm.h"
#include "schema/base/order.h"

enum { MOST_PARTITIONS_NAMED = 8 };

// Takes the usage of one period.
struct reading {
    struct report *report;
    struct overview *overview; // or NULL
    unsigned period;
    struct tally *tally;
    int64_t now;
    bool lists_unknown;
};

static void take_usage(void *context, struct usage *usage)
{
    struct reading *reading = context;
    if (reading->lists_unknown)
        unknown_add(&reading->report->unknown, usage, reading->report->unit);
    tally_add(reading->tally, usage);
}

static void take_job(void *context, const struct job *job)
{
    struct reading *reading = context;
    overview_add_job(reading->overview, reading->period, job, reading->now);
}

static void take_cell(void *context, const struct cell *cell)
{
    struct reading *reading = context;
    struct usage usage = {cell->kind, .name = cell->facets[FACET_PROGRAM],
                          .application = cell->application};
    usage.amounts[reading->report->unit] = cell->sums.amount;
    if (reading->lists_unknown)
        unknown_add(&reading->report->unknown, &usage, reading->report->unit);
}

static void take_indexed(void *context, const struct indexed_job *job)
{
    struct reading *reading = context;
    overview_add_indexed(reading->overview, reading->period, job);
}

static void note_unpriced(struct report *report, struct tally *tally)
{
    g_autoptr(GPtrArray) partitions = g_ptr_array_new();
    for (size_t i = 0; i < tally_cell_count(tally) && partitions->len < MOST_PARTITIONS_NAMED;
         i++) {
        const struct cell *cell = tally_cell(tally, i);
        const char *name =
            cell->facets[FACET_PARTITION] ? cell->facets[FACET_PARTITION] : "one that is not named";
        if (isnan(cell->sums.cost) &&
            !g_ptr_array_find_with_equal_func(partitions, name, g_str_equal, NULL))
            g_ptr_array_add(partitions, (char *)name);
    }
    g_ptr_array_sort(partitions, order_texts);
    g_ptr_array_add(partitions, NULL);
    g_autofree char *names = g_strjoinv(", ", (char **)partitions->pdata);
    if (names[0])
        g_ptr_array_add(
            report->notes,
            g_strdup_printf(
                "The cost of a row is unknown if it has usage of a partition with no rate: %s.",
                names));
}

static void fill_overview(struct overview *overview, const struct reading *readings,
                          struct selection *selection)
{
    struct labeller *labeller = selection->labeller;
    for (unsigned i = 0; i < OVERVIEW_PERIODS; i++)
        if (i == PERIOD_THIS || overview->periods[i].has_whole_job)
            overview->periods[i].applications =
                report_plain_table(readings[i].tally, labeller, DIMENSION_APPLICATION);
    overview->motifs = report_plain_table(readings[PERIOD_THIS].tally, labeller, DIMENSION_MOTIF);
    overview->areas = report_plain_table(readings[PERIOD_THIS].tally, labeller, DIMENSION_AREA);
    if (!selection->given.input) {
        overview->machine = selection->config->cluster;
        if (!readings->report->scope)
            overview->capacity = feed_capacity(selection);
    }
}

static bool read_periods(struct reading *readings, struct selection *selection, GError **error)
{
    struct report *report = readings->report;
    struct overview *overview = readings->overview;
    struct usage_target targets[OVERVIEW_PERIODS];
    size_t count = 0;
    for (unsigned i = 0; i < (overview ? OVERVIEW_PERIODS : 1); i++) {
        struct period period = overview ? overview->periods[i].period : selection->period;
        struct rolled_sinks rolled = {selection->viewer ? &readings[i] : NULL, readings[i].tally,
                                      take_cell, .take_job = overview ? take_indexed : NULL};
        if (period.start < period.end)
            targets[count++] = (struct usage_target){
                period, {take_usage, &readings[i]}, overview ? take_job : NULL, rolled};
    }
    if (!feed_periods(selection, targets, count, error))
        return false;
    for (unsigned i = 0; i < OVERVIEW_PERIODS; i++) {
        if (!tally_check_size(readings[i].tally, error))
            return false;
        if (report->rates.has_price)
            tally_price(readings[i].tally, selection->config);
    }

    unknown_finish(&report->unknown);
    report->rejected_rows = (double)selection->rejected_rows;
    g_ptr_array_extend_and_steal(report->notes, g_steal_pointer(&selection->notes));
    note_unpriced(report, readings->tally);
    report_fill(report, readings->tally, selection->labeller);
    if (overview)
        fill_overview(overview, readings, selection);
    return true;
}

static bool check_rows(const struct report *report, GError **error)
{
    size_t rows = 0;
    EACH_POINTER(const struct table, table, report->tables)
        rows += table->groups->len;
    return rows <= MOST_ROWS ||
           FAIL(error,
                "the tables would be over the limit of %d rows; take a shorter period, or "
                "fewer groupings",
                MOST_ROWS);
}

bool report_read(struct report *report, struct overview *overview, struct selection *selection,
                 GError **error)
{
    unsigned facets = report_facets(report);
    selection->by_month = facets >> FACET_MONTH & 1;
    selection->by_week = facets >> FACET_WEEK & 1;
    if (!selection_open(selection, error))
        return false;
    const struct config *config = selection->config;
    selection->labeller->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    selection->labeller->parents = selection->filter.parents;
    selection->labeller->level = selection->level;
    report->unit = selection->unit;
    report->period = selection->period;
    report->scope = selection_scope(selection);
    report->rates =
        (struct rates){config_has_price(config, report->unit), config->report.cost_per_kwh,
                       config->report.co2_kg_per_kwh, config->report.currency};

    unsigned always = 1U << FACET_LEDGER | (unsigned)report->rates.has_price << FACET_PARTITION;
    struct reading readings[OVERVIEW_PERIODS];
    for (unsigned i = 0; i < OVERVIEW_PERIODS; i++)
        readings[i] = (struct reading){
            report, overview, i, tally_new(report->unit, always | (i == PERIOD_THIS ? facets : 0)),
            time(NULL),
            // Jobs' names often hold their owners'.
            i == PERIOD_THIS && !selection->given.anonymise};
    bool read = read_periods(readings, selection, error);
    for (unsigned i = 0; i < OVERVIEW_PERIODS; i++)
        tally_free(readings[i].tally);
    return read && check_rows(report, error);
}
