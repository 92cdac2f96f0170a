// SPDX-License-Identifier: GPL-2.0-or-later
// Where a rank worked or waited: at an MPI call site, in OpenMP's code, or in a Kokkos kernel or
// region.
#pragma once

#include "schema/base/keyed.h"
#include "schema/record/codec.h"

enum place_kind { PLACE_BEFORE_CALL, PLACE_AFTER_CALL, PLACE_REGION };

struct part_place {
    uint32_t kind;        // enum place_kind
    const char *name;     // of the MPI call or the region
    const char *object;   // the file that holds the call site, or ""
    uint64_t offset;      // of the call's return address in it
    const char *build_id; // of that file, in hexadecimal, or ""
    // NULL or "" where not known. In a script, the object is the file and the offset its line.
    const char *function;
    const char *file;
    uint32_t line;
};

// A few instructions of one function.
struct part_spot {
    struct part_place place;
    uint32_t function; // the offset of its start
};

static inline bool place_has_function(const struct part_place *place)
{
    return place->function && place->function[0];
}

// Takes a struct part_place: its function, file and line, which place_code leaves out.
void place_code_name(struct codec *codec, void *data);

// Of two that are the same place, as nodes may have named it. It is an order.
bool place_is_better_named(const struct part_place *place, const struct part_place *other);

struct part_place place_copy(const struct part_place *place, GStringChunk *strings);

// Text that is equal for the same spot. The caller frees it.
char *part_spot_key(const struct part_spot *spot);

// Takes a struct part_place.
void place_code(struct codec *codec, void *data);

// Text that is equal for equal places. The caller frees it.
char *part_place_key(const struct part_place *place);

// The index of a place in a list of struct part_place, to which it is added if it is new.
uint32_t place_index(struct keyed *places, const struct part_place *place);
