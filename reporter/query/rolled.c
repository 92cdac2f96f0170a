// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/rolled.h"

#include "reporter/read/slurm/controller.h"
#include "reporter/store/roll_ups.h"
#include "reporter/usage/tally_pack.h"
#include "schema/base/shorthand.h"

// Noon on 15 January and 15 July 2025, which tell time zones apart.
static const int64_t seasons[] = {1736942400, 1752580800};

char *rolled_rules(const struct selection *selection, struct slurm_sql *sql, GError **error)
{
    const struct config *config = selection->config;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *build =
        g_strdup_printf(PACKAGE_VERSION " %zu %d %s %s", sizeof(struct cell), G_BYTE_ORDER,
                        time_text(seasons[0], "%z").text, time_text(seasons[1], "%z").text);
    g_checksum_update(sum, (const guchar *)build, -1);
    g_checksum_update(sum, (const guchar *)&config->findings, sizeof config->findings);
    catalog_checksum(selection->labeller->catalog, sum);
    g_autoptr(GList) partitions =
        g_list_sort(g_hash_table_get_keys(config->partitions), (GCompareFunc)strcmp);
    for (const GList *item = partitions; item; item = item->next) {
        struct node_shape shape = config_shape(config, item->data);
        g_checksum_update(sum, item->data, -1);
        g_checksum_update(sum, (const guchar *)&shape, sizeof shape);
    }
    return slurm_sql_checksum(sql, sum, error) ? g_strdup(g_checksum_get_string(sum)) : NULL;
}

struct reading {
    struct selection *selection;
    struct roll_ups ups;
    struct controller *controller;
    GArray *spans;
    bool picks; // the jobs of the index in hand are to be read in full
};

static bool lacks_shape(const struct reading *reading, const char *partition)
{
    struct node_shape shape = config_shape(reading->selection->config, partition);
    if (isnan(shape.cores))
        node_shape_fill(&shape, controller_shape(reading->controller, partition, NULL));
    return isnan(shape.cores);
}

static bool wants_cell(void *context, struct cell *cell)
{
    struct selection *s = ((struct reading *)context)->selection;
    const char **facets = cell->facets;
    const char *wanted = s->given.application;
    GHashTable *accounts = s->labeller->accounts;
    if (accounts && facets[FACET_ACCOUNT] &&
        !g_hash_table_contains(accounts, facets[FACET_ACCOUNT]))
        g_hash_table_add(accounts, g_strdup(facets[FACET_ACCOUNT]));
    if (!filter_takes(&s->filter, facets[FACET_USER], facets[FACET_ACCOUNT],
                      facets[FACET_PARTITION], facets[FACET_QOS]))
        return false;
    s->shape_unknown = s->shape_unknown || (text_is(facets[FACET_SIZE], size_class_name(0)) &&
                                            lacks_shape(context, facets[FACET_PARTITION]));
    s->stepless_jobs += cell->kind == USAGE_JOB ? (size_t)cell->sums.steps : 0;
    if (wanted && g_ascii_strcasecmp(wanted, application_label(cell->kind, cell->application)) != 0)
        return false;
    facets[FACET_CLUSTER] = s->config->cluster;
    s->rolled_cells++;
    s->rolled.take_cell(s->rolled.context, cell);
    return true;
}

static bool take_tally(void *context, GBytes *body)
{
    const struct selection *s = ((struct reading *)context)->selection;
    return tally_unpack(s->rolled.tally, body,
                        (struct cell_sieve){s->labeller->catalog, wants_cell, context,
                                            !viewer_sees_energy(s->filter.viewer)});
}

static bool wants_jobs(void *context, const struct job_traits *traits)
{
    struct selection *s = ((struct reading *)context)->selection;
    return filter_takes(&s->filter, traits->user, traits->account, traits->partition,
                        traits->qos) &&
           (!s->given.application || words_have(traits->applications, s->given.application)) &&
           (!s->rolled.finding || words_have(traits->findings, s->rolled.finding));
}

static void take_job(void *context, const struct indexed_job *job)
{
    const struct reading *reading = context;
    struct selection *s = reading->selection;
    if (job->start >= s->period.end || job->end < s->period.start)
        return;
    if (reading->picks)
        g_array_append_val(s->choice.indexes, job->db_index);
    else
        s->rolled.take_job(s->rolled.context, job);
}

static bool take_index(void *context, GBytes *body)
{
    return job_index_read(body, (struct index_reader){wants_jobs, take_job, context});
}

