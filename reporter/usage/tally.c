// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/tally.h"

#include "reporter/usage/tally_private.h"
#include "schema/abi/instant.h"

// The cells, and the tables of sizes and users, outgrow the cache. Rows reach them in batches, so
// that the misses of a batch overlap.
enum { MOST_PENDING = 32 };

// At about 250 bytes each.
enum { MOST_CELLS = 2 * 1000 * 1000 };

// What is needed of a row once its texts are gone.
struct pending {
    const struct application *application;
    const char *facets[FACET_COUNT]; // kept texts
    enum usage_kind kind;
    bool whole_nodes;
    uint64_t hash;
    uint64_t size_hash;
    uint64_t user_hash;
    uint64_t job_number;
    const char *user;
    double values[MEASURE_COUNT];
    double amount;
    double joules;
    double lost_share;
    bool counted;
    bool pooled;
    bool simulated;
    bool energy_rejected;
    uint32_t cell;
    uint32_t size;
    struct ledger ledger;
    double wasted_share;
};

void sums_add(struct sums *restrict sums, const struct sums *restrict more)
{
    for (size_t at = 0; at < sizeof *sums; at += sizeof(double))
        G_STRUCT_MEMBER(double, sums, at) += G_STRUCT_MEMBER(const double, more, at);
}

struct tally *tally_new(enum unit unit, unsigned facets)
{
    struct tally *tally = g_new(struct tally, 1);
    *tally = (struct tally){
        .unit = unit,
        .facets = (facets | 1U << FACET_ACCOUNT) & ~(1U << FACET_LEDGER),
        .with_ledger = facets >> FACET_LEDGER & 1,
        .seed = numbering_seed(),
        .cells = g_array_new(false, false, sizeof(struct cell)),
        .sizes = g_array_new(false, false, sizeof(struct size)),
        .users = g_array_new(false, false, sizeof(struct cell_user)),
        .cell_numbers = numbering_new(),
        .size_numbers = numbering_new(),
        .user_numbers = numbering_new(),
        .text_numbers = numbering_new(),
        .texts = g_ptr_array_new_with_free_func(g_free),
        .pending = g_new0(struct pending, MOST_PENDING),
        .watt_numbers = numbering_new(),
    };
    return tally;
}

void tally_free(struct tally *tally)
{
    g_array_unref(tally->cells);
    g_array_unref(tally->sizes);
    g_array_unref(tally->users);
    numbering_clear(&tally->cell_numbers);
    numbering_clear(&tally->size_numbers);
    numbering_clear(&tally->user_numbers);
    numbering_clear(&tally->text_numbers);
    numbering_clear(&tally->watt_numbers);
    g_ptr_array_unref(tally->texts);
    g_free(tally->pending);
    g_free(tally->visits.items);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        g_free(tally->samples[measure].items);
    g_free(tally);
}

static const char *facet_of(const struct usage *usage, unsigned facet)
{
    static const size_t offsets[FACET_COUNT] = {
        offsetof(struct usage, name),          offsetof(struct usage, user),
        offsetof(struct usage, account),       offsetof(struct usage, partition),
        offsetof(struct usage, qos),           offsetof(struct usage, state),
        offsetof(struct usage, cpu_frequency), offsetof(struct usage, month),
        offsetof(struct usage, week),          offsetof(struct usage, cluster),
    };
    if (facet == FACET_PROGRAM)
        return usage_program(usage);
    if (facet == FACET_SIZE) {
        double nodes = usage->job_nodes > 0 ? usage->job_nodes : usage->nodes;
        return nodes > 0 ? size_class_name(size_class(nodes)) : NULL;
    }
    return G_STRUCT_MEMBER(const char *, usage, offsets[facet]);
}

static struct sums *sums_of(const struct tally *tally, uint32_t cell)
{
    return &g_array_index(tally->cells, struct cell, cell).sums;
}

