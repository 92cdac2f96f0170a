// SPDX-License-Identifier: GPL-2.0-or-later
// All of a node's energy sensors, ports and GPUs, each read on a thread of its own.
#pragma once

#include "schema/base/config.h"
#include "schema/sensors/gpus.h"
#include "schema/sensors/ports.h"
#include "schema/sensors/sensor.h"

struct meter_reading {
    struct sensor_facts facts;
    struct energy_span span;
    bool uneven;         // too long to take the power as even: it is only for steps that outlast it
    struct sample until; // at the span's end, if that is known
};

// What was read since meters_take was last called. An array with nothing in it is NULL.
struct meter_batch {
    GArray *energy[SENSOR_COUNT]; // struct meter_reading
    GArray *ports;                // struct port_reading
    GArray *gpus;                 // struct gpu_reading
    int64_t answered_ns;          // every meter has made a poked reading that began after this
};

// What a node draws.
struct power {
    double watts; // NaN if unknown
    char source[32];
    uint32_t covers;
    bool simulated;
};

// Without `energy` it reads the ports alone. The configuration's paths must name this node. The
// sensors go on from `resumed`, which may be NULL.
struct meters *meters_start(const struct config *config, bool energy,
                            const struct sample resumed[SENSOR_COUNT]);
void meters_stop(struct meters *meters);

// Asks for a whole reading of the ports now, and a sharp one of each sensor.
void meters_poke(struct meters *meters);
void meters_poke_ports(struct meters *meters);

struct meter_batch meters_take(struct meters *meters);
void meter_batch_clear(struct meter_batch *batch);

// As of the last meters_take.
struct power meters_power(const struct meters *meters);
double meters_watts(const struct meters *meters, enum sensor_id id);

// Which sensors make up a figure, given what each usable one covers (0 for the others).
struct sensor_choice {
    int main; // -1 if there is none
    bool add_gpus;
};
struct sensor_choice meters_choose(const uint32_t covers[SENSOR_COUNT]);
