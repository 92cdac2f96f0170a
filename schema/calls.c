// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/calls.h"

// Arrays, not pointers: the shim has no relocations to pay for when a process starts.
static const struct {
    char name[35];
    unsigned char group;
} calls[CALL_COUNT] = {
#define X(name, c_words, fortran_words, group) {"MPI_" #name, GROUP_##group},
    MPI_CALLS(X)
#undef X
};

const char *call_name(enum call call)
{
    return calls[call].name;
}

enum call_group call_group(enum call call)
{
    return (enum call_group)calls[call].group;
}
