// SPDX-License-Identifier: GPL-2.0-or-later
// What workviz-node saw of a node while one step ran on it.
#pragma once

#include <math.h>

#include "schema/record/place.h"

enum {
    READINGS_MOST_BINS = 128,
    READINGS_MOST_PORTS = 64,
    READINGS_MOST_LULLS = 4,
    LULL_MOST_CALLS = 4,
    LULL_MOST_NAMED = 4,
};

// What a sensor measures.
enum covers {
    COVERS_CPU = 1,
    COVERS_MEMORY = 2,
    COVERS_GPU = 4,
    COVERS_NODE = 15,
};

// Why a part has no energy. Parts hold these numbers.
enum energy_lack {
    LACK_UNSAID,    // it has, or its maker did not say
    LACK_SENSOR,    // no sensor gave a reading
    LACK_TIME,      // the step was too short for its node's sensors
    LACK_READINGS,  // they cover too little of it
    LACK_PUBLISHED, // it is a user's copy, and the site keeps power from users
    LACK_LAST = LACK_PUBLISHED,
};

struct part_energy {
    const char *source; // "" if the energy is unknown
    bool simulated;
    bool shared; // other steps ran beside this one, so its share is an estimate
    uint64_t node_microjoules;
    uint64_t step_microjoules;

    // What follows is 0 where unknown.
    uint32_t covers;          // enum covers
    int64_t covered_ns;       // how much of the step had readings, even if too little for a figure
    uint64_t gpu_microjoules; // the step's share
    uint32_t peak_deciwatts;
    int64_t bin_ns; // the node's power in bins of this width, from the step's opening
    uint32_t bin_count;
    uint32_t deciwatts[READINGS_MOST_BINS];
    uint32_t lack; // enum energy_lack
};

enum port_kind { PORT_RDMA, PORT_ETHERNET, PORT_IPOIB, PORT_LOOPBACK };

enum port_count {
    PORT_SENT_BYTES,
    PORT_RECEIVED_BYTES,
    PORT_SENT_PACKETS,
    PORT_RECEIVED_PACKETS,
    PORT_ERRORS,
    PORT_COUNTS,
};

#define PORT_UNKNOWN UINT64_MAX

// All that passed one port, whoever on the node sent it.
struct part_port {
    const char *name;
    uint32_t kind; // enum port_kind
    bool active;   // at both ends of the step
    uint64_t counts[PORT_COUNTS];
    const char *error_counters; // "symbol_error +12, link_downed +1, port_rcv_errors saturated"
};

// Follows the name of an error counter that has stopped at its maximum.
#define PORT_SATURATED " saturated"

// NaN if it is unknown.
static inline double port_count(const struct part_port *port, enum port_count count)
{
    return port->counts[count] == PORT_UNKNOWN ? NAN : (double)port->counts[count];
}

// Bytes in and out of all active ports.
struct traffic {
    int64_t ns; // for how long they were counted; 0 if unknown
    bool has_rdma;
    uint64_t rdma_bytes;
    uint64_t ip_bytes;
};

// Where a place is unknown.
#define LULL_NO_PLACE ((struct part_place){.name = "", .object = "", .build_id = ""})

enum process_state { PROCESS_UNKNOWN, PROCESS_LIVE, PROCESS_IN_IO, PROCESS_STOPPED };

struct cpu_use {
    uint32_t state;   // enum process_state
    uint32_t percent; // of one CPU
};

// The ranks that wait in one call.
struct lull_call {
    const char *name;
    uint32_t count;
    uint32_t rank; // the lowest; LULL_NO_RANK if they are in MPI_Init, and have none yet
};

#define LULL_NO_RANK UINT32_MAX

struct lull_rank {
    uint32_t rank;
    struct part_place place;
    struct cpu_use cpu;
};

// A time in which none of the step's ranks on this node completed an MPI call. It is a stall if it
// is long, and the other nodes have one too.
struct lull {
    int64_t from_ns;
    int64_t to_ns;
    bool lasted;    // until the ranks were killed, or until now
    bool unwatched; // it was inferred from the ends of the ranks; never in a part
    uint32_t waiting;
    uint32_t outside; // of MPI
    uint32_t ended;   // before it began
    uint32_t call_count;
    struct lull_call calls[LULL_MOST_CALLS];
    uint32_t named_count;
    struct lull_rank named[LULL_MOST_NAMED]; // of those outside
    struct lull_rank waiter;                 // one of those that wait
    struct traffic traffic;
};

// How the ranks were placed on the node's CPUs. All 0 if they were never seen.
struct crowding {
    uint32_t ranks;          // alive at once
    uint32_t allowed_cpus;   // those that any of them may run on
    uint32_t node_cpus;      // those that the node has
    uint32_t queued_percent; // of their lives, for which their main threads waited for a CPU
    uint32_t threads;        // of a rank whose own threads crowd its CPUs; else 0
    uint32_t thread_cpus;    // that rank's
};

struct readings {
    struct part_energy energy;
    GArray *ports;    // struct part_port
    int64_t stall_ns; // the site's setting; 0 if no workviz-node made the part
    GArray *lulls;    // struct lull: the longest, and one that lasted
    struct crowding crowding;
    uint32_t node_share_ppm; // of the node, that the step's usage is on average; 0 if unknown
};

// Nothing is known.
void readings_init(struct readings *readings);
void readings_clear(struct readings *readings);

// A part of version 1 has the energy's first five fields alone.
void readings_code(struct codec *codec, struct readings *readings);

// Each codes one element of the list of its name.
void readings_code_port(struct codec *codec, void *port);
void readings_code_lull(struct codec *codec, void *lull);

// Counts ranks as waiting in a call. Past LULL_MOST_CALLS, calls are not named.
void lull_add_waiting(struct lull *lull, struct lull_call call);

// "node", "cpu+memory" and so on; NULL for 0.
const char *covers_name(uint32_t covers);

const char *port_kind_name(enum port_kind kind);
