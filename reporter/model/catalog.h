// SPDX-License-Identifier: GPL-2.0-or-later
// Which application an executable's name stands for.
#pragma once

#include <stdint.h>

#include "schema/base/error.h"

// What to try for a kind of finding.
struct advice {
    const char *kind;
    const char *text;
};

struct application {
    const char *name;
    const char *language; // NULL if not given
    GPtrArray *motifs;
    GArray *advice;     // struct advice
    bool generic;       // an interpreter or a launcher, which runs other programs
    const char *origin; // the file and line that define it
    uint32_t number;    // its place in catalog_applications
};

struct answer {
    const struct application *application; // NULL if no pattern matches
    const char *pattern;
};

typedef struct catalog Catalog;

struct catalog *catalog_new(void);
void catalog_free(struct catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

// Applications are tried in the order in which they are added.
struct application *catalog_add(struct catalog *catalog, const char *name, const char *origin);

// Every struct application, in that order.
const GPtrArray *catalog_applications(const struct catalog *catalog);

enum pattern_kind {
    PATTERN_WHOLE,    // matches the whole name, in any letter case
    PATTERN_ANYWHERE, // matches anywhere in it, in this case, as in SCUA's .code files
};

// Adds a PCRE2 pattern to an application.
bool catalog_add_pattern(struct catalog *catalog, const struct application *application,
                         const char *pattern, enum pattern_kind kind, GError **error);

// Adds all that decides which application a name stands for.
void catalog_checksum(const struct catalog *catalog, GChecksum *checksum);

// A copy that lives as long as the catalog.
const char *catalog_text(struct catalog *catalog, const char *text);

// NULL for NULL.
const char *path_last_component(const char *path);

// The first pattern that matches the last component of a path. Answers are remembered.
struct answer catalog_match(struct catalog *catalog, const char *name);

// Every pattern that matches, as struct answer, the winner first.
GArray *catalog_match_all(struct catalog *catalog, const char *name);
