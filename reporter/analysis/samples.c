// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/analysis/samples.h"

#include <math.h>
#include <string.h>

enum { DIGIT_BITS = 8, BUCKETS = 1 << DIGIT_BITS, FEW = 40 };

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
        struct sample moving = samples[i];
        size_t j = i;
        for (; j > 0 && samples[j - 1].value > moving.value; j--)
            samples[j] = samples[j - 1];
        samples[j] = moving;
    }
}

// A radix sort on the top of the range that the keys span, as qsort takes five times as long and
// twice the memory. Each level of recursion narrows that range by a digit.
void samples_sort(struct sample *samples, size_t count) // NOLINT(misc-no-recursion)
{
    if (count <= FEW) {
        insertion_sort(samples, count);
        return;
    }
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_of(&samples[i]);
        least = key < least ? key : least;
        most = key > most ? key : most;
    }
    if (least == most)
        return;
    int width = 64 - __builtin_clzll(most - least);
    int shift = width > DIGIT_BITS ? width - DIGIT_BITS : 0;

    size_t next[BUCKETS] = {0};
    size_t ends[BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
        ends[(key_of(&samples[i]) - least) >> shift]++;
    for (size_t bucket = 1; bucket < BUCKETS; bucket++) {
        next[bucket] = ends[bucket - 1];
        ends[bucket] += ends[bucket - 1];
    }

    // Each swap puts one sample in its bucket. Not following the displaced sample at once keeps
    // the memory accesses independent, so that they overlap.
    for (size_t placed = 0; placed < count;) {
        for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
            for (size_t i = next[bucket]; i < ends[bucket]; i++, placed++) {
                struct sample moving = samples[i];
                size_t home = next[(key_of(&moving) - least) >> shift]++;
                samples[i] = samples[home];
                samples[home] = moving;
            }
        }
    }
    for (size_t bucket = 0, start = 0; bucket < BUCKETS; start = ends[bucket++])
        samples_sort(samples + start, ends[bucket] - start);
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
