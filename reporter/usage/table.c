// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/table.h"

#include "reporter/model/numbering.h"
#include "schema/abi/instant.h"
#include "schema/base/keyed.h"

// Group 0 is the overall row.
struct builder {
    struct tally *tally;
    const struct table_plan *plan;
    struct table *table;
    struct keyed groups; // by their labels
    GString *key;
    GArray *members;  // the numbers of each cell's groups, cell after cell
    uint32_t *starts; // where each cell's are in `members`
};

size_t project_length(const char *account)
{
    return strcspn(account, "-");
}

static struct group *group_at(const struct builder *builder, uint32_t number)
{
    return &g_array_index(builder->table->groups, struct group, number);
}

static uint32_t member_at(const struct builder *builder, size_t index)
{
    return g_array_index(builder->members, uint32_t, index);
}

static uint32_t group_number(struct builder *builder, const char *first, const char *second)
{
    const char *key = first;
    if (second) {
        g_string_printf(builder->key, "%zu %s%s", strlen(first), first, second);
        key = builder->key->str;
    }
    uint32_t number = keyed_index(&builder->groups, key);
    const char **labels = group_at(builder, number)->labels;
    if (!labels[0]) {
        GStringChunk *strings = builder->table->strings;
        labels[0] = g_string_chunk_insert_const(strings, first);
        labels[1] = second ? g_string_chunk_insert_const(strings, second) : NULL;
    }
    return number;
}

static void join_groups(struct builder *builder, const struct cell *cell, GPtrArray *labels[2])
{
    const struct table_plan *plan = builder->plan;
    for (unsigned dimension = 0; dimension < 2; dimension++) {
        g_ptr_array_set_size(labels[dimension], 0);
        if (dimension < plan->dimensions)
            plan->label(plan->context, cell, dimension, labels[dimension]);
        else if (dimension > 0)
            g_ptr_array_add(labels[dimension], NULL);
    }

    g_array_append_val(builder->members, (uint32_t){0});
    sums_add(&group_at(builder, 0)->sums, &cell->sums);
    builder->table->overlapping |= labels[0]->len * labels[1]->len > 1;
    for (guint i = 0; i < labels[0]->len; i++) {
        for (guint j = 0; j < labels[1]->len; j++) {
            uint32_t number = group_number(builder, labels[0]->pdata[i], labels[1]->pdata[j]);
            g_array_append_val(builder->members, number);
            sums_add(&group_at(builder, number)->sums, &cell->sums);
        }
    }
}

static void assign_cells(struct builder *builder)
{
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    g_autoptr(GPtrArray) second = g_ptr_array_new();
    size_t count = tally_cell_count(builder->tally);
    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = tally_cell(builder->tally, i);
        if (builder->table->groups->len <= MOST_ROWS + 1 &&
            (cell->whole_nodes || !builder->plan->whole_nodes_only))
            join_groups(builder, cell, (GPtrArray *[]){first, second});
        builder->starts[i + 1] = builder->members->len;
    }
}

// Counts someone, known by a hash, in each of a cell's groups that has not met them yet.
static void count_once(struct builder *builder, struct numbering *met, size_t cell, uint64_t hash,
                       size_t offset)
{
    for (size_t j = builder->starts[cell]; j < builder->starts[cell + 1]; j++) {
        uint32_t number = member_at(builder, j);
        uint32_t before = met->count;
        if (numbering_find(met, scramble(hash + number)) == before)
            G_STRUCT_MEMBER(double, group_at(builder, number), offset) += 1;
    }
}

static void count_people(struct builder *builder)
{
    const struct table_plan *plan = builder->plan;
    struct numbering met = numbering_new();
    size_t count = 0;
    const struct cell_user *users = tally_users(builder->tally, &count);
    for (size_t i = 0; i < count; i++)
        count_once(builder, &met, users[i].cell, scramble((uintptr_t)users[i].user),
                   offsetof(struct group, users));
    for (size_t i = 0; i < tally_cell_count(builder->tally); i++) {
        const char *account = tally_cell(builder->tally, i)->facets[FACET_ACCOUNT];
        if (!account)
            continue;
        size_t length = plan->project_length ? plan->project_length(plan->context, account)
                                             : project_length(account);
        count_once(builder, &met, i, XXH3_64bits(account, length),
                   offsetof(struct group, projects));
    }
    numbering_clear(&met);
}

