// SPDX-License-Identifier: GPL-2.0-or-later
// Why something in a step was not measured.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Boards and parts hold these numbers: add new ones at the end.
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_UNKNOWN_MPI, // named by the MPI, not the program
    OBSTACLE_SPAWNED,
    OBSTACLE_NO_SLOT,
    OBSTACLE_CONTAINER,
    OBSTACLE_SKIPPED,
    OBSTACLE_SANITIZER,
    OBSTACLE_OTHER_LIBC,
    OBSTACLE_OTHER_MACHINE,
    OBSTACLE_PRELOAD_REPLACED,
    OBSTACLE_ENVIRONMENT_CLEARED,
    OBSTACLE_OTHER_ROOT,
    OBSTACLE_UNSEEN_INIT,
    OBSTACLE_STATIC,
    OBSTACLE_PRIVILEGED,
    OBSTACLE_NEW_MOUNTS,
    OBSTACLE_GO,
    OBSTACLE_MANY_TEAMS,
    OBSTACLE_IMAGE, // a container that was offered the shim; it is none once a run is seen
    OBSTACLE_COUNT,
};

enum {
    OBSTACLE_ROOM = 32,
    OBSTACLE_NAME_BYTES = 64,
    OBSTACLE_TEXT_BYTES = 256,
    // Within the board's first page, which always has memory, and past its header.
    OBSTACLES_OFFSET = 2048,
};

// For each obstacle, the last program that met it; empty if none did. The names are users' text.
struct obstacles {
    char names[OBSTACLE_ROOM][OBSTACLE_NAME_BYTES];
};

// Notes an obstacle on a board; false if that cannot be opened. It is async-signal-safe, and keeps
// errno.
bool obstacle_note_at(const char *board_path, enum obstacle obstacle, const char *name);

// The same on the newest board that an environment names and this node has.
void obstacle_note(char *const *environment, enum obstacle obstacle, const char *name);

// The same with this process's environment. A NULL name stands for this program's.
void obstacle_note_here(enum obstacle obstacle, const char *name);

// What a board has noted, with every name ended. Nothing, if it cannot be read.
void obstacles_read(int board, struct obstacles *obstacles);

// Whether it proves that ranks are missing, so that a step with other, measured ranks is partial.
// The rest are met by programs that may have started no MPI.
static inline bool obstacle_hides_ranks(enum obstacle obstacle)
{
    return obstacle == OBSTACLE_UNKNOWN_MPI || obstacle == OBSTACLE_SPAWNED ||
           obstacle == OBSTACLE_NO_SLOT || obstacle == OBSTACLE_UNSEEN_INIT;
}

// The one that best explains missing ranks.
enum obstacle obstacles_foremost(const struct obstacles *obstacles);

// The reason and what to do, to follow "Not measured: ". It has no full stop at its end.
void obstacle_describe(enum obstacle obstacle, const char *name, char text[OBSTACLE_TEXT_BYTES]);
