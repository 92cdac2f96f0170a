// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/labels.h"

// Deleted and recreated accounts can make a loop of the tree.
enum { MOST_LEVELS = 64 };

const struct dimension_info dimensions[DIMENSION_COUNT] = {
#define X(identifier, name, heading, facet) {name, heading, FACET_##facet},
    DIMENSIONS(X)
#undef X
};

struct labeller *labeller_new(struct catalog *catalog, GHashTable *areas, bool anonymous)
{
    struct labeller *labeller = g_new(struct labeller, 1);
    *labeller = (struct labeller){
        .catalog = catalog,
        .areas = areas,
        .anonymous = anonymous,
        .unlisted_projects = g_hash_table_new(g_str_hash, g_str_equal),
        .aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .known_areas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .strings = g_string_chunk_new(1024),
    };
    return labeller;
}

void labeller_free(struct labeller *labeller)
{
    catalog_free(labeller->catalog);
    g_clear_pointer(&labeller->areas, g_hash_table_unref);
    g_clear_pointer(&labeller->accounts, g_hash_table_unref);
    g_hash_table_unref(labeller->unlisted_projects);
    g_hash_table_unref(labeller->aliases);
    g_hash_table_unref(labeller->known_areas);
    g_string_chunk_free(labeller->strings);
    g_free(labeller);
}

static const struct application *match(struct labeller *labeller, const char *name)
{
    return name ? catalog_match(labeller->catalog, name).application : NULL;
}

const struct application *labeller_prefer(struct labeller *labeller, const struct application *seen,
                                          const char *name)
{
    const struct application *named = match(labeller, name);
    // `gpaw` says more than the python3 that runs it.
    return seen && !(seen->generic && named && !named->generic) ? seen : named;
}

void labeller_classify(struct labeller *labeller, struct usage *usage)
{
    usage->application = labeller_prefer(labeller, match(labeller, usage->executable), usage->name);
}

const char *label_for_people(const char *label)
{
    if (text_is(label, LABEL_OUTSIDE))
        return "(no step running)";
    return text_is(label, "No srun") ? "(script; program not known)" : label;
}

const char *application_label(enum usage_kind kind, const struct application *application)
{
    if (kind == USAGE_OUTSIDE)
        return LABEL_OUTSIDE;
    return application ? application->name : LABEL_UNKNOWN;
}

const char *labeller_user(struct labeller *labeller, const char *user)
{
    if (!user || !labeller->anonymous)
        return user;
    char *alias = g_hash_table_lookup(labeller->aliases, user);
    if (!alias) {
        alias = g_strdup_printf("user%u", g_hash_table_size(labeller->aliases));
        g_hash_table_insert(labeller->aliases, g_strdup(user), alias);
    }
    return alias;
}

static const char *listed_area(const struct labeller *labeller, const char *name, size_t length)
{
    g_autofree char *key = g_ascii_strdown(name, (gssize)length);
    return labeller->areas ? g_hash_table_lookup(labeller->areas, key) : NULL;
}

size_t labeller_project_length(const struct labeller *labeller, const char *account)
{
    size_t length = project_length(account);
    while (labeller->accounts && account[length]) {
        g_autofree char *start = g_strndup(account, length);
        if (g_hash_table_contains(labeller->accounts, start) ||
            listed_area(labeller, account, length))
            break;
        length += 1 + project_length(account + length + 1);
    }
    return length;
}

static const char *project_of(struct labeller *labeller, const char *account)
{
    if (!account)
        return NULL;
    g_autofree char *project = g_strndup(account, labeller_project_length(labeller, account));
    return g_string_chunk_insert_const(labeller->strings, project);
}

// The account and those above it, short of root. Returns how many there are.
static size_t lineage_of(const struct labeller *labeller, const char *account,
                         const char *lineage[MOST_LEVELS])
{
    size_t count = 0;
    do {
        lineage[count++] = account;
        account = labeller->parents ? g_hash_table_lookup(labeller->parents, account) : NULL;
    } while (account && strcmp(account, "root") != 0 && count < MOST_LEVELS);
    return count;
}

static const char *account_at_level(const struct labeller *labeller, const char *account)
{
    const char *lineage[MOST_LEVELS];
    size_t count = account && labeller->level ? lineage_of(labeller, account, lineage) : 0;
    return count > labeller->level ? lineage[count - labeller->level] : account;
}

static const char *span_of_month(struct labeller *labeller, const char *month, enum dimension span)
{
    char text[16];
    if (!month)
        return NULL;
    g_snprintf(text, sizeof text, "%.4s-Q%ld", month, (strtol(month + 5, NULL, 10) + 2) / 3);
    text[span == DIMENSION_YEAR ? 4 : 7] = '\0';
    return g_string_chunk_insert_const(labeller->strings, text);
}

static const char *area_of(struct labeller *labeller, const char *account)
{
    void *area = NULL;
    if (!account || !labeller->areas ||
        g_hash_table_lookup_extended(labeller->known_areas, account, NULL, &area))
        return area;

    const char *lineage[MOST_LEVELS];
    for (size_t i = 0, count = lineage_of(labeller, account, lineage); i < count && !area; i++) {
        area = (void *)listed_area(labeller, lineage[i], strlen(lineage[i]));
        if (!area)
            area = (void *)listed_area(labeller, lineage[i],
                                       labeller_project_length(labeller, lineage[i]));
    }
    if (!area)
        g_hash_table_add(labeller->unlisted_projects, (char *)project_of(labeller, account));
    g_hash_table_insert(labeller->known_areas, g_strdup(account), area);
    return area;
}

// Adds the motifs itself, and returns the one label of the other cases.
static const char *label_software(const struct cell *cell, enum dimension dimension,
                                  GPtrArray *labels)
{
    const struct application *application = cell->application;
    if (!application)
        return application_label(cell->kind, NULL);
    if (dimension == DIMENSION_MOTIF) {
        g_ptr_array_extend(labels, application->motifs, NULL, NULL);
        return NULL;
    }
    return dimension == DIMENSION_LANGUAGE ? application->language : application->name;
}

void labeller_label(struct labeller *labeller, const struct cell *cell, enum dimension dimension,
                    GPtrArray *labels)
{
    const char *label = cell->facets[dimensions[dimension].facet];
    if (dimension == DIMENSION_APPLICATION || dimension == DIMENSION_MOTIF ||
        dimension == DIMENSION_LANGUAGE)
        label = label_software(cell, dimension, labels);
    else if (dimension == DIMENSION_AREA)
        label = area_of(labeller, label);
    else if (dimension == DIMENSION_PROJECT)
        label = project_of(labeller, label);
    else if (dimension == DIMENSION_USER)
        label = labeller_user(labeller, label);
    else if (dimension == DIMENSION_ACCOUNT)
        label = account_at_level(labeller, label);
    else if (dimension == DIMENSION_QUARTER || dimension == DIMENSION_YEAR)
        label = span_of_month(labeller, label, dimension);
    else if (dimension == DIMENSION_EXECUTABLE && (!label || text_is(label, NO_SRUN)))
        label = application_label(cell->kind, cell->application);
    if (labels->len == 0)
        g_ptr_array_add(labels, (char *)(label ? label : LABEL_UNKNOWN));
}
