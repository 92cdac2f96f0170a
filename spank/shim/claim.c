// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/claim.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "schema/abi/board_file.h"
#include "schema/abi/obstacle.h"

enum { OPENING = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY };

// The environment may change, and other threads may not read it meanwhile.
static char board_path[SLOT_PATH_BYTES];
static uint32_t slot_index;

// Without its memory reserved, a store could raise SIGBUS when the run directory fills.
static void *reserve(int fd, size_t size, off_t offset)
{
    if (fallocate(fd, 0, offset, (off_t)size) != 0)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
    return memory == MAP_FAILED ? NULL : memory;
}

static bool read_own_header(int fd, struct board_header *header)
{
    // The fstat function is newer than the oldest glibc that the shim runs on.
    struct stat status;
    return syscall(SYS_fstat, fd, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_uid == geteuid() && pread(fd, header, sizeof *header, 0) == sizeof *header &&
           header->magic == BOARD_MAGIC && header->version == BOARD_VERSION &&
           header->slot_count <= BOARD_MOST_SLOTS && header->event_cap <= SLOT_MOST_EVENTS &&
           status.st_size >=
               slot_events_offset(header->slot_count, header->event_cap, header->slot_count);
}

static void claim_in(int fd, struct claim *claim, bool solo)
{
    struct board_header header;
    if (!read_own_header(fd, &header))
        return;
    if (solo && header.claimed >= header.slot_count / 2) {
        obstacle_note_here(OBSTACLE_MANY_TEAMS, NULL);
        return;
    }
    struct board_header *shared = reserve(fd, sizeof header, 0);
    if (!shared)
        return;
    uint32_t index = slot_index = atomic_fetch_add(&shared->claimed, 1);
    munmap(shared, sizeof header);

    // The mapping keeps this lock after the descriptor is closed, until the process is gone.
    struct flock lock = {.l_type = F_WRLCK, .l_start = slot_offset(index), .l_len = 1};
    if (index < header.slot_count && fcntl(fd, F_OFD_SETLK, &lock) == 0)
        claim->slot = reserve(fd, sizeof(struct slot), slot_offset(index));
    if (!claim->slot)
        obstacle_note_here(OBSTACLE_NO_SLOT, NULL);
    claim->clock_offset_ns = header.clock_offset_ns;
    claim->event_cap = header.event_cap;
    if (claim->slot && header.event_cap)
        claim->events = reserve(fd, header.event_cap * sizeof(struct slot_event),
                                slot_events_offset(header.slot_count, header.event_cap, index));
}

bool claim_slot(struct claim *claim, bool solo)
{
    for (const char *entry = NULL; (entry = board_variable_before(environ, entry));) {
        const char *path = strchr(entry, '=') + 1;
        int fd = open(path, OPENING);
        if (fd >= 0) {
            memmove(board_path, path, strnlen(path, sizeof board_path - 1));
            claim_in(fd, claim, solo);
            close(fd);
            break;
        }
    }
    return claim->slot != NULL;
}

uint32_t claim_index(void)
{
    return slot_index;
}

struct lane *claim_lane(void)
{
    int fd = open(board_path, OPENING);
    if (fd < 0)
        return NULL;
    struct lane *lane = NULL;
    struct board_header header;
    struct board_header *shared =
        read_own_header(fd, &header) ? reserve(fd, sizeof header, 0) : NULL;
    if (shared) {
        uint32_t index = atomic_fetch_add(&shared->lanes, 1);
        munmap(shared, sizeof header);
        if (index < LANES_A_SLOT * header.slot_count)
            lane = reserve(fd, sizeof *lane, lane_offset(header.slot_count, index));
    }
    close(fd);
    return lane;
}

void claim_forget(struct claim *claim)
{
    if (claim->slot)
        munmap(claim->slot, sizeof *claim->slot);
    if (claim->events)
        munmap(claim->events, claim->event_cap * sizeof *claim->events);
    *claim = (struct claim){0};
}
