// SPDX-License-Identifier: GPL-2.0-or-later
// One MPI_COMM_WORLD, merged from its pieces in three passes so that only one need be in memory:
// run_outline for each, run_settle, then run_count for each, then run_blame for each. All sums are
// of integers, so the order of the pieces cannot change the result.
#pragma once

#include "reporter/merge/hot_code.h"
#include "reporter/merge/roles.h"
#include "schema/record/part.h"
#include "schema/record/trace.h"

#define NO_THREAD UINT32_MAX

struct rank_blame {
    uint32_t rank;
    uint32_t thread; // if its own team waited for it; else NO_THREAD
    const char *node;
    uint64_t units;
};

struct place_blame {
    struct part_place place;
    uint64_t units;
    uint64_t role_units[ROLE_COUNT];
};

struct run_call {
    const char *name;
    uint64_t count;
    __uint128_t ns;
};

enum moment_class {
    MOMENT_PRODUCTIVE,
    MOMENT_LOST,
    MOMENT_COMMUNICATION,
    MOMENT_UNRESOLVED,
    MOMENT_PAUSED,
    MOMENT_CLASS_COUNT,
};

struct instant_tally {
    uint32_t workers;
    uint32_t holders;
    uint8_t delay; // 1 + the index of the run's delay that makes it lost; else 0
    bool paused;
    bool deadlocked; // no rank left its call again
};

struct run_split {
    double seconds[MOMENT_CLASS_COUNT];
    double lost_rank_seconds; // spent waiting in lost moments
    double deadlock_seconds;  // of those moments
};

struct run {     // NOLINT(*.Padding): its fields are in the order of the passes
    uint64_t id; // that of its pieces

    size_t bytes; // about what it takes in memory, without its tallies

    // After the outline.
    uint32_t world_size;
    uint64_t ranks_seen;
    uint32_t pool_threads; // OpenMP's, beyond each rank's first
    uint32_t unfinished_ranks;
    const char *executable;
    int64_t begun_ns;
    int64_t ready_ns; // the last rank left MPI_Init
    int64_t ended_ns;
    int64_t longest_rank_ns;
    int64_t most_useful_ns;
    __uint128_t useful_ns; // these are summed over threads
    __uint128_t team_wait_ns;
    __uint128_t io_ns;
    __uint128_t starting_ns;
    __uint128_t running_ns;
    __uint128_t queued_ns;          // waiting for a CPU
    GHashTable *calls[EVENT_FENCE]; // for each enum event_kind: struct run_call, by name
    struct roles roles;
    uint32_t left_out; // a bit for each enum call_group

    // After run_settle, which also cuts the suspensions out of the three times above.
    GArray *suspensions;
    enum { RUN_WHOLE, RUN_RANKS_MISSING, RUN_RANKS_CLASH, RUN_CLOCKS_APART } verdict;
    unsigned reach; // the least that holds
    unsigned level;
    int64_t first_cell;
    size_t instant_count;  // one for each cell from the first, unless it is suspended
    bool too_few_instants; // suspensions took nearly all

    // After the count.
    struct instant_tally *tallies; // for each instant

    // After the blame.
    GArray *culprits;   // struct rank_blame, the worst only
    GHashTable *places; // struct place_blame, by part_place_key
    uint64_t role_units[ROLE_COUNT];
    struct hot_code *hot;
    __uint128_t blame_squares; // the sum of each rank's units, squared
    uint64_t cpu_wait_units;   // of the blame, what waits for a CPU could explain
    bool cpu_waits_unknown;    // for some rank that has blame

    // After rollup_outlines.
    uint64_t ranks_beside; // those of its step that are alive halfway through it, its own included
    uint64_t workers_beside;

    // Private.
    bool known;
    struct run_split known_split;
    uint32_t piece_count;
    uint32_t lowest_rank;
    uint64_t rank_checksum;
    int64_t last_begun_ns;
    int64_t first_ended_ns;
    int64_t last_moved_ns;      // a rank began the wait that it ended in, or else ended
    GArray *cells;              // int64_t for each instant; NULL if none is suspended
    int64_t clock_errors_ns[2]; // the two largest
    GArray *clock_nodes;
    GArray *delays; // struct delay; or NULL
    GStringChunk *strings;
};

// Its ranks, or their threads.
static inline uint32_t run_workers(const struct run *run)
{
    return run->world_size + run->pool_threads;
}

struct run *run_new(void);
void run_free(void *data);

void run_outline(struct run *run, const struct part *part, const struct piece *piece);

// Sets the verdict, and chooses at most `most_instants`. The later passes do nothing unless it is
// RUN_WHOLE.
void run_settle(struct run *run, int64_t most_instants, GArray *suspensions);

void run_count(struct run *run, const struct piece *piece);

// Once all pieces are counted. Lateness that the meetings show, and that the margin hides, takes
// its share of the instants with brief waits.
void run_infer_lateness(struct run *run);

// Returns the units of blame that the piece's ranks got, other than from their own threads.
uint64_t run_blame(struct run *run, const struct part *part, const struct piece *piece);

struct holder_visitor {
    void (*visit)(void *context, size_t instant, const struct worker *holder, uint64_t units);
    void *context;
};

// Shows each holder that a piece names at each lost instant, in order of time, with its blame.
void run_visit_holders(const struct run *run, const struct piece *piece,
                       struct holder_visitor visitor);

// Where every event is known, exact figures replace what the instants gave: first the split, then
// the blame of each rank and place.
void run_know_split(struct run *run, const struct run_split *split);
void run_know_rank(struct run *run, uint32_t rank, double seconds);
void run_know_place(struct run *run, const struct part_place *place, double seconds);

enum moment_class moment_class_of(struct instant_tally tally, uint32_t workers);
enum moment_class run_class_at(const struct run *run, size_t instant);

// A run's share of its step's wall time while it lasts.
double run_weight(const struct run *run);

// The time that each instant stands for.
double run_instant_seconds(const struct run *run);

// The wall times in its classes add up to the time after start-up.
struct run_split run_split(const struct run *run);

// About how many ranks share the blame, over how many hold at a time: 1 if they are always the
// same. NaN if none has any.
double run_blame_turnover(const struct run *run);

double run_blame_seconds(const struct run *run, uint64_t units);
