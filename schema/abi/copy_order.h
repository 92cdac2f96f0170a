// SPDX-License-Identifier: GPL-2.0-or-later
// Where a user's own copy of a step goes.
//
// A node finishes a step after its srun has returned, when the script may be using or removing its
// folders. So nodes write among the user's copies, in the home folder, and an srun that is to leave
// a folder waits for them and moves it. Nodes write elsewhere only into a folder that the user gave
// sbatch, or while an srun still waits that cannot be reached through the home folder.
#pragma once

#include <linux/magic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define COPIES_VARIABLE "WORKVIZ_COPIES"
#define COPIES_IN_HOME ".local/state/workviz"
#define COPY_PREFIX "workviz-"

enum { COPY_NAME_BYTES = 64, COPIES_PATH_BYTES = 512, COPY_PATH_BYTES = 2048 };

// Tells a folder from another of the same name, such as a job's private /tmp from the node's.
struct folder_identity {
    uint64_t inode;  // 0 if there is no such folder
    uint64_t device; // 0 on a file system that hosts share, as they number it differently
};

struct copy_order {
    // Of its folder among the copies: workviz-JOB.STEP, then -PID if that srun moves it, then
    // @ARRAY_TASK in an array. Empty for no copy.
    char name[COPY_NAME_BYTES];
    char copies[COPIES_PATH_BYTES]; // empty for COPIES_IN_HOME
    char folder[COPY_PATH_BYTES];   // where it belongs in the end; empty if among the copies
    uint32_t awaited_seconds;       // for how long after the step srun waits for it
    uint32_t existing_bytes;        // how much of the folder's path existed at the start
    struct folder_identity existing;
};

static inline struct folder_identity folder_identify(const char *path)
{
    enum { ZFS_MAGIC = 0x2fc12fc1, XFS_MAGIC = 0x58465342, OVERLAY_MAGIC = 0x794c7630 };
    static const uint32_t local[] = {EXT4_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC,  RAMFS_MAGIC,
                                     ZFS_MAGIC,        XFS_MAGIC,         OVERLAY_MAGIC};
    struct stat status;
    struct statfs system;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode) || statfs(path, &system) != 0)
        return (struct folder_identity){0};
    for (unsigned i = 0; i < sizeof local / sizeof *local; i++)
        if ((uint32_t)system.f_type == local[i])
            return (struct folder_identity){status.st_ino, status.st_dev};
    return (struct folder_identity){status.st_ino, 0};
}

static inline bool folder_is_same(struct folder_identity a, struct folder_identity b)
{
    return a.inode != 0 && a.inode == b.inode && (!a.device || !b.device || a.device == b.device);
}
