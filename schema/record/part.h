// SPDX-License-Identifier: GPL-2.0-or-later
// The record of one step on one node. doc/formats.md gives its bytes.
#pragma once

#include "schema/abi/obstacle.h"
#include "schema/record/envelope.h"
#include "schema/record/moment.h"
#include "schema/record/place.h"
#include "schema/record/readings.h"
#include "schema/record/use.h"

#define PART_SUFFIX ".part"

enum {
    PART_VERSION = 3,
    PART_HASH_BYTES = ENVELOPE_HASH_BYTES,
    PART_MOST_BYTES = 12 * 1024 * 1024, // fits MariaDB's default max_allowed_packet
    PART_MOST_SUSPENSIONS = 64 * 1024,  // gang scheduling makes one a minute
    PIECE_MOST_PLACES = 4096,
    PIECE_MOST_BANDS = 512,
    PIECE_MOST_SPOTS = 96,
    PIECE_MOST_THREADS = 16 * 1024,
    RUN_MOST_RANKS = 1 << 24,
};

enum rank_end { RANK_FINISHED, RANK_ENDED_WORKING, RANK_ENDED_WAITING };

struct part_rank {
    uint32_t rank;
    uint32_t end;          // enum rank_end
    const char *last_call; // the blocking call that it ended in, or last left
    int64_t begun_ns;      // MPI_Init was entered
    int64_t ready_ns;      // MPI_Init returned
    int64_t ended_ns;
    int64_t waiting_ns;
    int64_t io_ns;
    int64_t paused_ns; // by MPI_Pcontrol
    int64_t since_ns;  // when the wait or the work that it ended in began; 0 if unknown
    uint32_t place;    // where it was last seen: 1 + an index into the piece's places; 0 if unknown
    uint32_t slot;     // on its board
    uint32_t habits;   // a hash of its executable and of the calls that it often made; 0 if none
    int64_t suspended_ns; // after MPI_Init; the times above leave it out
    int64_t queued_ns;    // its main thread waited for a CPU, after MPI_Init; 0 if unknown
};

// An OpenMP thread, or a rank that has none. Its times are millionths of its rank's running time.
struct part_thread {
    uint32_t rank; // an index into the piece's ranks
    uint32_t number;
    uint32_t working_ppm;
    uint32_t team_wait_ppm; // it waited while its rank was outside MPI
};

// One of the run's meetings, over the ranks of a piece.
struct part_meeting {
    int64_t number;
    int64_t last_entered_ns;
    int64_t first_left_ns;
    int64_t least_wait_ns;
    int64_t middle_wait_ns; // half of them waited at least so long
    uint32_t last_rank;     // the index of the one that waited least
    uint32_t place;         // 1 + the index of its place; 0 if unknown
};

// An MPI call, a Kokkos kernel or a region, over all ranks and threads of a piece.
struct part_call {
    const char *name;
    uint64_t count;
    int64_t ns;
};

// How much each rank worked in each band of time. A band is a cell of `level`.
struct activity {
    uint32_t level;
    int64_t first_band;
    uint32_t band_count; // 0 except in the user's own copy of a part
    GByteArray *shares;  // rank by rank; from 0 for no work, or none measured, to 255
};

// The ranks of one run that were on this node.
struct piece {
    uint64_t run;
    uint32_t world_size;
    const char *executable; // of the lowest rank
    GArray *ranks;          // struct part_rank, in order of rank
    GArray *calls;          // struct part_call
    GArray *places;         // struct part_place
    uint32_t level;
    int64_t first_cell;
    GByteArray *moments; // coded, one for each cell from the first; after them all ranks wait
    GArray *kernels;     // struct part_call
    GArray *regions;     // struct part_call; they nest, and include what runs in them
    uint32_t left_out;   // a bit for each enum call_group that was not measured
    struct activity activity;
    GArray *threads; // struct part_thread, in order of rank; none unless some rank has several
    int64_t meeting_count;
    GArray *meetings;  // struct part_meeting, in order; none if the run is all here
    uint32_t sampling; // enum sampling_state
    GArray *spots;     // struct part_spot
    GArray *spot_ms;   // uint32_t: worker by worker, the CPU time in each spot
};

// Those that its moments count.
static inline uint32_t piece_workers(const struct piece *piece)
{
    return MAX(piece->threads->len, piece->ranks->len);
}

// The index of a worker's rank.
static inline uint32_t piece_rank_index(const struct piece *piece, uint32_t worker)
{
    return piece->threads->len ? g_array_index(piece->threads, struct part_thread, worker).rank
                               : worker;
}

// How long a rank ran after MPI_Init, and was measured.
static inline int64_t part_rank_running_ns(const struct part_rank *rank)
{
    return rank->ended_ns - rank->ready_ns - rank->paused_ns - rank->suspended_ns;
}

struct interval {
    int64_t from_ns;
    int64_t to_ns;
};

struct part {
    const char *cluster;
    const char *node;
    uint32_t job_id;
    uint32_t array_job_id; // 0 outside an array
    uint32_t array_task;
    int32_t step_id;
    uint32_t uid;
    uint32_t gid;
    uint32_t node_index;
    uint32_t node_count;
    uint32_t task_count;
    uint32_t cpus;
    int64_t opened_ns;
    int64_t closed_ns;
    int64_t clock_error_ns;    // how far this node's clock may be from the true time
    bool cut_short;            // slurmstepd died, so closed_ns is only when it was last seen
    bool unprofiled;           // it had no board
    bool awaits_gpus;          // it held GPUs that may have worked; for board_read, and not stored
    bool named;                // its places have been looked up
    uint32_t unrecorded_ranks; // they entered MPI_Init but are in no piece
    struct readings readings;
    struct use use;
    GArray *pieces; // struct piece
    struct obstacles obstacles;
    bool predates_sections; // so its obstacles and suspensions are unknown
    GArray *suspensions; // struct interval, in order and apart: the step was stopped on this node
    GStringChunk *strings;
};

struct part *part_new(void);
void part_free(struct part *part);

typedef struct part Part;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Part, part_free)

// A copy of at most `size` bytes of untrusted text, made valid UTF-8, that lives as long as the
// part.
const char *part_string(struct part *part, const char *text, size_t size);

// The pointer holds until the next piece is added.
struct piece *part_add_piece(struct part *part);

// Calls a function for each place, in the order in which names are stored.
void part_visit_places(struct part *part,
                       void (*visit)(void *context, struct part_place *, bool is_spot),
                       void *context);

// Takes a struct part: whether it is named, and the names.
void part_code_names(struct codec *codec, void *data);

// Removes what only the user's own copy keeps.
void part_drop_activity(struct part *part);

// The last PART_HASH_BYTES are a hash of the rest, and identify the part.
GBytes *part_encode(const struct part *part, GError **error);

// Refuses bytes that are damaged, inconsistent or of a newer version.
struct part *part_decode(const void *bytes, size_t size, GError **error);

// The same without the check of the moments, which is most of the work. For a reader that leaves
// them alone, or has had these bytes accepted before.
struct part *part_decode_quickly(const void *bytes, size_t size, GError **error);
