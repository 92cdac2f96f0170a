// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/sleeps.h"

#include <string.h>

#include "spank/shim/measured.h"
#include "spank/shim/polling.h"

// None has more than four arguments, and each is one word.
#define SLEEPS(X) \
    X(0, "sched_yield") X(1, "nanosleep") X(2, "clock_nanosleep") X(3, "usleep") X(4, "sleep")

enum { SLEEP_COUNT = 5 };

typedef uintptr_t (*sleeper)(uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static sleeper targets[SLEEP_COUNT];

#define X(index, name)                                                                 \
    static uintptr_t sleep_##index(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) \
    {                                                                                  \
        if (gate == GATE_NESTED || !measured.slot)                                     \
            return targets[index](a, b, c, d);                                         \
        uint64_t begun = counter_ticks();                                              \
        uintptr_t result = targets[index](a, b, c, d);                                 \
        polling_note_sleep(begun, counter_ticks());                                    \
        return result;                                                                 \
    }
SLEEPS(X)
#undef X

static function sleep_named(const char *wanted, int *found)
{
#define X(index, name)                                         \
    if (wanted[0] == (name)[0] && strcmp(wanted, name) == 0) { \
        *found = index;                                        \
        return (function)sleep_##index;                        \
    }
    SLEEPS(X)
#undef X
    return NULL;
}

bool sleeps_knows(const char *name)
{
    return sleep_named(name, &(int){0}) != NULL;
}

function sleeps_wrapper_for(const char *name, function target)
{
    int index = 0;
    function wrapper = sleep_named(name, &index);
    if (wrapper && !targets[index] && target != wrapper)
        targets[index] = (sleeper)target;
    return (function)targets[index] == target ? wrapper : NULL;
}