static void add_sums(struct sums *sums, const struct pending *row)
{
    double amount = row->amount;
    double steps = row->counted;
    sums->steps += steps;
    sums->amount += amount;
    if (!isnan(row->joules)) {
        sums->joules += row->joules;
        sums->joule_rows++;
        sums->with_energy.steps += steps;
        sums->with_energy.amount += amount;
    }
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!isnan(row->values[measure])) {
            sums->known[measure].steps += steps;
            sums->known[measure].amount += amount;
        }
    }
    if (!isnan(row->lost_share)) {
        sums->measured_amount += amount;
        sums->lost_amount += amount * row->lost_share;
        if (!isnan(row->joules)) {
            sums->lost_joules += row->joules * row->lost_share;
            sums->lost_joule_rows++;
        }
    }
    if (row->pooled)
        sums->lost_joules = NAN;
    if (row->energy_rejected)
        sums->rejected_readings += steps;
    if (row->simulated)
        sums->simulated_rows++;
}

static void add_visit(struct tally *tally, uint64_t job_number, uint32_t cell)
{
    bool new_job = tally->visits.count == 0 || job_number != tally->job_number;
    uint32_t visit = cell << VISIT_SHIFT | (new_job ? VISIT_FIRST : 0);
    if (new_job || cell != tally->visited_cell)
        PILE_NEXT(&tally->visits, uint32_t) = visit;
    tally->job_number = job_number;
    tally->visited_cell = cell;
}

static uint32_t find_cell(struct tally *tally, const struct pending *row)
{
    uint32_t number = numbering_find(&tally->cell_numbers, row->hash);
    if (number == tally->cells->len) {
        struct cell cell = {row->application, .kind = row->kind, .whole_nodes = row->whole_nodes};
        memcpy(cell.facets, row->facets, sizeof cell.facets);
        g_array_append_val(tally->cells, cell);
    }
    return number;
}

static void find_size(struct tally *tally, struct pending *row)
{
    row->size = numbering_find(&tally->size_numbers, row->size_hash);
    if (row->size == tally->sizes->len) {
        struct size size = {row->values[MEASURE_SIZE], row->values[MEASURE_NODES],
                            .cell = find_cell(tally, row)};
        g_array_append_val(tally->sizes, size);
    }
    __builtin_prefetch(&g_array_index(tally->sizes, struct size, row->size).amount);
}

static inline void add_user(struct tally *tally, const struct pending *row)
{
    if (row->user && numbering_find(&tally->user_numbers, row->user_hash) == tally->users->len)
        g_array_append_val(tally->users, ((struct cell_user){row->cell, row->user}));
}

static void add_size_and_user(struct tally *tally, struct pending *row)
{
    struct size *size = &g_array_index(tally->sizes, struct size, row->size);
    size->amount += isnan(row->amount) ? 0 : row->amount;
    size->steps += row->counted;
    row->cell = size->cell;
    for (size_t at = 0;
         at < (tally->with_ledger ? sizeof(struct sums) : offsetof(struct sums, ledger)); at += 64)
        __builtin_prefetch((char *)sums_of(tally, row->cell) + at);
    add_user(tally, row);
}

static void count_row(struct tally *tally, struct pending *row)
{
    struct sums *sums = sums_of(tally, row->cell);
    if (isnan(row->amount)) {
        sums->unknown_amounts++;
        row->amount = 0;
    }
    add_sums(sums, row);
    if (tally->with_ledger) {
        ledger_add(&sums->ledger, &row->ledger, 1);
        sums->wasted_amount += row->amount * row->wasted_share;
        sums->wasted_joules += fmax(row->joules, 0) * row->wasted_share;
    }
    add_visit(tally, row->job_number, row->cell);
    if (!isnan(row->values[MEASURE_WATTS]))
        PILE_NEXT(&tally->samples[MEASURE_WATTS], struct sample) =
            (struct sample){row->values[MEASURE_WATTS], row->amount, row->cell, row->counted};
}

