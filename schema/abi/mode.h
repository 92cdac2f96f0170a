// SPDX-License-Identifier: GPL-2.0-or-later
// Whether a step is profiled, as users and sites spell it.
#pragma once

#include <stdbool.h>

enum mode { MODE_UNSET, MODE_INVALID, MODE_OFF, MODE_ON, MODE_TRACE };

#define MODE_WORDS "on|off|trace"

static inline bool mode_profiles(enum mode mode)
{
    return mode == MODE_ON || mode == MODE_TRACE;
}

enum mode mode_parse(const char *word);