static bool lies_within(const struct roll_piece *piece, struct period period)
{
    return piece->started_from >= period.start && piece->ends.end <= period.end;
}

// Whether a piece of its month has the same jobs, and serves.
static bool is_in_month(const struct reading *reading, const struct roll_piece *day)
{
    struct period period = reading->selection->period;
    EACH(const struct roll_span, span, reading->spans)
        if (span->is_month && span->ends.start <= day->ends.start &&
            day->ends.end <= span->ends.end)
            return span->ends.end <= period.end &&
                   month_around(day->started_from).start >= period.start;
    return false;
}

enum wanted { TALLIES, INDEX_WITHIN, INDEX_ACROSS, INDEX_ALL };

static bool is_wanted(const struct reading *reading, const struct roll_piece *piece,
                      enum wanted wanted)
{
    const struct selection *s = reading->selection;
    bool is_within = lies_within(piece, s->period);
    if (wanted == TALLIES && s->by_week)
        return is_within && !piece->is_month;
    if (wanted == TALLIES)
        return is_within && (piece->is_month || !is_in_month(reading, piece));
    return piece->started_from < s->period.end &&
           (wanted == INDEX_ALL || is_within == (wanted == INDEX_WITHIN));
}

static bool read_pieces(struct reading *reading, enum wanted wanted, GError **error)
{
    const struct selection *s = reading->selection;
    g_autoptr(GArray) pieces =
        roll_pieces_list(reading->ups, wanted == TALLIES ? s->unit : PIECE_OF_INDEX,
                         (struct period){s->period.start, INT64_MAX}, error);
    if (!pieces)
        return false;
    guint kept = 0;
    EACH(const struct roll_piece, piece, pieces)
        if (is_wanted(reading, piece, wanted))
            g_array_index(pieces, struct roll_piece, kept++) = *piece;
    reading->picks = wanted == INDEX_ACROSS;
    return roll_pieces_read(reading->ups, g_array_set_size(pieces, kept),
                            wanted == TALLIES ? take_tally : take_index, reading, error);
}

// Those that still run, and those that ended on a day with no roll-up.
static void choose_the_rest(const struct reading *reading)
{
    struct selection *s = reading->selection;
    s->choice = job_choice_new();
    g_array_append_val(s->choice.ends, ((struct period){0, 1}));
    struct period gap = {MAX(s->period.start, 1), INT64_MAX};
    EACH(const struct roll_span, span, reading->spans) {
        if (span->is_month)
            continue;
        if (gap.start < span->ends.start)
            g_array_append_val(s->choice.ends, ((struct period){gap.start, span->ends.start}));
        gap.start = span->ends.end;
    }
    g_array_append_val(s->choice.ends, gap);
}

static bool read_all(struct reading *reading, GError **error)
{
    struct selection *s = reading->selection;
    choose_the_rest(reading);
    if (s->rolled.tally) {
        if (!read_pieces(reading, TALLIES, error) || !read_pieces(reading, INDEX_ACROSS, error) ||
            (s->rolled.take_job && !read_pieces(reading, INDEX_WITHIN, error)))
            return false;
    } else {
        if (!read_pieces(reading, INDEX_ALL, error))
            return false;
        s->rolled.choose(s->rolled.context, s->choice.indexes);
    }
    g_array_sort(s->choice.indexes, db_index_order);
    return true;
}

bool rolled_read(struct selection *s, struct db *db, struct slurm_sql *sql, GError **error)
{
    const struct node_shape *shape = &s->shape;
    bool has_own_shape = !isnan(shape->cores) || !isnan(shape->gpus) || !isnan(shape->max_watts);
    if (!s->rolled.context || has_own_shape)
        return true;
    g_autofree char *rules = rolled_rules(s, sql, error);
    g_auto(Controller) controller = {0};
    struct reading reading = {s, {db, s->config->cluster, rules}, .controller = &controller};
    if (!rules || !db_run(db, error, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ") ||
        !db_run(db, error, "START TRANSACTION"))
        return false;
    g_autoptr(GArray) spans = reading.spans =
        roll_spans_list(reading.ups, (struct period){s->period.start, INT64_MAX}, error);
    // A period after the last roll-up needs none, but it is quicker read by Slurm's index of ends.
    bool is_recent = s->period.start > time(NULL) - 2L * DAY_SECONDS;
    return spans && ((spans->len == 0 && !is_recent) || read_all(&reading, error)) &&
           db_run(db, error, "COMMIT");
}
