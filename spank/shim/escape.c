// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/escape.h"

#include <string.h>
#include <unwind.h>

#include "spank/shim/recorder.h"

#define JUMPS(X) X(0, "longjmp") X(1, "_longjmp") X(2, "siglongjmp") X(3, "__longjmp_chk")

enum { JUMP_COUNT = 4 };

static void (*targets[JUMP_COUNT])(void *, int);

#define X(index, name)                                \
    static void jump_##index(void *buffer, int value) \
    {                                                 \
        recorder_escape();                            \
        targets[index](buffer, value);                \
    }
JUMPS(X)
#undef X

static function jump_named(const char *wanted, int *found)
{
#define X(index, name)                                         \
    if (wanted[0] == (name)[0] && strcmp(wanted, name) == 0) { \
        *found = index;                                        \
        return (function)jump_##index;                         \
    }
    JUMPS(X)
#undef X
    return NULL;
}

bool escape_knows(const char *name)
{
    return jump_named(name, &(int){0}) != NULL;
}

function escape_wrapper_for(const char *name, function target)
{
    int index = 0;
    function jump = jump_named(name, &index);
    if (jump && !targets[index] && target != jump)
        targets[index] = (void (*)(void *, int))target;
    return (function)targets[index] == target ? jump : NULL;
}

// The unwinder calls it twice for each wrapper: as it looks for a handler, and as it leaves.
__attribute__((used)) _Unwind_Reason_Code escape_personality(int version, _Unwind_Action actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE)
        recorder_escape();
    return _URC_CONTINUE_UNWIND;
}
