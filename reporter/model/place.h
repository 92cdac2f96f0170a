// SPDX-License-Identifier: GPL-2.0-or-later
// The names of places and ranks.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

// A place with no seconds yet.
struct blamed_place place_describe(struct summary *summary, const struct part_place *place);

// Sets its name, from its label and what is known of its site.
void place_set_name(struct summary *summary, struct blamed_place *place);

// The label, which may be NULL, and then the site: "at FILE+0xOFFSET" until its function is known,
// and then "in solve (solve.c:12)". The caller frees it.
char *place_name(const char *label, const struct site *site);

// Its function; or else its file and offset.
void hot_function_set_name(struct summary *summary, struct blamed_place *hot);

// "thread 3 of rank 2 on n2", with no rank outside MPI. The caller frees it.
char *culprit_name(const struct summary *summary, const struct culprit *culprit);

// "rank 2 on n2", for the caller to free.
char *rank_name(double rank, const char *node);
