// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/scua/groups.h"

static const struct application *application_of(const struct scua_groups *groups,
                                                const struct cell *cell)
{
    return labeller_application(groups->labeller, cell->facets[FACET_NAME],
                                cell->facets[FACET_EXECUTABLE]);
}

static void label_unknown(void *context, const struct cell *cell, unsigned dimension,
                          GPtrArray *labels)
{
    (void)dimension;
    if (cell->facets[FACET_NAME] && !application_of(context, cell))
        g_ptr_array_add(labels, (char *)cell->facets[FACET_NAME]);
}

static void collect_motif_words(struct scua_groups *groups)
{
    for (size_t i = 0; i < tally_cell_count(groups->tally); i++) {
        const struct application *application =
            application_of(groups, tally_cell(groups->tally, i));
        for (guint j = 0; application && j < application->motifs->len; j++)
            if (!g_ptr_array_find_with_equal_func(groups->motif_words,
                                                  application->motifs->pdata[j], g_str_equal, NULL))
                g_ptr_array_add(groups->motif_words, application->motifs->pdata[j]);
    }
}

struct scua_groups scua_groups_new(struct tally *tally, const struct selection *selection,
                                   const struct scua_options *options)
{
    struct scua_groups groups = {tally,
                                 selection->labeller,
                                 selection->rules.as_scua,
                                 options->user_split,
                                 .listed = g_hash_table_new(g_str_hash, g_str_equal),
                                 .motif_words = g_ptr_array_new()};
    groups.unknown = table_build(
        tally, &(struct table_plan){label_unknown, &groups, .dimensions = 1, .count_jobs = true});
    groups.least_listed = options->threshold * groups.unknown->overall.sums.amount;
    for (guint i = 0; i < groups.unknown->groups->len; i++) {
        const struct group *group = &g_array_index(groups.unknown->groups, struct group, i);
        if (group->sums.amount >= groups.least_listed)
            g_hash_table_add(groups.listed, (char *)group->labels[0]);
    }

    // Users are numbered as they first appear among all the rows.
    for (size_t i = 0; groups.user_split && i < tally_cell_count(tally); i++)
        labeller_user(groups.labeller, tally_cell(tally, i)->facets[FACET_USER]);
    if (groups.as_scua)
        collect_motif_words(&groups);
    return groups;
}

void scua_groups_clear(struct scua_groups *groups)
{
    table_free(groups->unknown);
    g_hash_table_unref(groups->listed);
    g_ptr_array_unref(groups->motif_words);
}

// NULL for a cell that is not split.
static const char *split_label(struct scua_groups *groups, const struct cell *cell)
{
    const struct application *application = application_of(groups, cell);
    const char *name = application ? application->name : cell->facets[FACET_NAME];
    const char *user = labeller_user(groups->labeller, cell->facets[FACET_USER]);
    if (!name || !user ||
        !(strcmp(name, "Python") == 0 || strcmp(name, "a.out") == 0 ||
          (!application && g_hash_table_contains(groups->listed, name))))
        return NULL;
    g_autofree char *label = g_strconcat(name, "_", user, NULL);
    return g_string_chunk_insert_const(groups->labeller->strings, label);
}

static void add_motifs_by_substring(const struct scua_groups *groups, const GPtrArray *motifs,
                                    GPtrArray *labels)
{
    for (guint i = 0; i < groups->motif_words->len; i++) {
        bool within = false;
        for (guint j = 0; j < motifs->len; j++)
            within |= strstr(motifs->pdata[j], groups->motif_words->pdata[i]) != NULL;
        if (within)
            g_ptr_array_add(labels, groups->motif_words->pdata[i]);
    }
}

// SCUA gives no row to what is missing, nor to a language of two words.
static bool scua_gives_no_row(const struct scua_groups *groups, const struct cell *cell,
                              enum dimension dimension, const char *label)
{
    if (dimension == DIMENSION_LANGUAGE) {
        const struct application *application = application_of(groups, cell);
        return application && (!application->language || strchr(label, ' '));
    }
    return !cell->facets[dimensions[dimension].facet] ||
           (dimension == DIMENSION_AREA && strcmp(label, LABEL_UNKNOWN) == 0);
}

struct labelling {
    struct scua_groups *groups;
    enum dimension dimension;
};

static void label(void *context, const struct cell *cell, unsigned index, GPtrArray *labels)
{
    (void)index;
    struct scua_groups *groups = ((struct labelling *)context)->groups;
    enum dimension dimension = ((struct labelling *)context)->dimension;
    const char *split =
        dimension == DIMENSION_APPLICATION && groups->user_split ? split_label(groups, cell) : NULL;
    const struct application *application =
        dimension == DIMENSION_MOTIF && groups->as_scua ? application_of(groups, cell) : NULL;
    if (split) {
        g_ptr_array_add(labels, (char *)split);
    } else if (application) {
        add_motifs_by_substring(groups, application->motifs, labels);
    } else {
        labeller_label(groups->labeller, cell, dimension, labels);
        if (groups->as_scua && scua_gives_no_row(groups, cell, dimension, labels->pdata[0]))
            g_ptr_array_set_size(labels, 0);
    }
}

struct table *scua_table(struct scua_groups *groups, enum dimension dimension, enum measure measure)
{
    return table_build(groups->tally, &(struct table_plan){
                                          .label = label,
                                          .context = &(struct labelling){groups, dimension},
                                          .dimensions = 1,
                                          .measures = 1U << measure,
                                          .count_people = true,
                                          .whole_nodes_only = measure == MEASURE_WATTS,
                                          .weigh_unknown_values = groups->as_scua,
                                      });
}
