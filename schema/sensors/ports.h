// SPDX-License-Identifier: GPL-2.0-or-later
// The counters of a node's RDMA ports and network interfaces.
#pragma once

#include "schema/record/readings.h"

enum { PORT_NAME_BYTES = 80, PORT_MOST_ERROR_COUNTERS = 20 };

// A counter that cannot be read is PORT_UNKNOWN.
struct port {
    char name[PORT_NAME_BYTES]; // eth0; mlx5_0/1
    enum port_kind kind;
    bool active;
    uint64_t counts[PORT_ERRORS];
    uint64_t errors[PORT_MOST_ERROR_COUNTERS];
};

struct port_reading {
    int64_t at_ns; // on the monotonic clock
    bool whole;    // else only bytes were read
    GArray *ports; // struct port
};

struct ports *ports_new(const char *sysfs_root);
void ports_free(struct ports *ports);

// A whole reading looks for new ports too. One that was asked for may fail to be whole.
struct port_reading ports_read(struct ports *ports, bool whole);

// Makes `reading`, which may be zeroed or in use, share another's ports.
void port_reading_set(struct port_reading *reading, const struct port_reading *other);
void port_reading_clear(void *reading);

// Appends a struct part_port for each port that both readings have. What was reset, stood at its
// ceiling or rose faster than any link is unknown.
void ports_subtract(const struct port_reading *from, const struct port_reading *to, GArray *ports,
                    GStringChunk *strings);

// The bytes that were sent and received between two readings.
struct traffic ports_traffic(const struct port_reading *from, const struct port_reading *to);
