// SPDX-License-Identifier: GPL-2.0-or-later
// Made-up runs, written to real boards and read back by workviz-node's own code.
#pragma once

#include "reporter/merge/merge.h"
#include "schema/abi/spots.h"

enum { SIMULATION_MOST_RANKS = 64, SIMULATION_MOST_SUSPENSIONS = 4 };

#define SIMULATION_START_NS (INT64_C(1800000000) * NS_PER_SECOND)

// Each rank works from `ready_ns`, changes between working and waiting at each of its `changes`,
// and ends at the last.
struct schedule {
    unsigned rank_count;
    unsigned node_count;
    uint64_t launch;
    int64_t ready_ns;
    int64_t clock_error_ns;
    int64_t skews_ns[SIMULATION_MOST_RANKS]; // by node
    double drift;                            // of node 1's clock
    bool meets;                              // each wait is a meeting
    bool is_team;                            // the ranks are the OpenMP threads of one process
    const struct spots *spots;               // by rank; or NULL
    GArray *changes[SIMULATION_MOST_RANKS];
    unsigned nodes[SIMULATION_MOST_RANKS]; // by rank; at first they are dealt in turn
    bool killed;                           // the ranks never leave their last wait
    unsigned suspension_count;
    struct interval suspensions[SIMULATION_MOST_SUSPENSIONS];
};

struct schedule schedule_new(unsigned rank_count, unsigned node_count);
void schedule_clear(struct schedule *schedule);

// Each rank works for its time, then all wait until the last is done and `transfer_ns` more.
void schedule_add_round(struct schedule *schedule, const int64_t *work_ns, int64_t transfer_ns);

// Puts off all that follows a time, which is counted from `ready_ns` and after earlier suspensions.
void schedule_suspend(struct schedule *schedule, int64_t after_ns, int64_t length_ns);

// Rounds in which some ranks are late, over about `length_ns`, on skewed clocks.
struct schedule schedule_random(GRand *random, int64_t length_ns);

int64_t schedule_end_ns(const struct schedule *schedule);

// A board file with one node's ranks of these runs.
int simulate_board(const struct schedule *schedules, size_t count, unsigned node);

// Reads that board, and closes it.
struct part *simulate_reading(int board, const struct schedule *schedules, size_t count,
                              unsigned node);

// The encoded part of each node, as GBytes.
GPtrArray *simulate_parts(const struct schedule *schedules, size_t count);

extern const struct part_loader bytes_loader;

struct summary *merge_parts(GPtrArray *parts);
