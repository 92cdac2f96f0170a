// SPDX-License-Identifier: GPL-2.0-or-later
// What one step's processes used of one node. It holds no pointer, so it can be copied and saved.
#pragma once

#include "schema/record/codec.h"

enum { USE_MOST_BINS = 32, USE_MOST_PROGRAMS = 8, USE_MOST_GPUS = 16, USE_NAME_BYTES = 64 };

// Which figures are known. Parts hold these bits.
enum {
    USE_TOTALS = 1,   // the CPU time, the bytes and the memory
    USE_STATES = 2,   // the blocked and runnable time, and the bins
    USE_GPUS = 4,     // a GPU that is not listed was not used
    USE_SIMULATED = 8 // the GPUs were
};

// File names, in UTF-8.
struct program_name {
    char executable[USE_NAME_BYTES];
    char script[USE_NAME_BYTES]; // or module, that an interpreter ran; else empty
};

struct use_program {
    struct program_name name;
    int64_t cpu_ns;  // that its processes were seen to use
    int64_t rank_ns; // the lives of its MPI ranks, which have no script
};

struct use_bin {
    int64_t cpu_ns;
    int64_t blocked_ns;
};

struct use_gpu {
    uint32_t index; // as the driver counts
    int64_t busy_ns;
    uint64_t peak_bytes;
    uint64_t total_bytes;
};

// Times are summed over threads.
struct use {
    uint32_t known;
    int64_t cpu_ns;
    int64_t blocked_ns;  // in an uninterruptible wait, as for a file system
    int64_t runnable_ns; // on a CPU, or waiting for one
    uint64_t read_bytes;
    uint64_t written_bytes;
    uint64_t peak_memory_bytes;
    uint32_t most_blocked_rank; // 1 + the rank that was blocked the longest; 0 for none
    int64_t most_blocked_ns;
    int64_t bin_ns; // from the step's opening
    uint32_t bin_count;
    struct use_bin bins[USE_MOST_BINS];
    uint32_t program_count;
    struct use_program programs[USE_MOST_PROGRAMS];
    uint32_t gpu_count;
    struct use_gpu gpus[USE_MOST_GPUS];
};

// Of the last components of two paths, which anyone may have chosen.
struct program_name program_name_of(const char *executable, const char *script);

// The program of that name. With no room, a new one takes the place of the least.
struct use_program *use_program(struct use *use, const struct program_name *name);

// Spreads time evenly over the bins of a span of the step, and widens them as needed.
void use_add_to_bins(struct use *use, int64_t from_ns, int64_t to_ns, struct use_bin amount);

// The CPU time in a span of the step, or in all of it if that is not known; 0 if neither is.
double use_cpu_ns_between(const struct use *use, int64_t from_ns, int64_t to_ns);

void use_code(struct codec *codec, struct use *use);
