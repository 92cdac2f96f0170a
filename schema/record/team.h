// SPDX-License-Identifier: GPL-2.0-or-later
// A rank's OpenMP threads, from their lanes. The user wrote those, so nothing in them is trusted.
#pragma once

#include "schema/abi/board.h"
#include "schema/record/part.h"

// The lanes of a board's ranks.
struct teams;

struct teams *teams_new(int board, uint32_t slot_count);
void teams_free(struct teams *teams);

// Each rank of the board comes here once, with the count of its run's ranks on this node.
void teams_add_rank(struct teams *teams, const struct part_rank *rank, size_t run_ranks,
                    const struct part *part);

// After that: whether the threads of a slot's rank are counted. Where not, the rank counts as one.
bool teams_count(const struct teams *teams, uint32_t slot, const struct part *part);

struct team {
    uint32_t size;
    struct lane *lanes; // by number, with their marks complete; NULL for a rank that counts as one
};

// With marks at `level`. A rank whose lanes make no sense counts as one. Free the lanes with
// g_free.
struct team team_read(const struct teams *teams, const struct slot *slot,
                      const struct part_rank *rank, unsigned level);

// Sets each thread's mark at a cell, and says how those that work stand to the rest.
enum worker_role team_marks(struct team team, const struct slot *slot, int64_t cell,
                            uint16_t *marks);
