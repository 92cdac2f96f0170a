// SPDX-License-Identifier: GPL-2.0-or-later
// Has Apptainer take the shim and the board into a container, through its own variables. A mount
// that fails ends the container, so this is done only for command lines and configurations that are
// known to allow it. It is async-signal-safe.
#pragma once

#include <limits.h>

#include "schema/abi/handover.h"

enum { APPTAINER_VARIABLES = 4, APPTAINER_VARIABLE_BYTES = 1024 };

// Each is NAME=VALUE, or empty.
struct apptainer_variables {
    char all[APPTAINER_VARIABLES][APPTAINER_VARIABLE_BYTES];
};

// False if the environment's paths cannot be put in them.
bool apptainer_variables_for(char *const *environment, const char *shim_file,
                             struct apptainer_variables *variables);

// The index of the image among the arguments, if the start can take those variables; else 0. `path`
// is that of the program.
int apptainer_image_index(const struct start *start, const char *path);

// Whether a file is an image for another processor.
bool apptainer_image_is_foreign(const char *image);

// The file that a command means in an image, if the image is a folder or the file is the host's.
bool apptainer_find_command(const char *image, const char *command, char path[PATH_MAX]);
