// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/tally.h"

#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

// The rows of a cell mostly repeat a few sizes, which are looked for among its latest.
enum { RECENT_SIZES = 4, BLOCK_CELLS = 1024, ALWAYS_FACETS = (1 << FACET_PARTITION) - 1 };

struct size {
    double size;
    double nodes;
    double amount;
    uint32_t cell;
    uint32_t steps;
};

struct entry {
    const char *key;
    uint32_t key_size;
    uint32_t size_count;
    uint32_t recent_sizes[RECENT_SIZES];
    struct cell cell;
};

// Open addressing, where GHashTable would take three cache misses a row in place of one.
struct bucket {
    uint32_t hash;
    uint32_t number; // 1 + the entry's index; 0 if empty
};

struct tally {
    enum unit unit;
    unsigned facets;
    GString *key;
    GStringChunk *keys;
    GPtrArray *blocks; // of entries
    uint32_t entry_count;
    struct bucket *buckets;
    uint32_t bucket_mask;
    GArray *sizes;
    GArray *visits;
    uint64_t job_number;
    GArray *samples[MEASURE_COUNT];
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
        .facets = facets | ALWAYS_FACETS,
        .key = g_string_sized_new(256),
        .keys = g_string_chunk_new((gsize)64 * 1024),
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .buckets = g_new0(struct bucket, BLOCK_CELLS),
        .bucket_mask = BLOCK_CELLS - 1,
        .sizes = g_array_new(false, false, sizeof(struct size)),
        .visits = g_array_new(false, false, sizeof(uint32_t)),
    };
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        tally->samples[measure] = g_array_new(false, false, sizeof(struct sample));
    return tally;
}

void tally_free(struct tally *tally)
{
    g_string_free(tally->key, true);
    g_string_chunk_free(tally->keys);
    g_ptr_array_unref(tally->blocks);
    g_free(tally->buckets);
    g_array_unref(tally->sizes);
    g_array_unref(tally->visits);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        g_array_unref(tally->samples[measure]);
    g_free(tally);
}

static struct entry *entry_at(const struct tally *tally, size_t index)
{
    return (struct entry *)tally->blocks->pdata[index / BLOCK_CELLS] + index % BLOCK_CELLS;
}

// A byte of flags, then each facet with its NUL.
static size_t make_key(struct tally *tally, const struct usage *usage)
{
    const char *const facets[FACET_COUNT] = {
        usage->name, usage->executable, usage->user,          usage->account, usage->partition,
        usage->qos,  usage->state,      usage->cpu_frequency, usage->month,
    };
    GString *key = tally->key;
    size_t size = 0;
    key->str[size++] =
        (char)(usage->kind << 2 | (unsigned)usage->whole_nodes << 1 | usage->counted);
    for (enum facet facet = 0; facet < FACET_COUNT; facet++) {
        const char *text = tally->facets >> facet & 1 && facets[facet] ? facets[facet] : "";
        do {
            if (G_UNLIKELY(size == key->allocated_len))
                g_string_set_size(key, 2 * size);
            key->str[size++] = *text;
        } while (*text++);
    }
    return size;
}

static void grow_buckets(struct tally *tally)
{
    uint32_t mask = 2 * tally->bucket_mask + 1;
    struct bucket *buckets = g_new0(struct bucket, (size_t)mask + 1);
    for (size_t i = 0; i <= tally->bucket_mask; i++) {
        uint32_t at = tally->buckets[i].hash & mask;
        while (tally->buckets[i].number && buckets[at].number)
            at = (at + 1) & mask;
        if (tally->buckets[i].number)
            buckets[at] = tally->buckets[i];
    }
    g_free(tally->buckets);
    tally->buckets = buckets;
    tally->bucket_mask = mask;
}

static uint32_t add_entry(struct tally *tally, const struct usage *usage, size_t key_size)
{
    if (tally->entry_count % BLOCK_CELLS == 0)
        g_ptr_array_add(tally->blocks, g_new0(struct entry, BLOCK_CELLS));
    struct entry *entry = entry_at(tally, tally->entry_count);
    entry->key = g_string_chunk_insert_len(tally->keys, tally->key->str, (gssize)key_size);
    entry->key_size = (uint32_t)key_size;
    entry->cell.kind = usage->kind;
    entry->cell.whole_nodes = usage->whole_nodes;
    entry->cell.counted = usage->counted;
    const char *text = entry->key + 1;
    for (enum facet facet = 0; facet < FACET_COUNT; facet++, text += strlen(text) + 1)
        entry->cell.facets[facet] = *text ? text : NULL;
    return tally->entry_count++;
}

