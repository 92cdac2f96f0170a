// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/tally_pack.h"

#include "reporter/model/packing.h"
#include "reporter/usage/tally_private.h"
#include "schema/abi/instant.h"
#include "schema/base/order.h"

struct packed_cell {
    uint32_t application; // its number, plus 1; or 0
    uint32_t facets[FACET_COUNT];
    uint16_t kind;
    uint16_t whole_nodes;
    struct sums sums;
};

enum { LOOK_AHEAD = 16 };

static inline uint64_t hash_of_watts(uint32_t cell, double watts)
{
    return scramble((uint64_t)cell << 32 | (uint32_t)watts);
}

static inline void add_watts(struct pile *samples, struct numbering *numbers, struct sample sample)
{
    uint32_t number = numbering_find(numbers, hash_of_watts(sample.cell, sample.value));
    if (number >= samples->count) {
        PILE_NEXT(samples, struct sample) = sample;
    } else {
        ((struct sample *)samples->items)[number].weight += sample.weight;
        ((struct sample *)samples->items)[number].count += sample.count;
    }
}

static int by_cell_and_value(const void *left, const void *right)
{
    const struct sample *a = left;
    const struct sample *b = right;
    return a->cell != b->cell ? ORDER(a->cell, b->cell) : ORDER(a->value, b->value);
}

static void pack_watts(const struct pile *exact, struct packer *packer)
{
    struct pile whole = {0};
    struct numbering numbers = numbering_new();
    for (size_t i = 0; i < exact->count; i++) {
        struct sample sample = ((const struct sample *)exact->items)[i];
        sample.value = nearbyint(sample.value);
        add_watts(&whole, &numbers, sample);
    }
    if (whole.count > 0)
        qsort(whole.items, whole.count, sizeof(struct sample), by_cell_and_value);
    packer_array(packer, whole.items, whole.count, sizeof(struct sample));
    numbering_clear(&numbers);
    g_free(whole.items);
}

// Jobs that touched the same cells become one, with their count before it.
static void pack_visits(const struct tally *tally, struct packer *packer)
{
    const uint32_t *visits = tally->visits.items;
    g_autoptr(GArray) packed = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
    struct numbering numbers = numbering_new();
    for (size_t first = 0, next = 0; first < tally->visits.count; first = next) {
        uint32_t jobs = visits[first] & VISIT_COUNT ? visits[first++] >> VISIT_SHIFT : 1;
        for (next = first + 1;
             next < tally->visits.count && !(visits[next] & (VISIT_FIRST | VISIT_COUNT));)
            next++;
        uint32_t number =
            numbering_find(&numbers, XXH3_64bits(visits + first, (next - first) * sizeof *visits));
        if (number == starts->len) {
            g_array_append_val(starts, packed->len);
            g_array_append_vals(packed, &(uint32_t){VISIT_COUNT}, 1);
            g_array_append_vals(packed, visits + first, (guint)(next - first));
        }
        g_array_index(packed, uint32_t, g_array_index(starts, guint, number)) += jobs
                                                                                 << VISIT_SHIFT;
    }
    packer_array(packer, packed->data, packed->len, sizeof(uint32_t));
    numbering_clear(&numbers);
}

GBytes *tally_pack(struct tally *tally)
{
    struct packer packer = packer_new();
    size_t count = tally_cell_count(tally);
    g_autofree struct packed_cell *cells = g_new0(struct packed_cell, count);
    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = tally_cell(tally, i);
        cells[i].application = cell->application ? cell->application->number + 1 : 0;
        for (enum facet facet = 0; facet < FACET_COUNT; facet++)
            cells[i].facets[facet] = packer_text(&packer, cell->facets[facet]);
        cells[i].kind = (uint16_t)cell->kind;
        cells[i].whole_nodes = cell->whole_nodes;
        cells[i].sums = cell->sums;
    }
    packer_array(&packer, cells, count, sizeof *cells);
    packer_array(&packer, tally->sizes->data, tally->sizes->len, sizeof(struct size));
    pack_watts(&tally->samples[MEASURE_WATTS], &packer);
    pack_visits(tally, &packer);
    return packer_finish(&packer);
}

size_t tally_packed_bytes(struct tally *tally)
{
    return tally_cell_count(tally) * sizeof(struct packed_cell) +
           tally->sizes->len * sizeof(struct size) +
           tally->samples[MEASURE_WATTS].count * sizeof(struct sample) +
           tally->visits.count * sizeof(uint32_t);
}

