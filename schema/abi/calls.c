// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/abi/calls.h"

#include <string.h>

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

int call_group_named(const char *name)
{
    for (enum call call = 0; call < CALL_COUNT; call++)
        if (strcmp(name, calls[call].name) == 0)
            return calls[call].group;
    return -1;
}

const char *call_group_word(enum call_group group)
{
    static const char words[LEAVE_OUT_SAMPLES + 1][16] = {
        [LEAVE_OUT_THREADS] = "threads",
        [LEAVE_OUT_SAMPLES] = "samples",
        [GROUP_POINT_TO_POINT] = "point_to_point",
        [GROUP_COMPLETION] = "completion",
        [GROUP_COLLECTIVE] = "collective",
        [GROUP_ONE_SIDED] = "one_sided",
        [GROUP_COMMUNICATOR] = "communicator",
        [GROUP_NONBLOCKING] = "nonblocking",
        [GROUP_POLL] = "poll",
        [GROUP_IO] = "io",
    };
    return words[group];
}

bool call_groups_parse(const char *list, uint32_t *groups)
{
    bool known = true;
    *groups = 0;
    while (list && *list) {
        size_t length = strcspn(list, ",");
        uint32_t found = 0;
        for (unsigned group = 0; length > 0 && group <= LEAVE_OUT_SAMPLES; group++) {
            const char *word = call_group_word(group);
            found |= (uint32_t)(strlen(word) == length && strncmp(list, word, length) == 0)
                     << group;
        }
        known &= found != 0;
        *groups |= found;
        list += length + (list[length] == ',');
    }
    return known;
}
