// SPDX-License-Identifier: GPL-2.0-or-later
// On 64-bit Linux every MPI argument is one integer register or stack word, whatever its type, so
// one wrapper serves every MPI library and needs no mpi.h.
#include "spank/shim/wrappers.h"

#include "schema/abi/obstacle.h"
#include "spank/shim/escape.h"
#include "spank/shim/life.h"
#include "spank/shim/own_files.h"
#include "spank/shim/threads.h"

typedef uintptr_t word;

// One process can reach several functions for one call: plain and large-count, or those of mpif.h
// and mpi_f08. Each gets a lane.
enum { LANES = 3 };

static function targets[CALL_COUNT][2][LANES];

#define PARAMETERS_0 void
#define PARAMETERS_1 word a1
#define PARAMETERS_2 PARAMETERS_1, word a2
#define PARAMETERS_3 PARAMETERS_2, word a3
#define PARAMETERS_4 PARAMETERS_3, word a4
#define PARAMETERS_5 PARAMETERS_4, word a5
#define PARAMETERS_6 PARAMETERS_5, word a6
#define PARAMETERS_7 PARAMETERS_6, word a7
#define PARAMETERS_8 PARAMETERS_7, word a8
#define PARAMETERS_9 PARAMETERS_8, word a9
#define PARAMETERS_10 PARAMETERS_9, word a10
#define PARAMETERS_11 PARAMETERS_10, word a11
#define PARAMETERS_12 PARAMETERS_11, word a12
#define PARAMETERS_13 PARAMETERS_12, word a13
#define PARAMETERS_14 PARAMETERS_13, word a14

#define ARGUMENTS_0
#define ARGUMENTS_1 a1
#define ARGUMENTS_2 ARGUMENTS_1, a2
#define ARGUMENTS_3 ARGUMENTS_2, a3
#define ARGUMENTS_4 ARGUMENTS_3, a4
#define ARGUMENTS_5 ARGUMENTS_4, a5
#define ARGUMENTS_6 ARGUMENTS_5, a6
#define ARGUMENTS_7 ARGUMENTS_6, a7
#define ARGUMENTS_8 ARGUMENTS_7, a8
#define ARGUMENTS_9 ARGUMENTS_8, a9
#define ARGUMENTS_10 ARGUMENTS_9, a10
#define ARGUMENTS_11 ARGUMENTS_10, a11
#define ARGUMENTS_12 ARGUMENTS_11, a12
#define ARGUMENTS_13 ARGUMENTS_12, a13
#define ARGUMENTS_14 ARGUMENTS_13, a14

static struct entry enter_collective_io(enum call call, bool fortran, const void *site, word file)
{
    uint32_t group_bit = 1U << GROUP_COLLECTIVE_IO;
    return own_files_has(call, file, fortran) ? threads_enter(call, group_bit, NULL)
                                              : recorder_enter_blocking(call, group_bit, site);
}

// `words` are the call's result, then its arguments. Fortran's error code follows C's arguments,
// and mpi_f08 may leave it out.
__attribute__((always_inline)) static inline bool succeeded(enum call call, bool fortran,
                                                            const word *words)
{
    static const unsigned char c_words[] = {
#define X(name, count, ...) count,
        MPI_CALLS(X)
#undef X
    };
    const int *error = (const int *)words[c_words[call] + 1];
    return fortran ? !error || !*error : !(int)words[0];
}

// `call` and `group` are constants in each wrapper, so these two cost no branch.
__attribute__((always_inline)) static inline struct entry
enter(enum call call, enum call_group group, bool fortran, const void *site, const word *words)
{
    switch (group) {
    case GROUP_INIT:
        return life_enter_init(call);
    case GROUP_FINALIZE:
        return life_enter_finalize(call, site);
    case GROUP_CONTROL:
        return (struct entry){.kind = ENTRY_IGNORED};
    case GROUP_NONBLOCKING:
        return recorder_enter_nonblocking(call);
    case GROUP_POLL:
        return recorder_enter_poll(call, site);
    case GROUP_IO:
        return recorder_enter_working(call, 1U << group);
    case GROUP_COLLECTIVE_IO:
        return enter_collective_io(call, fortran, site, words[1]);
    default:
        return recorder_enter_blocking(call, 1U << group, site);
    }
}