static void count_jobs(struct builder *builder)
{
    size_t count = 0;
    const uint32_t *visits = tally_visits(builder->tally, &count);
    size_t *last_jobs = g_new0(size_t, builder->table->groups->len);
    for (size_t i = 0, job = 0, jobs = 1; i < count; i++) {
        if (visits[i] & (VISIT_FIRST | VISIT_COUNT)) {
            job++;
            jobs = visits[i] & VISIT_COUNT ? visits[i++] >> VISIT_SHIFT : 1;
        }
        uint32_t cell = visits[i] >> VISIT_SHIFT;
        for (size_t j = builder->starts[cell]; j < builder->starts[cell + 1]; j++) {
            uint32_t number = member_at(builder, j);
            group_at(builder, number)->jobs += last_jobs[number] != job ? (double)jobs : 0;
            last_jobs[number] = job;
        }
    }
    g_free(last_jobs);
}

static void feed(const struct builder *builder, enum measure measure, struct quantiler *quantilers)
{
    size_t count = 0;
    const struct sample *samples = tally_samples(builder->tally, measure, &count);
    const uint32_t *members = (const uint32_t *)builder->members->data;
    const uint32_t *starts = builder->starts;
    for (size_t i = 0; i < count; i++) {
        struct sample sample = samples[i];
        for (size_t j = starts[sample.cell], end = starts[sample.cell + 1]; j < end; j++)
            quantiler_add(&quantilers[members[j]], &sample);
    }
}

static void find_spreads(struct builder *builder, enum measure measure)
{
    guint count = builder->table->groups->len;
    struct quantiler *quantilers = g_new(struct quantiler, count);
    for (guint i = 0; i < count; i++) {
        const struct sums *sums = &group_at(builder, i)->sums;
        struct known known = sums->known[measure];
        quantilers[i] = quantiler_start(
            known.steps, builder->plan->weigh_unknown_values ? sums->amount : known.amount);
    }
    if (builder->plan->measures >> measure & 1)
        feed(builder, measure, quantilers);
    for (guint i = 0; i < count; i++)
        group_at(builder, i)->spreads[measure] = quantiler_finish(&quantilers[i]);
    g_free(quantilers);
}

static int by_falling_usage(const void *left, const void *right)
{
    const struct group *a = left;
    const struct group *b = right;
    if (a->sums.amount != b->sums.amount)
        return a->sums.amount > b->sums.amount ? -1 : 1;
    int order = strcmp(a->labels[0], b->labels[0]);
    return order ? order : g_strcmp0(a->labels[1], b->labels[1]);
}

struct table *table_build(struct tally *tally, const struct table_plan *plan)
{
    struct table *table = g_new0(struct table, 1);
    table->groups = g_array_set_size(g_array_new(false, true, sizeof(struct group)), 1);
    table->strings = g_string_chunk_new(1024);

    struct keyed groups = keyed_open(table->groups);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(uint32_t));
    struct builder builder = {
        tally, plan, table, groups, key, members, g_new0(uint32_t, tally_cell_count(tally) + 1)};
    assign_cells(&builder);
    keyed_close(&builder.groups);
    count_people(&builder);
    if (plan->count_jobs)
        count_jobs(&builder);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        find_spreads(&builder, measure);
    g_free(builder.starts);

    table->overall = *group_at(&builder, 0);
    table->overall.labels[0] = "Overall";
    g_array_sort(g_array_remove_index(table->groups, 0), by_falling_usage);
    return table;
}

void table_free(void *data)
{
    struct table *table = data;
    g_array_unref(table->groups);
    g_string_chunk_free(table->strings);
    g_free(table);
}
