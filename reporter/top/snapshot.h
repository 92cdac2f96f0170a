// SPDX-License-Identifier: GPL-2.0-or-later
// What a probe says of its node at one refresh. A rank adds only a byte or two to it.
#pragma once

#include "schema/sensors/meters.h"

enum {
    SNAPSHOT_MOST_BOARDS = 4,
    SNAPSHOT_MOST_PORTS = 32,
    LIVE_MOST_INSTANTS = 1024,
    LIVE_MOST_PLACES = 16,
};

struct board_state {
    int32_t step_id;
    int64_t now_ns;
    struct lull lull; // of no ranks, if none is in MPI
    // The board's newest run so far, as a part with one thinned piece; none before MPI_Init
    // returns.
    GByteArray *coded_run;
    struct part *run; // only in a snapshot that was read
};

typedef struct snapshot {
    const char *node;
    int64_t stall_ns;
    uint32_t deciwatts; // 0 if unknown
    const char *source;
    uint32_t covers;
    bool simulated;
    int64_t interval_ns; // that the ports' bytes and packets are for; 0 at first
    GArray *ports;       // struct part_port; errors are since the probe began
    GArray *boards;      // struct board_state
    GStringChunk *strings;
} Snapshot;

struct snapshot *snapshot_new(void);
void snapshot_free(void *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

// As lines of text, each short enough for srun to pass whole. The caller frees it.
char *snapshot_to_lines(struct snapshot *snapshot, uint32_t node_index);

// Takes in one line, keeping unfinished snapshots in a table from snapshot_drafts_new. Returns a
// snapshot that the line completes; other lines, whatever they hold, give NULL.
struct snapshot *snapshot_from_line(GHashTable *drafts, const char *line, uint32_t *node_index);
GHashTable *snapshot_drafts_new(void);