__attribute__((always_inline)) static inline void leave(enum call call, enum call_group group,
                                                        bool fortran, const void *site,
                                                        struct entry entry, const word *words)
{
    switch (group) {
    case GROUP_INIT: {
        bool made = call == CALL_Session_init && succeeded(call, fortran, words);
        life_leave_init(call, entry,
                        (struct session){made ? (const void *)words[3] : NULL, fortran});
        break;
    }
    case GROUP_FINALIZE:
        life_leave_finalize(call, entry);
        break;
    case GROUP_CONTROL:
        life_control(fortran ? *(const int *)words[1] : (int)words[1], site);
        break;
    case GROUP_NONBLOCKING:
        recorder_leave_nonblocking(call, entry);
        break;
    case GROUP_POLL:
        recorder_leave_poll(call, entry, (const int *)words[poll_answer_argument(call)]);
        break;
    default:
        recorder_leave(call, entry);
    }
    if (call == CALL_File_open && entry.kind != ENTRY_IGNORED && succeeded(call, fortran, words))
        own_files_opened(words[1], words[5], fortran);
    if (call_links_worlds(call) && entry.kind != ENTRY_IGNORED && succeeded(call, fortran, words))
        obstacle_note_here(OBSTACLE_SPAWNED, NULL);
}

#define WRAPPER(name, group, words, fortran, lane)                                           \
    static word wrap_##name##_##fortran##_##lane(PARAMETERS_##words)                         \
    {                                                                                        \
        word (*target)(PARAMETERS_##words) =                                                 \
            (word(*)(PARAMETERS_##words))targets[CALL_##name][fortran][lane];                \
        struct entry entry = enter(CALL_##name, group, fortran, __builtin_return_address(0), \
                                   (const word[15]){0, ARGUMENTS_##words});                  \
        ESCAPE_ON_UNWINDING();                                                               \
        word result = target(ARGUMENTS_##words);                                             \
        leave(CALL_##name, group, fortran, __builtin_return_address(0), entry,               \
              (const word[15]){result, ARGUMENTS_##words});                                  \
        return result;                                                                       \
    }

#define X(name, c_words, fortran_words, group)        \
    WRAPPER(name, GROUP_##group, c_words, 0, 0)       \
    WRAPPER(name, GROUP_##group, c_words, 0, 1)       \
    WRAPPER(name, GROUP_##group, c_words, 0, 2)       \
    WRAPPER(name, GROUP_##group, fortran_words, 1, 0) \
    WRAPPER(name, GROUP_##group, fortran_words, 1, 1) \
    WRAPPER(name, GROUP_##group, fortran_words, 1, 2)
MPI_CALLS(X)
#undef X

// Code, not a table: a table of addresses would be relocated at the start of every process.
static function wrapper_in_lane(struct symbol symbol, unsigned lane)
{
#define LANE(name, fortran, lane)                        \
    case (CALL_##name * 2 + (fortran)) * LANES + (lane): \
        return (function)wrap_##name##_##fortran##_##lane;
#define X(name, ...) \
    LANE(name, 0, 0) \
    LANE(name, 0, 1) LANE(name, 0, 2) LANE(name, 1, 0) LANE(name, 1, 1) LANE(name, 1, 2)

    switch ((symbol.call * 2 + symbol.fortran) * LANES + lane) {
        MPI_CALLS(X)
    default:
        return NULL;
    }
#undef X
#undef LANE
}

function wrapper_for(struct symbol symbol, function target)
{
    function *lanes = targets[symbol.call][symbol.fortran];
    for (unsigned lane = 0; lane < LANES; lane++) {
        if (!lanes[lane])
            lanes[lane] = target;
        if (lanes[lane] == target)
            return wrapper_in_lane(symbol, lane);
    }
    return NULL;
}

function wrapper_target(function wrapper)
{
    for (unsigned i = 0; i < CALL_COUNT * 2 * LANES; i++) {
        struct symbol symbol = {i / (2 * LANES), .fortran = i / LANES % 2};
        function target = targets[symbol.call][symbol.fortran][i % LANES];
        if (target && wrapper_in_lane(symbol, i % LANES) == wrapper)
            return target;
    }
    return NULL;
}
