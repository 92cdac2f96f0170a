// SPDX-License-Identifier: GPL-2.0-or-later
// Exact quartiles of millions of values, for many overlapping groups at once: sort the samples
// once, then feed each group's quantiler in that order.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct sample {
    double value; // not NaN
    double weight;
    uint32_t cell;
    uint32_t count;
};

// By value, in place.
void samples_sort(struct sample *samples, size_t count);

// Every figure is NaN where there are no samples.
struct spread {
    double least;
    double most;
    double by_count[3];  // interpolated between neighbouring items
    double by_weight[3]; // the first value at which the running weight reaches the quarter
    double mean;         // by weight
};

struct quantiler {
    double total_count;
    double total_weight;
    double count;
    double weight;
    double weighted_sum;
    double
        count_due; // nothing happens before the count passes this, or the weight reaches the next
    double weight_due;
    double below[3];
    unsigned next_below;
    unsigned next_above;
    unsigned next_weight;
    struct spread spread;
};

struct quantiler quantiler_start(double total_count, double total_weight);
void quantiler_reach(struct quantiler *quantiler, double value);

static inline void quantiler_add(struct quantiler *quantiler, const struct sample *sample)
{
    quantiler->count += sample->count;
    quantiler->weight += sample->weight;
    quantiler->weighted_sum += sample->weight * sample->value;
    quantiler->spread.most = sample->value;
    if (quantiler->count > quantiler->count_due || quantiler->weight >= quantiler->weight_due)
        quantiler_reach(quantiler, sample->value);
}

struct spread quantiler_finish(const struct quantiler *quantiler);
