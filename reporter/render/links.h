// SPDX-License-Identifier: GPL-2.0-or-later
// What makes a document one of the server's pages.
#pragma once

#include "reporter/usage/report.h"

enum link_target { TO_REPORT, TO_JOBS };

struct links {
    const char *above_title; // HTML
    const char *below_title;
    // The address of a group's own report, or of its jobs, for the caller to free; NULL if it has
    // none. A grouping of no dimensions stands for the whole report.
    char *(*address)(const void *context, const struct grouping *grouping,
                     const char *const labels[2], enum link_target target);
    const void *context;
};

// `links` is NULL in any other document.
static inline char *links_address(const struct links *links, struct grouping grouping,
                                  const char *const labels[2], enum link_target target)
{
    return links ? links->address(links->context, &grouping, labels, target) : NULL;
}