static void add_pending(struct tally *tally)
{
    struct pending *end = tally->pending + tally->pending_count;
    for (struct pending *row = tally->pending; row < end; row++)
        find_size(tally, row);
    for (struct pending *row = tally->pending; row < end; row++)
        add_size_and_user(tally, row);
    for (struct pending *row = tally->pending; row < end; row++)
        count_row(tally, row);
    tally->pending_count = 0;
}

// Equal texts give the same pointer.
static inline const char *keep_text(struct tally *tally, const char *text)
{
    if (!text)
        return NULL;
    uint32_t number = numbering_find(&tally->text_numbers, hash_text(tally->seed, text));
    if (number == tally->texts->len)
        g_ptr_array_add(tally->texts, g_strdup(text));
    return tally->texts->pdata[number];
}

// These fill in what tells a row's cell from others.

static inline void start_key(const struct tally *tally, struct pending *row,
                             const struct application *application, enum usage_kind kind,
                             bool whole_nodes)
{
    row->application = application;
    row->kind = kind;
    row->whole_nodes = whole_nodes;
    row->hash = scramble(tally->seed ^ ((uintptr_t)application << 3 | kind << 1 | whole_nodes));
}

static inline void add_to_key(struct tally *tally, struct pending *row, unsigned facet,
                              const char *text)
{
    row->facets[facet] = text && text[0] ? keep_text(tally, text) : NULL;
    row->hash = scramble(row->hash + (uintptr_t)row->facets[facet]);
}

static inline void keep_user(struct tally *tally, struct pending *row, const char *user)
{
    row->user = keep_text(tally, user);
    row->user_hash = scramble(row->hash + (uintptr_t)row->user);
}

static inline uint64_t hash_of_size(uint64_t cell_hash, double size, double nodes)
{
    return XXH3_64bits_withSeed((double[]){size, nodes}, 2 * sizeof size, cell_hash);
}

