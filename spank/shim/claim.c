// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/claim.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "schema/abi/board_file.h"
#include "schema/abi/obstacle.h"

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

static void claim_in(int fd, struct claim *claim)
{
    struct board_header header;
    struct board_header *shared =
        read_own_header(fd, &header) ? reserve(fd, sizeof header, 0) : NULL;
    if (!shared)
        return;
    uint32_t index = atomic_fetch_add(&shared->claimed, 1);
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

bool claim_slot(struct claim *claim)
{
    for (const char *entry = NULL; (entry = board_variable_before(environ, entry));) {
        int fd =
            open(strchr(entry, '=') + 1, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
        if (fd >= 0) {
            claim_in(fd, claim);
            close(fd);
            break;
        }
    }
    return claim->slot != NULL;
}

void claim_forget(struct claim *claim)
{
    if (claim->slot)
        munmap(claim->slot, sizeof *claim->slot);
    if (claim->events)
        munmap(claim->events, claim->event_cap * sizeof *claim->events);
    *claim = (struct claim){0};
}
