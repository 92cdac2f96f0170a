// SPDX-License-Identifier: GPL-2.0-or-later
// Which programs are handed the shim: only those that will run as they would without it. The
// plugin, the shim and `workviz run` all ask before they start one. It is async-signal-safe, and
// may change errno.
#pragma once

#include "schema/abi/obstacle.h"

// A program that is about to be started. Its arguments and its environment may be NULL.
struct start {
    const char *path;
    char *const *argv;
    char *const *environment;
    int folder;              // that a relative path starts from, such as AT_FDCWD
    bool searches;           // whether a path with no slash is looked up
    const char *search_path; // the value of PATH for that, or NULL
};

struct handover {
    bool withholds;         // the shim is in the environment, and must be taken out
    bool enters_container;  // and Apptainer's variables must be added: see apptainer.h
    enum obstacle obstacle; // to be noted on the board, unless it is OBSTACLE_NONE
    char name[OBSTACLE_NAME_BYTES];
};

// `shim_file` is the name of the shim's file, without its folder.
struct handover handover_judge(const struct start *start, const char *shim_file);
