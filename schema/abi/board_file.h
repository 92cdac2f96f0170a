// SPDX-License-Identifier: GPL-2.0-or-later
// Making a board, and finding one.
#pragma once

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "schema/abi/board.h"

// Room for a script to start many runs in one step. Unclaimed slots take no memory.
static inline uint32_t board_slots_for(uint32_t cpus)
{
    return cpus < (BOARD_MOST_SLOTS - 256) / 16 ? 256 + 16 * cpus : BOARD_MOST_SLOTS;
}

// Turns an empty file into a board. On failure, errno has the cause.
static inline bool board_create(int fd, uint32_t slot_count, uint32_t event_cap,
                                int64_t clock_offset_ns)
{
    struct board_header header = {BOARD_MAGIC, BOARD_VERSION, slot_count, clock_offset_ns,
                                  .event_cap = event_cap};
    errno = ENOSPC; // the cause of a short write, which sets none
    return pwrite(fd, &header, sizeof header, 0) == sizeof header &&
           ftruncate(fd, slot_events_offset(slot_count, event_cap, slot_count)) == 0;
}

// The entry of an environment that names the newest board before `newer`, which may be NULL.
static inline const char *board_variable_before(char *const *environment, const char *newer)
{
    const char *found = NULL;
    for (; environment && *environment; environment++) {
        const char *entry = *environment;
        if (strncmp(entry, BOARD_VARIABLE, sizeof BOARD_VARIABLE - 1) == 0 && strchr(entry, '=') &&
            (!newer || strcmp(entry, newer) < 0) && (!found || strcmp(entry, found) > 0))
            found = entry;
    }
    return found;
}
