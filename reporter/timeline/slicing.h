// SPDX-License-Identifier: GPL-2.0-or-later
// Ways to cut a step's time that follow the program: its iterations, phases or runs.
#pragma once

#include "reporter/merge/run.h"
#include "schema/record/trace.h"

enum { SLICING_MOST_SLICES = 128 };

// A slice begins where the one before it ends. Times are counted from the step's start.
struct named_slice {
    double end_ns;
    char *label;
};

struct slicing {
    const char *name;
    char *note;     // how it was found
    GArray *slices; // struct named_slice; the last ends with the step
};

struct span {
    int64_t from_ns;
    int64_t to_ns;
};

// The struct slicing that suit a step, the best first, and equal slices last. `trace` is that of a
// typical rank, or NULL.
GPtrArray *slicings_find(const GPtrArray *runs, struct span span, const struct trace *trace);

// The rest is for the files that find slicings.

struct slicing *slicing_new(const char *name, char *note);

// Takes the label. A slice of no length is left out.
void slicing_add(struct slicing *slicing, struct span span, int64_t end_ns, char *label);

// Slices between `marks_ns`, several to a slice if there are too many, with a slice before and one
// after them. Takes the note.
struct slicing *slicing_of_marks(const char *name, const char *noun, char *note, struct span span,
                                 const GArray *marks_ns);

// Each is NULL where the program shows no such pattern.
struct slicing *iterations_of_events(const struct trace *trace, struct span span);
struct slicing *phases_of_events(const struct trace *trace, struct span span);
struct slicing *iterations_of_instants(const struct run *run, struct span span);
struct slicing *phases_of_instants(const struct run *run, struct span span);

// From 1 for `count` equal gaps, through 0.5 for random ones, to 0.
static inline double evenness(double sum, double sum_of_squares, double count)
{
    return sum_of_squares > 0 ? sum * sum / (count * sum_of_squares) : 0;
}
