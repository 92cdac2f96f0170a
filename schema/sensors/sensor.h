// SPDX-License-Identifier: GPL-2.0-or-later
// A source of energy readings, which it turns into spans of time with their energy.
#pragma once

#include "schema/record/readings.h"

// In order of preference. GPUs add to whichever of the others leaves them out.
enum sensor_id { SENSOR_CRAY, SENSOR_HWMON_METER, SENSOR_RAPL, SENSOR_HWMON_SOCKETS, SENSOR_NVML };
enum { SENSOR_COUNT = SENSOR_NVML + 1, SENSOR_MOST_CHANNELS = 32 };

struct sensor_site {
    const char *sysfs_root;
    const char *nvml_library; // "" for none
    // The monotonic clock, after sleeping so long. Tests replace it; NULL is the real one.
    int64_t (*wait)(int64_t ns);
};

struct sensor_facts {
    const char *name;
    uint32_t covers;     // enum covers
    int64_t shortest_ns; // of a step, for the sensor's update period to leave a usable figure
    int64_t period_ns;   // read it at least this often, or a counter could wrap unseen
};

struct energy_span {
    int64_t from_ns; // on the monotonic clock
    int64_t to_ns;
    double microjoules;
};

// What a sensor showed at one time. One with a `read_ns` of 0 is none.
struct sample {
    int64_t read_ns;
    int64_t at_ns;      // when the values were true
    uint64_t stamp_us;  // that time on the wall clock, if the sensor gives it
    uint64_t freshness; // a count of the sensor's updates, if it has one
    uint64_t startup;   // changes when the sensor restarts
    bool exact;         // `at_ns` is known, not guessed
    uint64_t values[SENSOR_MOST_CHANNELS];
};

// NULL if the node has no such sensor that can be read or, with `*try_again`, if descriptors or
// memory ran out. The site's texts must outlive the sensor.
struct sensor *sensor_open(enum sensor_id id, const struct sensor_site *site, bool *try_again);
void sensor_close(struct sensor *sensor);

struct sensor_facts sensor_facts(const struct sensor *sensor);

// Where the next span will begin, and a way to have it begin there in another process. A meter of
// power cannot tell what was drawn meanwhile, and ignores that.
struct sample sensor_last(const struct sensor *sensor);
void sensor_resume(struct sensor *sensor, const struct sample *last);

// Appends the spans since the last good reading. There is none for a time in which the sensor was
// reset, stood still or may have wrapped unseen. A `sharp` reading takes up to a quarter of a
// second more: it follows the counters' next updates, so that the spans around now are exact.
void sensor_read(struct sensor *sensor, bool sharp, GArray *spans);