#define EACH_FACET(facet, tally)                           \
    for (unsigned facet##s = (tally)->facets, (facet) = 0; \
         facet##s && ((facet) = (unsigned)__builtin_ctz(facet##s), 1); facet##s &= facet##s - 1)

struct place_in_tally tally_add_cell(struct tally *tally, const struct cell *cell)
{
    tally->overflowed |= tally->cells->len == MOST_CELLS;
    if (tally->overflowed)
        return (struct place_in_tally){.cell = NO_CELL};
    struct pending row = {0};
    start_key(tally, &row, cell->application, cell->kind, cell->whole_nodes);
    EACH_FACET(facet, tally)
        add_to_key(tally, &row, facet, cell->facets[facet]);
    keep_user(tally, &row, cell->facets[FACET_USER]);
    row.cell = find_cell(tally, &row);
    add_user(tally, &row);
    sums_add(sums_of(tally, row.cell), &cell->sums);
    return (struct place_in_tally){row.cell, row.hash};
}

void tally_add_size(struct tally *tally, struct place_in_tally place, struct size size)
{
    uint32_t number =
        numbering_find(&tally->size_numbers, hash_of_size(place.hash, size.size, size.nodes));
    size.cell = place.cell;
    if (number == tally->sizes->len) {
        g_array_append_val(tally->sizes, size);
    } else {
        g_array_index(tally->sizes, struct size, number).amount += size.amount;
        g_array_index(tally->sizes, struct size, number).steps += size.steps;
    }
}

static void keep_ledger(const struct usage *usage, struct pending *row)
{
    double seconds = fmax(usage->amounts[UNIT_CORE], 0);
    double lost = seconds * fmax(usage->lost_share, 0);
    row->ledger =
        usage->ledger
            ? *usage->ledger
            : (struct ledger){{[CLASS_LOST] = lost, [CLASS_UNKNOWN] = seconds - lost}, lost};
    row->wasted_share = fmax(usage_wasted_share(usage), 0);
}

void tally_add(void *data, struct usage *usage)
{
    struct tally *tally = data;
    double size = tally->unit == UNIT_GPU ? usage->gpus : usage->cores;
    double amount = usage->amounts[tally->unit];
    if (usage->kind == USAGE_OUTSIDE && !(amount > 0))
        return; // what was idle is of another unit
    if (G_UNLIKELY(tally->cells->len == MOST_CELLS)) {
        tally->overflowed = true;
        return;
    }

    struct pending *row = &tally->pending[tally->pending_count++];
    start_key(tally, row, usage->application, usage->kind, usage->whole_nodes);
    EACH_FACET(facet, tally)
        add_to_key(tally, row, facet, facet_of(usage, facet));
    keep_user(tally, row, usage->user);
    row->size_hash = hash_of_size(row->hash, size, usage->nodes);
    numbering_prefetch(&tally->size_numbers, row->size_hash);
    numbering_prefetch(&tally->user_numbers, row->user_hash);

    row->job_number = usage->job_number;
    row->values[MEASURE_SIZE] = size;
    row->values[MEASURE_NODES] = usage->nodes;
    row->values[MEASURE_WATTS] = usage->node_watts;
    row->amount = amount;
    row->joules = usage->joules;
    row->lost_share = usage->lost_share;
    row->counted = usage->counted;
    row->pooled = usage->pooled;
    row->simulated = usage->simulated;
    row->energy_rejected = usage->energy_rejected;
    if (tally->with_ledger)
        keep_ledger(usage, row);
    if (tally->pending_count == MIN(MOST_PENDING, MOST_CELLS - tally->cells->len))
        add_pending(tally);
}

bool tally_check_size(const struct tally *tally, GError **error)
{
    return !tally->overflowed ||
           FAIL(error,
                "over the limit of %d combinations of application, account and what the tables go "
                "by; take a shorter period, or fewer groupings",
                MOST_CELLS);
}

size_t tally_cell_count(struct tally *tally)
{
    add_pending(tally);
    return tally->cells->len;
}

const struct cell *tally_cell(const struct tally *tally, size_t index)
{
    return &g_array_index(tally->cells, struct cell, index);
}

void tally_price(struct tally *tally, const struct config *config)
{
    add_pending(tally);
    EACH(struct cell, cell, tally->cells) {
        struct sums *sums = &cell->sums;
        double price = config_prices(config, cell->facets[FACET_PARTITION]).hourly[tally->unit];
        price = sums->amount > 0 ? price / 3600 : 0;
        sums->cost = price * sums->amount;
        sums->lost_cost =
            sums->measured_amount > 0 ? price * sums_lost_amount(sums, tally->unit) : 0;
        sums->wasted_cost = price * sums->wasted_amount;
    }
}

const struct sample *tally_samples(struct tally *tally, enum measure measure, size_t *count)
{
    struct pile *samples = &tally->samples[measure];
    if (!tally->sorted[measure]) {
        add_pending(tally);
        for (guint i = 0; measure != MEASURE_WATTS && i < tally->sizes->len; i++) {
            const struct size *size = &g_array_index(tally->sizes, struct size, i);
            struct sample sample = {measure == MEASURE_SIZE ? size->size : size->nodes,
                                    size->amount, size->cell, size->steps};
            if (!isnan(sample.value))
                PILE_NEXT(samples, struct sample) = sample;
        }
        samples_sort(samples->items, samples->count);
        tally->sorted[measure] = true;
    }
    *count = samples->count;
    return samples->items;
}

const uint32_t *tally_visits(const struct tally *tally, size_t *count)
{
    *count = tally->visits.count;
    return tally->visits.items;
}

const struct cell_user *tally_users(struct tally *tally, size_t *count)
{
    add_pending(tally);
    *count = tally->users->len;
    return (const struct cell_user *)tally->users->data;
}
