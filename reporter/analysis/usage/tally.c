// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/usage/tally.h"

#include "reporter/analysis/usage/numbering.h"
#include "schema/instant.h"

// The rows of one cell that are of one size.
struct size {
    double size;
    double nodes;
    double amount;
    uint32_t cell;
    uint32_t steps;
};

// The cells, and the tables of sizes and users, outgrow the cache. Rows reach them in batches, so
// that the misses of a batch overlap.
enum { MOST_PENDING = 32 };

// At about 250 bytes each.
enum { MOST_CELLS = 2 * 1000 * 1000 };

struct pending {
    struct usage usage; // only for its numbers
    struct size size;
    const char *user;
    uint64_t size_hash;
    uint64_t user_hash;
};

// An array that takes a few instructions to add to, where a GArray takes a hundred.
struct pile {
    void *items;
    size_t count;
    size_t room;
};

static inline void *pile_next(struct pile *pile, size_t item_size)
{
    if (G_UNLIKELY(pile->count == pile->room)) {
        pile->room = 2 * pile->room + 1024;
        pile->items = g_realloc_n(pile->items, pile->room, item_size);
    }
    return (char *)pile->items + pile->count++ * item_size;
}

#define PILE_ADD(pile, item) memcpy(pile_next(pile, sizeof(item)), &(item), sizeof(item))

struct tally {
    enum unit unit;
    unsigned facets;
    uint64_t seed;
    GStringChunk *strings;
    GArray *cells;
    bool overflowed;
    GArray *sizes;
    GArray *users;
    struct numbering cell_numbers;
    struct numbering size_numbers;
    struct numbering user_numbers;
    struct pile visits;
    uint32_t visited_cell;
    uint64_t job_number;
    struct numbering name_numbers; // of users
    GPtrArray *names;
    struct pending pending[MOST_PENDING];
    size_t pending_count;
    struct pile samples[MEASURE_COUNT];
    bool sorted[MEASURE_COUNT];
};

void sums_add(struct sums *sums, const struct sums *more)
{
    for (size_t at = 0; at < sizeof *sums; at += sizeof(double))
        G_STRUCT_MEMBER(double, sums, at) += G_STRUCT_MEMBER(const double, more, at);
}

struct tally *tally_new(enum unit unit, unsigned facets)
{
    struct tally *tally = g_new(struct tally, 1);
    *tally = (struct tally){
        .unit = unit,
        .facets = facets | 1U << FACET_ACCOUNT,
        .seed = numbering_seed(),
        .strings = g_string_chunk_new(4096),
        .cells = g_array_new(false, false, sizeof(struct cell)),
        .sizes = g_array_new(false, false, sizeof(struct size)),
        .users = g_array_new(false, false, sizeof(struct cell_user)),
        .cell_numbers = numbering_new(),
        .size_numbers = numbering_new(),
        .user_numbers = numbering_new(),
        .name_numbers = numbering_new(),
        .names = g_ptr_array_new_with_free_func(g_free),
    };
    return tally;
}

void tally_free(struct tally *tally)
{
    g_string_chunk_free(tally->strings);
    g_array_unref(tally->cells);
    g_array_unref(tally->sizes);
    g_array_unref(tally->users);
    numbering_clear(&tally->cell_numbers);
    numbering_clear(&tally->size_numbers);
    numbering_clear(&tally->user_numbers);
    numbering_clear(&tally->name_numbers);
    g_ptr_array_unref(tally->names);
    g_free(tally->visits.items);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        g_free(tally->samples[measure].items);
    g_free(tally);
}

static inline uint64_t hash_number(uint64_t hash, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return scramble(hash ^ bits);
}

static const char *facet_of(const struct usage *usage, unsigned facet)
{
    static const size_t offsets[FACET_COUNT] = {
        offsetof(struct usage, name),          offsetof(struct usage, user),
        offsetof(struct usage, account),       offsetof(struct usage, partition),
        offsetof(struct usage, qos),           offsetof(struct usage, state),
        offsetof(struct usage, cpu_frequency), offsetof(struct usage, month),
    };
    return G_STRUCT_MEMBER(const char *, usage, offsets[facet]);
}

static uint64_t hash_cell(const struct tally *tally, const struct usage *usage)
{
    uint64_t hash = scramble(
        tally->seed ^ ((uintptr_t)usage->application << 3 | usage->kind << 1 | usage->whole_nodes));
    for (unsigned facets = tally->facets; facets; facets &= facets - 1)
        hash = hash_text(hash, facet_of(usage, (unsigned)__builtin_ctz(facets)));
    return hash;
}

