// SPDX-License-Identifier: GPL-2.0-or-later
// The site's arguments in plugstack.conf, which etc/plugstack.conf describes.
#pragma once

#include <stdbool.h>

// Whether a step is profiled, as users and sites spell it.
#define MODE_WORDS "on|off|trace"
enum mode { MODE_UNSET, MODE_INVALID, MODE_OFF, MODE_ON, MODE_TRACE };

enum mode mode_parse(const char *word);

static inline bool mode_profiles(enum mode mode)
{
    return mode == MODE_ON || mode == MODE_TRACE;
}

// Which batch jobs' output ends with their report.
enum closing { CLOSING_ASKED, CLOSING_ALL, CLOSING_NONE };

struct settings {
    enum mode default_mode;
    const char *run_dir; // %n stands for the node's name
    const char *shim;
    const char *command; // workviz
    enum closing closing;
    unsigned most_steps;
    unsigned wait_seconds;
    // Lists with commas, or NULL.
    const char *partitions;
    const char *accounts;
    const char *executables;
    const char *skip;
    const char *leave_out;
};

enum { USUAL_WAIT_SECONDS = 5, MOST_WAIT_SECONDS = 600 };

// Returns the first argument that is not understood, or NULL. The settings point into `argv`.
const char *settings_parse(struct settings *settings, int argc, char **argv);

// A whole number of at most `most`.
bool settings_number(const char *text, unsigned most, unsigned *number);

// Whether a list of shell patterns lets a name in: one with a ! in front keeps it out, and if there
// are others it must match one of them.
bool settings_allow(const char *list, const char *name);
