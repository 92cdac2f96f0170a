// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/report.h"

#include <math.h>

#include "schema/base/order.h"

enum { MOST_PROJECTS_NAMED = 8 };

struct report *report_new(void)
{
    struct report *report = g_new(struct report, 1);
    *report = (struct report){
        .period = PERIOD_ALL,
        .rates = {false, NAN, NAN, NULL},
        .groupings = g_array_new(false, false, sizeof(struct grouping)),
        .tables = g_ptr_array_new_with_free_func(table_free),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .unknown = unknown_new(),
    };
    return report;
}

void report_free(struct report *report)
{
    g_free(report->scope);
    g_array_unref(report->groupings);
    g_ptr_array_unref(report->tables);
    g_ptr_array_unref(report->notes);
    unknown_clear(&report->unknown);
    g_free(report);
}

unsigned report_facets(const struct report *report)
{
    unsigned facets = 1U << FACET_LEDGER;
    EACH(const struct grouping, grouping, report->groupings) {
        for (unsigned j = 0; j < grouping->count; j++)
            facets |= 1U << dimensions[grouping->by[j]].facet;
    }
    return facets;
}

struct labelling {
    struct labeller *labeller;
    const struct grouping *grouping;
};

static void label(void *context, const struct cell *cell, unsigned dimension, GPtrArray *labels)
{
    const struct labelling *labelling = context;
    labeller_label(labelling->labeller, cell, labelling->grouping->by[dimension], labels);
}

static size_t length_of_project(void *context, const char *account)
{
    return labeller_project_length(((const struct labelling *)context)->labeller, account);
}

struct ordering {
    const struct grouping *grouping;
    GHashTable *ranks; // of the first labels, by their largest group
};

// Sizes and times both start with a number.
static int by_own_order(const char *a, const char *b)
{
    int order =
        ORDER((unsigned long)strtol(a, NULL, 10) - 1, (unsigned long)strtol(b, NULL, 10) - 1);
    return order ? order : strcmp(a, b);
}

// Groups with one first label stay together, months come in order, and what is no program last.
static int by_labels(const void *left, const void *right, void *context)
{
    const struct ordering *ordering = context;
    const struct group *a = left;
    const struct group *b = right;
    if (a->labels[0] != b->labels[0] && dimension_is_ordered(ordering->grouping->by[0]))
        return by_own_order(a->labels[0], b->labels[0]);
    int order = (label_for_people(a->labels[0]) != a->labels[0]) -
                (label_for_people(b->labels[0]) != b->labels[0]);
    if (order)
        return order;
    if (a->labels[0] != b->labels[0])
        return GPOINTER_TO_INT(g_hash_table_lookup(ordering->ranks, a->labels[0])) -
               GPOINTER_TO_INT(g_hash_table_lookup(ordering->ranks, b->labels[0]));
    bool ordered =
        ordering->grouping->count == 2 && dimension_is_ordered(ordering->grouping->by[1]);
    return ordered ? by_own_order(a->labels[1], b->labels[1]) : 0;
}

static void order_groups(struct table *table, const struct grouping *grouping)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    for (guint i = table->groups->len; i-- > 0;)
        g_hash_table_insert(ranks, (char *)g_array_index(table->groups, struct group, i).labels[0],
                            GUINT_TO_POINTER(i));
    g_array_sort_with_data(table->groups, by_labels, &(struct ordering){grouping, ranks});
}

static char *unlisted_projects_note(const struct labeller *labeller)
{
    g_autoptr(GList) projects =
        g_list_sort(g_hash_table_get_keys(labeller->unlisted_projects), (GCompareFunc)strcmp);
    if (!projects)
        return NULL;
    GString *note = g_string_new("Projects with no research area count as " LABEL_UNKNOWN ":");
    const GList *item = projects;
    for (int i = 0; item && i < MOST_PROJECTS_NAMED; item = item->next, i++)
        g_string_append_printf(note, "%s %s", i ? "," : "", (const char *)item->data);
    if (item)
        g_string_append_printf(note, " and %u more", g_list_length((GList *)item));
    return g_string_free(g_string_append_c(note, '.'), false);
}

void tally_notes(const struct sums *sums, const struct labeller *labeller, GPtrArray *notes)
{
    if (sums->simulated_rows > 0)
        g_ptr_array_add(notes, g_strdup("Energy and power include readings of simulated sensors."));
    if (sums->rejected_readings > 0)
        g_ptr_array_add(
            notes,
            g_strdup_printf("Steps whose energy reading cannot be true, and is left out: %.0f.",
                            sums->rejected_readings));
    if (sums->unknown_amounts > 0)
        g_ptr_array_add(
            notes, g_strdup_printf(
                       "Rows that lack the count needed for this unit, and add no usage: %.0f.",
                       sums->unknown_amounts));
    char *unlisted = unlisted_projects_note(labeller);
    if (unlisted)
        g_ptr_array_add(notes, unlisted);
}