static void forget_energy(struct sums *sums)
{
    sums->joules = sums->joule_rows = sums->lost_joules = sums->lost_joule_rows = 0;
    sums->wasted_joules = sums->rejected_readings = sums->simulated_rows = 0;
    sums->with_energy = sums->known[MEASURE_WATTS] = (struct known){0};
}

struct unpacking {
    struct tally *tally;
    struct unpacker from;
    struct place_in_tally *places; // of the packed cells
    size_t cell_count;
};

static inline struct place_in_tally place_of(struct unpacking *unpacking, uint32_t cell)
{
    unpacking->from.damaged |= cell >= unpacking->cell_count;
    return cell < unpacking->cell_count ? unpacking->places[cell]
                                        : (struct place_in_tally){.cell = NO_CELL};
}

static void unpack_cells(struct unpacking *unpacking, struct cell_sieve sieve)
{
    const GPtrArray *applications = catalog_applications(sieve.catalog);
    const struct packed_cell *cells =
        unpacker_array(&unpacking->from, sizeof *cells, &unpacking->cell_count);
    unpacking->places = g_new(struct place_in_tally, unpacking->cell_count);
    for (size_t i = 0; i < unpacking->cell_count; i++) {
        uint32_t application = cells[i].application;
        unpacking->from.damaged |= application > applications->len;
        struct cell cell = {
            application - 1 < applications->len ? applications->pdata[application - 1] : NULL,
            .kind = cells[i].kind, .whole_nodes = cells[i].whole_nodes, .sums = cells[i].sums};
        for (enum facet facet = 0; facet < FACET_COUNT; facet++)
            cell.facets[facet] = unpacker_text(&unpacking->from, cells[i].facets[facet]);
        if (sieve.without_energy)
            forget_energy(&cell.sums);
        unpacking->places[i] = !sieve.wants || sieve.wants(sieve.context, &cell)
                                   ? tally_add_cell(unpacking->tally, &cell)
                                   : (struct place_in_tally){.cell = NO_CELL};
    }
}

static void unpack_sizes(struct unpacking *unpacking)
{
    size_t count = 0;
    const struct size *sizes = unpacker_array(&unpacking->from, sizeof *sizes, &count);
    for (size_t i = 0; i < count; i++) {
        struct place_in_tally place = place_of(unpacking, sizes[i].cell);
        if (place.cell != NO_CELL)
            tally_add_size(unpacking->tally, place, sizes[i]);
    }
}

static void unpack_watts(struct unpacking *unpacking, bool are_wanted)
{
    struct tally *tally = unpacking->tally;
    size_t count = 0;
    const struct sample *samples = unpacker_array(&unpacking->from, sizeof *samples, &count);
    for (size_t i = 0; are_wanted && i < count; i++) {
        const struct sample *coming = &samples[MIN(i + LOOK_AHEAD, count - 1)];
        numbering_prefetch(&tally->watt_numbers,
                           hash_of_watts(place_of(unpacking, coming->cell).cell, coming->value));
        struct sample sample = samples[i];
        sample.cell = place_of(unpacking, sample.cell).cell;
        if (sample.cell != NO_CELL)
            add_watts(&tally->samples[MEASURE_WATTS], &tally->watt_numbers, sample);
    }
}

static void unpack_visits(struct unpacking *unpacking)
{
    struct pile *pile = &unpacking->tally->visits;
    size_t count = 0;
    const uint32_t *visits = unpacker_array(&unpacking->from, sizeof *visits, &count);
    uint32_t jobs = 0; // until one of their cells is wanted
    for (size_t i = 0; i < count; i++) {
        jobs = visits[i] & VISIT_COUNT ? visits[i] : jobs;
        uint32_t cell =
            visits[i] & VISIT_COUNT ? NO_CELL : place_of(unpacking, visits[i] >> VISIT_SHIFT).cell;
        if (cell == NO_CELL)
            continue;
        if (jobs)
            PILE_NEXT(pile, uint32_t) = jobs;
        PILE_NEXT(pile, uint32_t) = cell << VISIT_SHIFT | (jobs ? VISIT_FIRST : 0);
        jobs = 0;
    }
}

bool tally_unpack(struct tally *tally, GBytes *packed, struct cell_sieve sieve)
{
    struct unpacking unpacking = {tally, .from = unpacker_new(packed)};
    unpack_cells(&unpacking, sieve);
    unpack_sizes(&unpacking);
    unpack_watts(&unpacking, !sieve.without_energy);
    unpack_visits(&unpacking);
    g_free(unpacking.places);
    return !unpacking.from.damaged;
}
