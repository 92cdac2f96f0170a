// SPDX-License-Identifier: GPL-2.0-or-later
// What one sensor has measured during one step.
#pragma once

#include "schema/sensors/meters.h"

struct bin {
    double microjoules;
    double covered_ns;
};

// Its times are counted from the step's start.
struct energy_sum {
    struct sensor_facts facts;
    int64_t covered_ns;
    int64_t booked_until_ns;
    double node_microjoules;
    double step_microjoules;
    bool shared;

    struct bin window; // the time since the last candidate for the peak
    double peak_watts;
    double peak_with_gpus_watts;

    int64_t bin_ns;
    struct bin bins[READINGS_MOST_BINS];
};

struct energy_sum *energy_sum_new(struct sensor_facts facts);

// Books the node's energy over a span, of which the step has a share. `gpu_watts` may be NaN.
void energy_sum_add(struct energy_sum *sum, struct energy_span span, double share,
                    double gpu_watts);

// Fills in a step's figures from the best of its sums, which may be NULL. One is usable if its
// readings cover 99% of the step. False if none is. `length_ns` is on the clock, and includes
// `suspended_ns`, which the figures leave out.
bool energy_sums_finish(struct energy_sum *const sums[SENSOR_COUNT], int64_t length_ns,
                        int64_t suspended_ns, struct part_energy *energy);