struct table *report_plain_table(struct tally *tally, struct labeller *labeller,
                                 enum dimension dimension)
{
    struct grouping grouping = {{dimension}, 1};
    return table_build(tally,
                       &(struct table_plan){label, length_of_project,
                                            &(struct labelling){labeller, &grouping}, 1,
                                            .count_jobs = dimension == DIMENSION_APPLICATION});
}

void report_fill(struct report *report, struct tally *tally, struct labeller *labeller)
{
    EACH(const struct grouping, grouping, report->groupings) {
        struct table *table =
            table_build(tally, &(struct table_plan){
                                   .label = label,
                                   .project_length = length_of_project,
                                   .context = &(struct labelling){labeller, grouping},
                                   .dimensions = grouping->count,
                                   .measures = (1U << MEASURE_COUNT) - 1,
                                   .count_jobs = true,
                               });
        order_groups(table, grouping);
        g_ptr_array_add(report->tables, table);
    }
    tally_notes(&((const struct table *)report->tables->pdata[0])->overall.sums, labeller,
                report->notes);
}

// With no usage to weigh by, each step weighs the same.
static const double *quartiles(const struct group *group, enum measure measure)
{
    const struct spread *spread = &group->spreads[measure];
    return group->sums.known[measure].amount > 0 ? spread->by_weight : spread->by_count;
}

struct figures report_figures(const struct report *report, const struct table *table,
                              const struct group *group)
{
    const struct sums *sums = &group->sums;
    const struct sums *all = &table->overall.sums;
    double hours = sums->amount == 0 && sums->unknown_amounts > 0 ? NAN : sums->amount / 3600;
    double kwh = sums->joule_rows > 0 ? sums->joules / JOULES_PER_KWH : NAN;
    const struct ledger *ledger = &sums->ledger;
    double core_hours = ledger_total(ledger) > 0 || hours == 0 ? 1 / 3600.0 : NAN;
    bool known = ledger->seconds[CLASS_UNKNOWN] < ledger_total(ledger) || sums->measured_amount > 0;
    double wasted_hours = known ? sums->wasted_amount / 3600 : NAN;
    double lost_hours =
        sums->measured_amount > 0 ? sums_lost_amount(sums, report->unit) / 3600 : NAN;
    double lost_kwh = sums->lost_joule_rows > 0 ? sums->lost_joules / JOULES_PER_KWH : NAN;
    const double *size = quartiles(group, MEASURE_SIZE);
    const double *watts = quartiles(group, MEASURE_WATTS);
    return (struct figures){
        .steps = sums->steps,
        .jobs = group->jobs,
        .users = group->users,
        .projects = group->projects,
        .hours = hours,
        .usage_percent = 100 * hours * 3600 / all->amount,
        .nodes_median = quartiles(group, MEASURE_NODES)[1],
        .size_min = group->spreads[MEASURE_SIZE].least,
        .size_q1 = size[0],
        .size_median = size[1],
        .size_q3 = size[2],
        .size_max = group->spreads[MEASURE_SIZE].most,
        .kwh = kwh,
        .energy_percent = 100 * kwh * JOULES_PER_KWH / all->joules,
        .watts_min = group->spreads[MEASURE_WATTS].least,
        .watts_q1 = watts[0],
        .watts_median = watts[1],
        .watts_q3 = watts[2],
        .watts_max = group->spreads[MEASURE_WATTS].most,
        .energy_coverage = 100 * sums->known[MEASURE_WATTS].amount / sums->amount,
        .lost_percent = 100 * sums->lost_amount / sums->measured_amount,
        .lost_hours = lost_hours,
        .lost_kwh = lost_kwh,
        .measured_percent = 100 * sums->measured_amount / sums->amount,
#define X(identifier, name, ...) \
    .name##_core_hours = ledger->seconds[CLASS_##identifier] * core_hours,
        LEDGER_CLASSES(X)
#undef X
            .wasted_hours = wasted_hours,
        .wasted_percent = 100 * wasted_hours / hours,
        .wasted_kwh = known && sums->joule_rows > 0 ? sums->wasted_joules / JOULES_PER_KWH : NAN,
        .wasted_cost = isnan(wasted_hours) ? NAN : sums->wasted_cost,
        .cost = isnan(hours) ? NAN : sums->cost,
        .lost_cost = isnan(lost_hours) ? NAN : sums->lost_cost,
        .energy_cost = kwh * report->rates.cost_per_kwh,
        .lost_energy_cost = lost_kwh * report->rates.cost_per_kwh,
        .co2_kg = kwh * report->rates.co2_kg_per_kwh,
        .lost_co2_kg = lost_kwh * report->rates.co2_kg_per_kwh,
    };
}

bool report_has_figure(const struct report *report, size_t offset)
{
    if (offset >= offsetof(struct figures, co2_kg))
        return !isnan(report->rates.co2_kg_per_kwh);
    if (offset >= offsetof(struct figures, energy_cost))
        return !isnan(report->rates.cost_per_kwh);
    return offset < offsetof(struct figures, cost) || report->rates.has_price;
}