static uint32_t find_cell(struct tally *tally, const struct usage *usage)
{
    if (2 * tally->entry_count > tally->bucket_mask)
        grow_buckets(tally);
    size_t size = make_key(tally, usage);
    uint32_t hash = (uint32_t)XXH3_64bits(tally->key->str, size);
    for (uint32_t at = hash;; at++) {
        struct bucket *bucket = &tally->buckets[at & tally->bucket_mask];
        if (!bucket->number) {
            *bucket = (struct bucket){hash, 1 + add_entry(tally, usage, size)};
            return bucket->number - 1;
        }
        const struct entry *entry =
            bucket->hash == hash ? entry_at(tally, bucket->number - 1) : NULL;
        if (entry && entry->key_size == size && memcmp(entry->key, tally->key->str, size) == 0)
            return bucket->number - 1;
    }
}

static void add_size(struct tally *tally, struct entry *entry, struct size size)
{
    for (uint32_t i = 0; i < MIN(entry->size_count, RECENT_SIZES); i++) {
        struct size *recent = &g_array_index(tally->sizes, struct size, entry->recent_sizes[i]);
        if (recent->size == size.size && recent->nodes == size.nodes) {
            recent->amount += size.amount;
            recent->steps += size.steps;
            return;
        }
    }
    entry->recent_sizes[entry->size_count++ % RECENT_SIZES] = tally->sizes->len;
    g_array_append_val(tally->sizes, size);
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
        sums->measured_rows++;
        sums->measured_amount += amount;
        sums->lost_amount += amount * usage->lost_share;
        if (!isnan(usage->joules)) {
            sums->lost_joules += usage->joules * usage->lost_share;
            sums->lost_joule_rows++;
        }
    }
    if (usage->energy_rejected)
        sums->rejected_readings += usage->counted;
    if (usage->simulated)
        sums->simulated_rows++;
}

void tally_add(void *data, const struct usage *usage)
{
    struct tally *tally = data;
    double amount = usage->amounts[tally->unit];
    if (usage->kind == USAGE_OUTSIDE && !(amount > 0))
        return; // what was idle is of another unit
    uint32_t cell = find_cell(tally, usage);
    struct entry *entry = entry_at(tally, cell);
    if (isnan(amount)) {
        entry->cell.sums.unknown_amounts++;
        amount = 0;
    }
    double size = tally->unit == UNIT_GPU ? usage->gpus : usage->cores;
    add_sums(&entry->cell.sums, usage, amount, size);
    add_size(tally, entry, (struct size){size, usage->nodes, amount, cell, usage->counted});
    if (!isnan(usage->node_watts)) {
        struct sample sample = {usage->node_watts, amount, cell, usage->counted};
        g_array_append_val(tally->samples[MEASURE_WATTS], sample);
    }

    GArray *visits = tally->visits;
    bool new_job = visits->len == 0 || usage->job_number != tally->job_number;
    uint32_t visit = cell << 1 | new_job;
    tally->job_number = usage->job_number;
    if (new_job || g_array_index(visits, uint32_t, visits->len - 1) >> 1 != cell)
        g_array_append_val(visits, visit);
}

size_t tally_cell_count(const struct tally *tally)
{
    return tally->entry_count;
}

const struct cell *tally_cell(const struct tally *tally, size_t index)
{
    return &entry_at(tally, index)->cell;
}

const struct sample *tally_samples(struct tally *tally, enum measure measure, size_t *count)
{
    GArray *samples = tally->samples[measure];
    if (!tally->sorted[measure]) {
        for (guint i = 0; measure != MEASURE_WATTS && i < tally->sizes->len; i++) {
            const struct size *size = &g_array_index(tally->sizes, struct size, i);
            struct sample sample = {measure == MEASURE_SIZE ? size->size : size->nodes,
                                    size->amount, size->cell, size->steps};
            if (!isnan(sample.value))
                g_array_append_val(samples, sample);
        }
        samples_sort((struct sample *)samples->data, samples->len);
        tally->sorted[measure] = true;
    }
    *count = samples->len;
    return (const struct sample *)samples->data;
}

const uint32_t *tally_visits(const struct tally *tally, size_t *count)
{
    *count = tally->visits->len;
    return (const uint32_t *)tally->visits->data;
}
