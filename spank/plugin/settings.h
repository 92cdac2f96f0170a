// SPDX-License-Identifier: GPL-2.0-or-later
// The site's arguments in plugstack.conf.
#pragma once

#include "spank/plugin/mode.h"

struct settings {
    enum mode default_mode;
    const char *run_dir; // %n stands for the node's name
    const char *shim;
};

// Returns the first argument that is not understood, or NULL. The settings point into `argv`.
const char *settings_parse(struct settings *settings, int argc, char **argv);
