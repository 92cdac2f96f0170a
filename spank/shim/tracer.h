// SPDX-License-Identifier: GPL-2.0-or-later
// The individual events of a traced rank, up to the board's cap.
#pragma once

#include "spank/shim/measured.h"

#define NO_EVENT UINT32_MAX

// `name` is as in struct slot_event. Returns what tracer_end needs.
uint32_t tracer_begin(unsigned name, int64_t begin_ns);
void tracer_end(uint32_t event);

// The same for an MPI call. A series of empty polls is one event.
void tracer_begin_call(enum call call, uint64_t empty_poll_ticks);
void tracer_end_call(void);
