// SPDX-License-Identifier: GPL-2.0-or-later
// Finds a time in which no rank on any node completed an MPI call.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

enum { STALL_MOST_CALLS = 8 };

// The lulls of one node that had ranks. They do not overlap.
struct node_lulls {
    const char *node;
    int64_t ready_ns; // its first rank left MPI_Init, or else the step opened
    int64_t stall_ns;
    GArray *lulls; // struct lull
    bool closed;   // so a lull that lasted was never to end
};

// Appends the node to an array of those, unless it had no ranks. To the lulls that were watched it
// adds what the ends of its ranks show. Texts are copied to `strings`.
void stall_add_part(GArray *nodes, const struct part *part, GStringChunk *strings);

// An array of struct node_lulls.
GArray *stall_nodes_new(void);

struct stalled_call {
    struct lull_call call;
    const char *node; // of its lowest rank
};

struct stalled_rank {
    struct lull_rank rank;
    const char *node; // NULL if there is no such rank
};

// The lulls of all nodes, added up over the time that they share. Texts are the lulls'.
struct stall {
    int64_t ns;
    int64_t after_ns; // from the end of start-up to its beginning
    bool lasted;
    bool serious; // as long as the setting, or lasted for much of the step
    uint64_t waiting;
    uint64_t outside;
    uint64_t ended;
    size_t call_count;
    struct stalled_call calls[STALL_MOST_CALLS]; // most ranks first
    struct stalled_rank named[2];                // the lowest ranks outside MPI
    struct stalled_rank waiter;
    bool outside_idle; // some of those outside use no CPU
    bool traffic_known;
    bool has_rdma;
    double rdma_bytes_per_second; // on the busiest node
    double ip_bytes_per_second;
};

// The longest serious one, else the longest. False if the nodes share no lull.
bool stall_find(const GArray *nodes, struct stall *stall);

bool stall_is_in_init(const struct stall *stall);
bool cpu_is_idle(struct cpu_use cpu);

struct stall_scope {
    double cpus; // the step's; NaN if unknown
    bool ongoing;
    bool nodes_missing;
};

void stall_add_finding(struct summary *summary, const struct stall *stall,
                       struct stall_scope scope);