static void add_cell(struct tally *tally, const struct usage *usage)
{
    struct cell cell = {usage->application, .kind = usage->kind, .whole_nodes = usage->whole_nodes};
    for (enum facet facet = 0; facet < FACET_COUNT; facet++) {
        const char *text = facet_of(usage, facet);
        if (tally->facets >> facet & 1 && text && text[0])
            cell.facets[facet] = g_string_chunk_insert_const(tally->strings, text);
    }
    g_array_append_val(tally->cells, cell);
}

static struct sums *sums_of(const struct tally *tally, uint32_t cell)
{
    return &g_array_index(tally->cells, struct cell, cell).sums;
}

static void add_sums(struct sums *sums, const struct usage *usage, double amount, double size)
{
    sums->steps += usage->counted;
    sums->amount += amount;
    if (!isnan(usage->joules)) {
        sums->joules += usage->joules;
        sums->joule_rows++;
        sums->with_energy.steps += usage->counted;
        sums->with_energy.amount += amount;
    }
    const double values[MEASURE_COUNT] = {size, usage->nodes, usage->node_watts};
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!isnan(values[measure])) {
            sums->known[measure].steps += usage->counted;
            sums->known[measure].amount += amount;
        }
    }
    if (!isnan(usage->lost_share)) {
        sums->measured_amount += amount;
        sums->lost_amount += amount * usage->lost_share;
        if (!isnan(usage->joules)) {
            sums->lost_joules += usage->joules * usage->lost_share;
            sums->lost_joule_rows++;
        }
    }
    if (usage->pooled)
        sums->lost_joules = NAN;
    if (usage->energy_rejected)
        sums->rejected_readings += usage->counted;
    if (usage->simulated)
        sums->simulated_rows++;
}

static void add_visit(struct tally *tally, uint64_t job_number, uint32_t cell)
{
    bool new_job = tally->visits.count == 0 || job_number != tally->job_number;
    uint32_t visit = cell << 1 | new_job;
    if (new_job || cell != tally->visited_cell)
        PILE_ADD(&tally->visits, visit);
    tally->job_number = job_number;
    tally->visited_cell = cell;
}

static void add_pending(struct tally *tally)
{
    uint32_t numbers[MOST_PENDING];
    size_t count = tally->pending_count;
    for (size_t i = 0; i < count; i++) {
        const struct pending *row = &tally->pending[i];
        add_sums(sums_of(tally, row->size.cell), &row->usage, row->size.amount, row->size.size);
        numbers[i] = numbering_find(&tally->size_numbers, row->size_hash);
        if (numbers[i] == tally->sizes->len)
            g_array_append_val(tally->sizes, ((struct size){row->size.size, row->size.nodes,
                                                            .cell = row->size.cell}));
        __builtin_prefetch(&g_array_index(tally->sizes, struct size, numbers[i]).amount);
        if (row->user && numbering_find(&tally->user_numbers, row->user_hash) == tally->users->len)
            g_array_append_val(tally->users, ((struct cell_user){row->size.cell, row->user}));
    }
    for (size_t i = 0; i < count; i++) {
        struct size *size = &g_array_index(tally->sizes, struct size, numbers[i]);
        size->amount += tally->pending[i].size.amount;
        size->steps += tally->pending[i].size.steps;
    }
    tally->pending_count = 0;
}

static const char *keep_user(struct tally *tally, const char *user)
{
    if (!user)
        return NULL;
    uint32_t number = numbering_find(&tally->name_numbers, hash_text(tally->seed, user));
    if (number == tally->names->len)
        g_ptr_array_add(tally->names, g_strdup(user));
    return tally->names->pdata[number];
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

    uint64_t hash = hash_cell(tally, usage);
    numbering_prefetch(&tally->cell_numbers, hash);
    struct pending *row = &tally->pending[tally->pending_count++];
    row->user = keep_user(tally, usage->user);
    row->size_hash = hash_number(hash_number(hash, size), usage->nodes);
    row->user_hash = scramble(hash + (uintptr_t)row->user);
    numbering_prefetch(&tally->size_numbers, row->size_hash);
    numbering_prefetch(&tally->user_numbers, row->user_hash);

    uint32_t cell = numbering_find(&tally->cell_numbers, hash);
    if (cell == tally->cells->len)
        add_cell(tally, usage);
    struct sums *sums = sums_of(tally, cell);
    for (size_t at = 0; at < sizeof *sums; at += 64)
        __builtin_prefetch((char *)sums + at);
    if (isnan(amount)) {
        sums->unknown_amounts++;
        amount = 0;
    }
    row->usage = *usage;
    add_visit(tally, usage->job_number, cell);
    if (!isnan(usage->node_watts)) {
        struct sample sample = {usage->node_watts, amount, cell, usage->counted};
        PILE_ADD(&tally->samples[MEASURE_WATTS], sample);
    }

    row->size = (struct size){size, usage->nodes, amount, cell, usage->counted};
    if (tally->pending_count == MOST_PENDING)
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
                PILE_ADD(samples, sample);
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
