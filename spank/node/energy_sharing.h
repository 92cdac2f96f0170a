// SPDX-License-Identifier: GPL-2.0-or-later
// Shares a node's energy among the steps on it, so that no joule is counted twice.
#pragma once

#include "schema/record/part.h"
#include "spank/node/energy_sum.h"

// A step, as far as its share of the energy goes.
struct consumer {
    uint32_t job_id;
    uint32_t cpus;         // 0 for a step that only watches, and yields to all others of its job
    uint32_t job_cores;    // on this node; 0 if unknown
    bool script;           // a batch or interactive step, which yields to its job's numbered steps
    bool measured;         // else it takes its share, but keeps no sums
    int64_t from_ns;       // on the monotonic clock
    int64_t to_ns;         // INT64_MAX while the step runs
    GArray *suspensions;   // struct interval, on that clock; may be NULL
    double held_ns;        // its time, weighted by its share of what its job has on the node
    int64_t held_until_ns; // how far that has been counted
    struct energy_sum *sums[SENSOR_COUNT];
};

void consumer_clear(struct consumer *consumer);

// Books a sensor's reading, taken as even over its span, to the consumers in an array. At each
// moment the jobs with running steps share it by the cores that Slurm gave them, which no user can
// change, and a job's steps share its part by their CPUs. `gpu_watts` is for the peak, and may be
// NaN.
void energy_sharing_book(const GPtrArray *consumers, enum sensor_id id,
                         const struct meter_reading *reading, double gpu_watts);

// Brings each measured consumer's `held_ns` up to a time. It needs no sensor.
void energy_sharing_count_held(const GPtrArray *consumers, int64_t until_ns);
