// SPDX-License-Identifier: GPL-2.0-or-later
// Comparisons for sorting.
#pragma once

#include <stdint.h>
#include <string.h>

// -1, 0 or 1 as `a` is below, equal to or above `b`. Swap them for a falling order.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

// For an array of int64_t.
static inline int order_times(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

// For an array of pointers to texts.
static inline int order_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}
