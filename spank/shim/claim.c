// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/claim.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *map(int fd, size_t size, off_t offset)
{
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
           status.st_size >= slot_offset(header->slot_count);
}

static struct slot *claim_in(int fd, int64_t *clock_offset_ns)
{
    struct board_header header;
    struct board_header *shared = read_own_header(fd, &header) ? map(fd, sizeof header, 0) : NULL;
    if (!shared)
        return NULL;
    uint32_t index = atomic_fetch_add(&shared->claimed, 1);
    munmap(shared, sizeof header);

    // Without its memory reserved, a store to the slot could raise SIGBUS when the directory fills.
    if (index >= header.slot_count ||
        fallocate(fd, 0, slot_offset(index), sizeof(struct slot)) != 0)
        return NULL;

    // The mapping keeps this lock after the descriptor is closed, until the process is gone.
    struct flock lock = {.l_type = F_WRLCK, .l_start = slot_offset(index), .l_len = 1};
    if (fcntl(fd, F_OFD_SETLK, &lock) != 0)
        return NULL;
    *clock_offset_ns = header.clock_offset_ns;
    return map(fd, sizeof(struct slot), slot_offset(index));
}

struct slot *claim_slot(int64_t *clock_offset_ns)
{
    const char *path = getenv(BOARD_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY) : -1;
    if (fd < 0)
        return NULL;
    struct slot *slot = claim_in(fd, clock_offset_ns);
    close(fd);
    return slot;
}

void claim_forget(struct slot *slot)
{
    munmap(slot, sizeof *slot);
}
