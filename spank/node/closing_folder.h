// SPDX-License-Identifier: GPL-2.0-or-later
// The folder that schema/abi/closing.h describes. A failure here costs only those lines some
// figures.
#pragma once

#include "spank/node/step.h"

// Makes the folder of a script that wants one, and tells it to its job's steps, in a list.
void closing_folders_open(const GList *steps, const char *run_dir);

// The part must hold only what its user may see.
void closing_folder_add(const struct step *step, const struct part *part);

// Removes one that the plugin has left, if its script ended long enough ago.
void closing_folder_sweep(const char *path);
