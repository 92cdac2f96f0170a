// SPDX-License-Identifier: GPL-2.0-or-later
// Turns a board into a part's pieces. It reads with pread alone, so a board that its user cuts
// short or keeps changing can cost no more than that user's own figures.
#pragma once

#include "schema/record/part.h"

// How many slots ranks have claimed, including those that found the board full.
uint32_t board_claimed(int fd);

// Whether a live process holds a slot.
bool board_slot_held(int fd, uint32_t index);

// A killed rank cannot say when it ended, and its step may go on for hours. This sets `gone_ns` of
// each slot whose rank is newly found dead.
void board_note_gone(int fd, uint32_t slot_count, int64_t now_ns, int64_t *gone_ns);

// Adds the pieces and the obstacles, and counts the unrecorded ranks. The part's times and clock
// error must be set, and its CPUs and their use where known. `gone_ns` has, for each slot, when its
// rank was first found dead, or 0.
void board_read(int fd, uint32_t slot_count, const int64_t *gone_ns, struct part *part);

// The same without OpenMP's threads.
void board_read_ranks(int fd, uint32_t slot_count, const int64_t *gone_ns, struct part *part);
