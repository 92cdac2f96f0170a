// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/obstacle.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "schema/abi/board.h"

_Static_assert((int)OBSTACLE_COUNT <= (int)OBSTACLE_ROOM, "a board must hold every obstacle");
_Static_assert(sizeof(struct board_header) <= OBSTACLES_OFFSET, "the header must end before them");

// Each follows a name.
static const char *const sentences[OBSTACLE_COUNT] = {
    [OBSTACLE_UNKNOWN_MPI] = "is an MPI whose ABI workviz does not know; it knows Open MPI's, "
                             "MPICH's and the standard one",
    [OBSTACLE_SPAWNED] = "is linked to ranks outside its MPI_COMM_WORLD, by MPI_Comm_spawn or "
                         "MPI_Comm_connect, and waits for those are not measured",
    [OBSTACLE_NO_SLOT] = "found no room for its measurements: the step started too many ranks, or "
                         "the node's run directory is full",
    [OBSTACLE_CONTAINER] = "starts a container in a way that workviz cannot follow; its manual "
                           "lists the ways that it can, under Containers",
    [OBSTACLE_IMAGE] =
        "starts a container, in which no MPI or OpenMP program was seen; one must be "
        "linked dynamically with glibc, and pyxis be set up for workviz",
    [OBSTACLE_SKIPPED] = "is named in WORKVIZ_SKIP or the site's skip=, so workviz stays out of it "
                         "and what it starts",
    [OBSTACLE_SANITIZER] = "runs under a sanitizer, which workviz stays out of; build it without "
                           "-fsanitize to have it measured",
    [OBSTACLE_OTHER_LIBC] = "uses a C library other than glibc, such as musl; link it with glibc "
                            "to have it measured",
    [OBSTACLE_OTHER_MACHINE] = "is a 32-bit program, or one for another processor; only native "
                               "64-bit programs are measured",
    [OBSTACLE_PRELOAD_REPLACED] = "was started with LD_PRELOAD overwritten or unset; add to it "
                                  "instead, as in LD_PRELOAD=$LD_PRELOAD:yours.so",
    [OBSTACLE_ENVIRONMENT_CLEARED] = "was started with a cleared environment; keep LD_PRELOAD and "
                                     "the WORKVIZ_ variables to have it measured",
    [OBSTACLE_OTHER_ROOT] = "could not reach workviz's library, as in a chroot or a container; run "
                            "it outside to have it measured",
    [OBSTACLE_UNSEEN_INIT] =
        "started MPI by a way that workviz cannot follow; link it with a shared "
        "MPI library to have it measured",
    [OBSTACLE_STATIC] = "is linked statically, so neither its MPI calls nor the programs that it "
                        "starts are seen; link it dynamically to have it measured",
    [OBSTACLE_PRIVILEGED] = "is set-user-ID or set-group-ID, so no library can be preloaded in it "
                            "or in what it starts",
    [OBSTACLE_NEW_MOUNTS] = "can set up a chroot or container that hides workviz's files; "
                            "run the program outside to have it measured",
    [OBSTACLE_GO] = "is written in Go, so the programs that it starts are not seen; start the MPI "
                    "program without it to have it measured",
    [OBSTACLE_MANY_TEAMS] = "came after too many other OpenMP processes; give each a step of its "
                            "own to have it measured",
};

void obstacles_read(int board, struct obstacles *obstacles)
{
    if (pread(board, obstacles, sizeof *obstacles, OBSTACLES_OFFSET) != sizeof *obstacles)
        memset(obstacles, 0, sizeof *obstacles);
    for (size_t i = 0; i < OBSTACLE_ROOM; i++) {
        bool known = i != OBSTACLE_NONE && i < OBSTACLE_COUNT;
        size_t length = known ? strnlen(obstacles->names[i], OBSTACLE_NAME_BYTES - 1) : 0;
        memset(obstacles->names[i] + length, 0, OBSTACLE_NAME_BYTES - length);
    }
}

enum obstacle obstacles_foremost(const struct obstacles *obstacles)
{
    enum obstacle first = OBSTACLE_NONE;
    for (enum obstacle obstacle = OBSTACLE_NONE + 1; obstacle < OBSTACLE_COUNT; obstacle++) {
        if (obstacles->names[obstacle][0] && obstacle_hides_ranks(obstacle))
            return obstacle;
        if (obstacles->names[obstacle][0] && !first)
            first = obstacle;
    }
    return first;
}

void obstacle_describe(enum obstacle obstacle, const char *name, char text[OBSTACLE_TEXT_BYTES])
{
    bool known = obstacle != OBSTACLE_NONE && obstacle < OBSTACLE_COUNT;
    snprintf(text, OBSTACLE_TEXT_BYTES, "%.*s %s", OBSTACLE_NAME_BYTES - 1, name,
             known ? sentences[obstacle] : "met an obstacle that only a newer workviz can name");
}
