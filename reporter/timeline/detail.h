// SPDX-License-Identifier: GPL-2.0-or-later
// What a step's parts or traces tell beyond its summary: how its time went, slice by slice and
// rank by rank. Its size does not depend on the length of the step.
#pragma once

#include "reporter/merge/timeline.h"
#include "reporter/model/summary.h"
#include "reporter/timeline/rank_groups.h"

enum { DETAIL_MOST_BLAMED = 10 };

// The most blamed ranks, or places, of a bin. Where more had a share, some of the bin's lost time
// is in none of them.
struct blame_list {
    uint32_t keys[DETAIL_MOST_BLAMED]; // ranks, or indexes into the places
    double seconds[DETAIL_MOST_BLAMED];
};

struct typed_call {
    struct call_total total;
    uint32_t kind; // enum event_kind
};

struct detail {
    struct span span;
    GArray *suspensions;            // which are cut out of its times
    GPtrArray *slicings;            // struct slicing
    struct timeline bins;           // no slice's end falls inside a bin
    bool classified;                // the bins are filled in, and so is the blame
    bool exact;                     // from every event, not from instants
    struct blame_list *rank_blame;  // for each bin
    struct blame_list *place_blame; // likewise
    GArray *places;                 // struct blamed_place, with no seconds
    GHashTable *nodes;              // by rank
    GArray *calls;                  // struct typed_call, longest first
    struct rank_map *map;
    GArray *groups; // struct rank_group of the largest run, once finished

    // Private.
    struct summary *summary;
    GHashTable *runs; // by id
    const struct run *largest_run;
    struct keyed keyed_places;
};

struct detail_plan {
    struct span span;
    uint32_t rank_count;       // 0 for that of the largest world
    const struct trace *trace; // of a typical rank, or NULL
    bool exact;
};

// Its texts live in the summary. The runs must be whole and counted, and last until it is finished.
struct detail *detail_new(struct summary *summary, const GPtrArray *runs, struct detail_plan plan);
void detail_free(struct detail *detail);

// Adds a part's pieces of its runs: their activity and, unless the detail is exact, their blame.
void detail_add_part(struct detail *detail, const struct part *part);

// An index into the places.
uint32_t detail_place(struct detail *detail, const struct part_place *place);

// Blames a rank and a place (or NO_PLACE) for `share` of a lost span.
#define NO_PLACE UINT32_MAX
void detail_blame(struct detail *detail, struct span span, uint32_t rank, uint32_t place,
                  double share);

void detail_finish(struct detail *detail);
