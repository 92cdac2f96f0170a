// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/samples.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { FEW = 24, FITS_CACHE = 1 << 15, WIDE_BITS = 8, MOST_BITS = 12 };

// An integer that orders as the value does.
static inline uint64_t key_of(const struct sample *sample)
{
    uint64_t bits;
    memcpy(&bits, &sample->value, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static void insertion_sort(struct sample *samples, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (samples[i - 1].value <= samples[i].value)
            continue;
        struct sample moving = samples[i];
        size_t j = i;
        for (; j > 0 && samples[j - 1].value > moving.value; j--)
            samples[j] = samples[j - 1];
        samples[j] = moving;
    }
}

// Which bucket a sample belongs in.
struct digit {
    uint64_t least;
    int shift;
    size_t buckets; // 1 if all the values are equal
};

static inline size_t bucket_of(const struct digit *digit, const struct sample *sample)
{
    return (key_of(sample) - digit->least) >> digit->shift;
}

// The top bits of the range that the keys span.
static struct digit choose_digit(const struct sample *samples, size_t count)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, key_of(&samples[i]));
        most = MAX(most, key_of(&samples[i]));
    }
    int bits = count > FITS_CACHE ? WIDE_BITS : MIN((int)g_bit_storage(count), MOST_BITS);
    int shift = MAX((int)g_bit_storage(most - least) - bits, 0);
    return (struct digit){least, shift, ((most - least) >> shift) + 1};
}

// Each swap puts one sample in its bucket. Not following the displaced sample at once keeps the
// memory accesses independent, so that they overlap.
static void deal_in_place(struct sample *samples, size_t count, const struct digit *digit,
                          size_t *next)
{
    size_t ends[1 << WIDE_BITS];
    for (size_t bucket = 0; bucket < digit->buckets; bucket++)
        ends[bucket] = bucket + 1 < digit->buckets ? next[bucket + 1] : count;
    for (size_t placed = 0; placed < count;) {
        for (size_t bucket = 0; bucket < digit->buckets; bucket++) {
            for (size_t i = next[bucket]; i < ends[bucket]; i++, placed++) {
                struct sample moving = samples[i];
                size_t home = next[bucket_of(digit, &moving)]++;
                __builtin_prefetch(samples + MIN(home + 4, count));
                samples[i] = samples[home];
                samples[home] = moving;
            }
        }
    }
}

// Leaves the samples in order but for runs of FEW or less. Each level narrows the keys' range.
// NOLINTNEXTLINE(misc-no-recursion)
static void sort_roughly(struct sample *samples, size_t count, struct sample *scratch)
{
    struct digit digit = choose_digit(samples, count);
    if (digit.buckets == 1)
        return;
    size_t *next = g_new0(size_t, digit.buckets + 1);
    for (size_t i = 0; i < count; i++)
        next[bucket_of(&digit, &samples[i]) + 1]++;
    for (size_t bucket = 1; bucket < digit.buckets; bucket++)
        next[bucket] += next[bucket - 1];

    if (count > FITS_CACHE) {
        deal_in_place(samples, count, &digit, next);
    } else {
        memcpy(scratch, samples, count * sizeof *samples);
        for (size_t i = 0; i < count; i++)
            samples[next[bucket_of(&digit, &scratch[i])]++] = scratch[i];
    }
    for (size_t bucket = 0, start = 0; bucket < digit.buckets; start = next[bucket++])
        if (next[bucket] - start > FEW)
            sort_roughly(samples + start, next[bucket] - start, scratch);
    g_free(next);
}

// A radix sort, as qsort takes several times as long and twice the memory.
void samples_sort(struct sample *samples, size_t count)
{
    struct sample *scratch = g_new(struct sample, MIN(count, FITS_CACHE));
    if (count > FEW)
        sort_roughly(samples, count, scratch);
    insertion_sort(samples, count);
    g_free(scratch);
}

// Where a quartile falls among the items, counting from 0.
static double position(const struct quantiler *quantiler, unsigned quartile)
{
    return (quantiler->total_count - 1) * (quartile + 1) / 4;
}

struct quantiler quantiler_start(double total_count, double total_weight)
{
    return (struct quantiler){
        .total_count = total_count,
        .total_weight = total_weight,
        .count_due = -1,
        .spread = {NAN, NAN, {NAN, NAN, NAN}, {NAN, NAN, NAN}, NAN},
    };
}

void quantiler_reach(struct quantiler *quantiler, double value)
{
    struct quantiler *q = quantiler;
    if (isnan(q->spread.least))
        q->spread.least = value;

    for (; q->next_below < 3 && floor(position(q, q->next_below)) < q->count; q->next_below++)
        q->below[q->next_below] = value;
    for (; q->next_above < 3 && ceil(position(q, q->next_above)) < q->count; q->next_above++) {
        double at = position(q, q->next_above);
        double below = q->below[q->next_above];
        if (q->total_count > 0)
            q->spread.by_count[q->next_above] = below + (value - below) * (at - floor(at));
    }
    for (; q->next_weight < 3 && q->weight >= q->total_weight * (q->next_weight + 1) / 4;
         q->next_weight++)
        q->spread.by_weight[q->next_weight] = value;

    q->count_due = q->next_above < 3 ? floor(position(q, q->next_above)) : INFINITY;
    q->weight_due = q->next_weight < 3 ? q->total_weight * (q->next_weight + 1) / 4 : INFINITY;
}

struct spread quantiler_finish(const struct quantiler *quantiler)
{
    struct spread spread = quantiler->spread;
    spread.mean = quantiler->weighted_sum / quantiler->weight;
    return spread;
}
