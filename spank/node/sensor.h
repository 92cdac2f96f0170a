// SPDX-License-Identifier: GPL-2.0-or-later
// The node's energy counters: Cray's pm_counters where there are any, else powercap RAPL.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sensor;

// NULL if the tree has no counter that can be read.
struct sensor *sensor_open(const char *sysfs_root);
void sensor_close(struct sensor *sensor);

const char *sensor_name(const struct sensor *sensor);

// The shortest step for which the counters' update period leaves a usable figure.
int64_t sensor_shortest_ns(const struct sensor *sensor);

// The energy used in the `elapsed_ns` since the last call. False if it cannot be known: on the
// first call, after a reset, or when a counter is unreadable, absurd or may have wrapped unseen.
bool sensor_read(struct sensor *sensor, int64_t elapsed_ns, uint64_t *microjoules);
