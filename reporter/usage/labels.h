// SPDX-License-Identifier: GPL-2.0-or-later
// The dimensions by which usage is grouped, and each cell's labels in them.
#pragma once

#include "reporter/model/catalog.h"
#include "reporter/usage/table.h"

#define LABEL_UNKNOWN "Unknown"
#define LABEL_OUTSIDE "Outside steps"

// X(identifier, name on the command line, heading, the facet that a tally needs for it)
#define DIMENSIONS(X)                                           \
    X(APPLICATION, "application", "Application", ACCOUNT)       \
    X(MOTIF, "motif", "Motif", ACCOUNT)                         \
    X(AREA, "area", "Research area", ACCOUNT)                   \
    X(LANGUAGE, "language", "Language", ACCOUNT)                \
    X(PROJECT, "project", "Project", ACCOUNT)                   \
    X(ACCOUNT, "account", "Account", ACCOUNT)                   \
    X(USER, "user", "User", USER)                               \
    X(PARTITION, "partition", "Partition", PARTITION)           \
    X(QOS, "qos", "QoS", QOS)                                   \
    X(CPU_FREQUENCY, "cpufreq", "CPU frequency", CPU_FREQUENCY) \
    X(STATE, "state", "End state", STATE)                       \
    X(EXECUTABLE, "executable", "Executable", PROGRAM)          \
    X(CLUSTER, "cluster", "Cluster", CLUSTER)                   \
    X(SIZE, "size", "Job size", SIZE)                           \
    X(WEEK, "week", "Week", WEEK)                               \
    X(MONTH, "month", "Month", MONTH)                           \
    X(QUARTER, "quarter", "Quarter", MONTH)                     \
    X(YEAR, "year", "Year", MONTH)

enum dimension {
#define X(identifier, ...) DIMENSION_##identifier,
    DIMENSIONS(X)
#undef X
        DIMENSION_COUNT
};

// Whether its labels have an order of their own, as months have.
static inline bool dimension_is_ordered(enum dimension dimension)
{
    return dimension >= DIMENSION_SIZE;
}

struct dimension_info {
    const char *name;
    const char *heading;
    enum facet facet;
};

extern const struct dimension_info dimensions[DIMENSION_COUNT];

typedef struct labeller {
    struct catalog *catalog;
    GHashTable *areas; // by lower-case account or project; may be NULL
    bool anonymous;
    GHashTable *accounts; // those known to exist, as keys; NULL for SCUA's rule on projects
    GHashTable *parents;  // the account above each, as far as that is known; borrowed, or NULL
    unsigned level;       // accounts deeper in the tree count as their ancestors; 0 for no limit
    GHashTable *unlisted_projects; // those met that have no area
    GHashTable *aliases;
    GHashTable *known_areas;
    GStringChunk *strings;
} Labeller;

// Takes over the catalog and the areas.
struct labeller *labeller_new(struct catalog *catalog, GHashTable *areas, bool anonymous);
void labeller_free(struct labeller *labeller);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Labeller, labeller_free)

// The application that was seen to run, unless a step's name says more.
const struct application *labeller_prefer(struct labeller *labeller, const struct application *seen,
                                          const char *name);

// Sets the row's application. The executable that the shim saw wins over the step's name.
void labeller_classify(struct labeller *labeller, struct usage *usage);

// The label in the application dimension.
const char *application_label(enum usage_kind kind, const struct application *application);

// The label itself, which may be NULL; or for one that stands for no program, words that say so.
const char *label_for_people(const char *label);

// The user's name or, when anonymous, userN, numbered from 0 in order of asking.
const char *labeller_user(struct labeller *labeller, const char *user);

// An account's project is the shortest start of its name, up to a '-', that is itself an account
// or in the project list; else its whole name.
size_t labeller_project_length(const struct labeller *labeller, const char *account);

// Adds the cell's labels: one, or in the motif dimension one or more.
void labeller_label(struct labeller *labeller, const struct cell *cell, enum dimension dimension,
                    GPtrArray *labels);
