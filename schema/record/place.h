// SPDX-License-Identifier: GPL-2.0-or-later
// Where a rank worked or waited: at an MPI call site, or in a Kokkos kernel or region.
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
};

// Takes a struct part_place.
void place_code(struct codec *codec, void *data);

// Text that is equal for equal places. The caller frees it.
char *part_place_key(const struct part_place *place);

// The index of a place in a list of struct part_place, to which it is added if it is new.
uint32_t place_index(struct keyed *places, const struct part_place *place);
