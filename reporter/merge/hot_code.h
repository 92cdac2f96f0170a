// SPDX-License-Identifier: GPL-2.0-or-later
// The code in which a run's holders spent more CPU time than its other workers.
#pragma once

#include "reporter/model/summary.h"
#include "schema/record/part.h"

struct hot_code;

struct hot_code *hot_code_new(void);
void hot_code_free(struct hot_code *hot);

// `units` is the blame of each of the piece's workers. Returns the bytes that this takes.
size_t hot_code_add(struct hot_code *hot, const struct piece *piece, const uint64_t *units);

// Whether the kernel refused some worker's samples.
bool hot_code_was_refused(const struct hot_code *hot);

// Adds each function whose excess is beyond chance to a list of struct blamed_place, with its
// seconds times `weight`.
void hot_code_report(const struct hot_code *hot, double weight, struct summary *summary,
                     struct keyed *functions);
