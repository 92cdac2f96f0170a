// SPDX-License-Identifier: GPL-2.0-or-later
// The wording that findings share.
#pragma once

#include "reporter/model/summary.h"

// Ranks that wait for a CPU for this part of their time are short of CPUs.
#define MUCH_QUEUED_SHARE 0.25

// Appends a finding, and frees its text. `site` is the one that the text names, or NULL.
void finding_add(struct summary *summary, const char *kind, GString *text, const struct site *site);

// The least time that is worth a finding, and whether a time is.
double finding_least_seconds(const struct summary *summary);
bool finding_matters(const struct summary *summary, double seconds);

// Whether waits for a CPU could explain half of the lost time in which some rank worked.
bool finding_lacked_cpus(const struct summary *summary);

// Whether it was just half of the ranks that waited in the lost time, and not most.
bool finding_half_waited(const struct summary *summary);

static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

// These return texts that live as long as the summary.
const char *finding_time(struct summary *summary, double seconds); // "2.5 s", "12 min", "3.1 h"
const char *finding_rank(struct summary *summary, double rank, const char *node); // "rank 2 on n2"

// The same, for the caller to free.
char *rank_name(double rank, const char *node);

struct size_text {
    char text[16];
};

// "1.25 GB", "312 B"; "-" for NaN.
struct size_text size_text(double bytes);
