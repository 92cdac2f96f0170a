// SPDX-License-Identifier: GPL-2.0-or-later
// Follows a live board for lulls, and for how its ranks are placed. While they make calls, a look
// reads one slot.
#pragma once

#include "schema/sensors/ports.h"
#include "schema/sensors/process.h"

// With a `stall_ns` of 0, each look reads every slot.
struct watch *watch_new(struct board_owner owner, uint32_t slot_count, int64_t stall_ns);
void watch_free(struct watch *watch);

// Times are board time. `gone_ns` is as board_note_gone leaves it, and `ports` is the latest
// reading, which may be zeroed.
void watch_look(struct watch *watch, int board, int64_t now_ns, const int64_t *gone_ns,
                const struct port_reading *ports);

// What the ranks were doing when they were last all read, however briefly. NULL if none was in MPI.
const struct lull *watch_present(const struct watch *watch);

// Takes a last look at a step that has ended, and fills in its lulls and crowding. Their texts live
// as long as the watch.
void watch_finish(struct watch *watch, int board, int64_t closed_ns, struct readings *readings);
