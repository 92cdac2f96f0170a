// SPDX-License-Identifier: GPL-2.0-or-later
// On 64-bit Linux every MPI argument is one integer register or stack word, whatever its type, so
// one wrapper serves every MPI library and needs no mpi.h.
#include "spank/shim/wrappers.h"

#include "schema/abi/obstacle.h"
#include "spank/shim/escape.h"
#include "spank/shim/lifecycle.h"
#include "spank/shim/measured.h"
#include "spank/shim/meetings.h"
#include "spank/shim/own_files.h"
#include "spank/shim/threads.h"

typedef uintptr_t word;

// One process can reach several functions for one call: plain and large-count, or those of mpif.h
// and mpi_f08. Each gets a variant of the wrapper.
enum { VARIANTS = 3 };

static function targets[CALL_COUNT][2][VARIANTS];

#define WORDS_0(type, none) none
#define WORDS_1(type, none) type a1
#define WORDS_2(type, none) WORDS_1(type, none), type a2
#define WORDS_3(type, none) WORDS_2(type, none), type a3
#define WORDS_4(type, none) WORDS_3(type, none), type a4
#define WORDS_5(type, none) WORDS_4(type, none), type a5
#define WORDS_6(type, none) WORDS_5(type, none), type a6
#define WORDS_7(type, none) WORDS_6(type, none), type a7
#define WORDS_8(type, none) WORDS_7(type, none), type a8
#define WORDS_9(type, none) WORDS_8(type, none), type a9
#define WORDS_10(type, none) WORDS_9(type, none), type a10
#define WORDS_11(type, none) WORDS_10(type, none), type a11
#define WORDS_12(type, none) WORDS_11(type, none), type a12
#define WORDS_13(type, none) WORDS_12(type, none), type a13
#define WORDS_14(type, none) WORDS_13(type, none), type a14
#define PARAMETERS(count) WORDS_##count(word, void)
#define ARGUMENTS(count) WORDS_##count(, )

static struct entry enter_collective_io(enum call call, bool fortran, const void *site, word file)
{
    uint32_t group_bit = 1U << GROUP_COLLECTIVE_IO;
    return own_files_has(call, file, fortran) ? threads_enter(call, group_bit, NULL)
                                              : recorder_enter_blocking(call, group_bit, site);
}

// `words` are the call's result, then its arguments. Fortran's error code follows C's arguments,
// and mpi_f08 may leave it out.
ALWAYS_INLINE bool succeeded(enum call call, bool fortran, const word *words)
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
ALWAYS_INLINE struct entry enter(enum call call, enum call_group group, bool fortran,
                                 const void *site, const word *words)
{
    switch (group) {
    case GROUP_INIT:
        return lifecycle_enter_init(call);
    case GROUP_FINALIZE:
        return lifecycle_enter_finalize(call, site);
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

ALWAYS_INLINE void leave(enum call call, enum call_group group, bool fortran, const void *site,
                         struct entry entry, const word *words)
{
    switch (group) {
    case GROUP_INIT: {
        bool made = call == CALL_Session_init && succeeded(call, fortran, words);
        lifecycle_leave_init(call, entry,
                             (struct session){made ? (const void *)words[3] : NULL, fortran});
        break;
    }
    case GROUP_FINALIZE:
        lifecycle_leave_finalize(call, entry);
        break;
    case GROUP_CONTROL:
        lifecycle_control(fortran ? *(const int *)words[1] : (int)words[1], site);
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
    if (call == CALL_Barrier && succeeded(call, fortran, words))
        meetings_note(words[1], fortran, 1, entry);
    if (call == CALL_Allreduce && succeeded(call, fortran, words))
        meetings_note(words[6], fortran, fortran ? *(const int *)words[3] : (int)words[3], entry);
    if (call == CALL_Comm_free || call == CALL_Comm_disconnect)
        meetings_forget_communicators();
    if (call == CALL_File_open && entry.kind != ENTRY_IGNORED && succeeded(call, fortran, words))
        own_files_opened(words[1], words[5], fortran);
    if (call_links_worlds(call) && entry.kind != ENTRY_IGNORED && succeeded(call, fortran, words))
        obstacle_note_here(OBSTACLE_SPAWNED, NULL);
}

#define WRAPPER(name, group, words, fortran, variant)                                        \
    static word wrap_##name##_##fortran##_##variant(PARAMETERS(words))                       \
    {                                                                                        \
        word (*target)(PARAMETERS(words)) =                                                  \
            (word(*)(PARAMETERS(words)))targets[CALL_##name][fortran][variant];              \
        struct entry entry = enter(CALL_##name, group, fortran, __builtin_return_address(0), \
                                   (const word[15]){0, ARGUMENTS(words)});                   \
        ESCAPE_ON_UNWINDING();                                                               \
        word result = target(ARGUMENTS(words));                                              \
        leave(CALL_##name, group, fortran, __builtin_return_address(0), entry,               \
              (const word[15]){result, ARGUMENTS(words)});                                   \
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
static function wrapper_variant(struct symbol symbol, unsigned variant)
{
#define CASE(name, fortran, variant)                           \
    case (CALL_##name * 2 + (fortran)) * VARIANTS + (variant): \
        return (function)wrap_##name##_##fortran##_##variant;
#define X(name, ...) \
    CASE(name, 0, 0) \
    CASE(name, 0, 1) CASE(name, 0, 2) CASE(name, 1, 0) CASE(name, 1, 1) CASE(name, 1, 2)

    switch ((symbol.call * 2 + symbol.fortran) * VARIANTS + variant) {
        MPI_CALLS(X)
    default:
        return NULL;
    }
#undef X
#undef CASE
}

function wrapper_for(struct symbol symbol, function target)
{
    function *known = targets[symbol.call][symbol.fortran];
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        if (!known[variant])
            known[variant] = target;
        if (known[variant] == target)
            return wrapper_variant(symbol, variant);
    }
    return NULL;
}

function wrapper_target(function wrapper)
{
    for (unsigned i = 0; i < CALL_COUNT * 2 * VARIANTS; i++) {
        struct symbol symbol = {i / (2 * VARIANTS), .fortran = i / VARIANTS % 2};
        function target = targets[symbol.call][symbol.fortran][i % VARIANTS];
        if (target && wrapper_variant(symbol, i % VARIANTS) == wrapper)
            return target;
    }
    return NULL;
}
