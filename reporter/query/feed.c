// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/query/feed.h"

#include "reporter/model/numbering.h"
#include "reporter/query/feed_slurm.h"
#include "reporter/read/dump/dump_file.h"
#include "reporter/read/slurm/controller.h"
#include "reporter/usage/apportion.h"
#include "reporter/usage/program_rows.h"
#include "reporter/usage/resized.h"

enum { MOST_COMPLAINTS = 20 };

struct feed {
    struct selection *selection;
    struct feed_sinks sinks;
    struct controller *controller;
    struct resized *resized;
    struct numbering accounts; // those met, which is quicker to ask than the labeller's table
    uint64_t seed;
    char *partition; // the last one met, and its shape as far as the configuration tells
    struct node_shape partition_shape;
};

static struct node_shape configured_shape(const struct selection *selection, const char *partition)
{
    struct node_shape shape = selection->shape;
    struct node_shape configured = config_shape(selection->config, partition);
    node_shape_fill(&shape, &configured);
    return shape;
}

static void fill_defaults(const struct selection *selection, struct node_shape *shape)
{
    node_shape_fill(shape, &selection->fallback_shape);
    node_shape_fill(shape, &(struct node_shape){.max_watts = DEFAULT_MAX_WATTS});
}

static const struct node_shape *slurm_shape(struct feed *feed, const char *partition)
{
    g_autoptr(GError) error = NULL;
    const struct node_shape *shape =
        feed->selection->given.input ? NULL : controller_shape(feed->controller, partition, &error);
    if (error)
        selection_warn(feed->selection, "could not ask for the size of nodes: %s", error->message);
    return shape;
}

static void find_shape(struct feed *feed, struct job *job)
{
    if (!feed->partition || g_strcmp0(feed->partition, job->partition) != 0) {
        g_free(feed->partition);
        feed->partition = g_strdup(job->partition);
        feed->partition_shape = configured_shape(feed->selection, job->partition);
    }
    struct node_shape shape = feed->partition_shape;
    node_shape_fill(&shape, &job->shape);
    if (isnan(shape.cores) || (isnan(shape.gpus) && job->allocation.gpus > 0))
        node_shape_fill(&shape, slurm_shape(feed, job->partition));
    fill_defaults(feed->selection, &shape);
    feed->selection->shape_unknown |= isnan(shape.cores) && job->allocation.nodes == 1;
    job->shape = shape;
}

static bool is_wanted(struct feed *feed, const char *user, const char *account,
                      const char *partition, const char *qos)
{
    GHashTable *accounts = feed->selection->labeller->accounts;
    uint32_t met = feed->accounts.count;
    if (accounts && account &&
        numbering_find(&feed->accounts, hash_text(feed->seed, account)) == met)
        g_hash_table_add(accounts, g_strdup(account));
    return filter_takes(&feed->selection->filter, user, account, partition, qos);
}

static void take_whole_job(void *context, struct job *job)
{
    struct feed *feed = context;
    if (feed->selection->choice.ends && !job_is_chosen(&feed->selection->choice, job))
        return;
    struct period life = job_life(job, INT64_MAX);
    struct period period = job_covered(job, feed->selection->period);
    feed->selection->stepless_jobs += !job->steps_unlisted && !job_has_steps(job) &&
                                      life.start > 0 && job->allocation.nodes != 0 &&
                                      MAX(life.start, period.start) < MIN(life.end, period.end);
    feed->sinks.take_job(feed->sinks.context, job);
}

static bool take_jobs(void *context, struct job *jobs, size_t count, GError **error)
{
    struct feed *feed = context;
    (void)error;
    for (struct job *job = jobs; count > 0; job++, count--) {
        if (!is_wanted(feed, job->user, job->account, job->partition, job->qos))
            continue;
        find_shape(feed, job);
        if (!viewer_sees_energy(feed->selection->filter.viewer))
            job_forget_energy(job);
        if (!feed->selection->given.input)
            job->cluster = feed->selection->config->cluster;
        if (feed->sinks.keeps_rows_apart)
            feed->sinks.take_job(feed->sinks.context, job);
        else
            resized_add(feed->resized, job);
    }
    return true;
}

static void take_row(void *context, struct scua_row *row)
{
    struct feed *feed = context;
    if (is_wanted(feed, row->usage.user, row->usage.account, NULL, NULL))
        feed->sinks.take_row(feed->sinks.context, row);
}

static void complain(void *context, const char *message)
{
    struct selection *selection = ((struct feed *)context)->selection;
    if (++selection->rejected_rows <= MOST_COMPLAINTS)
        selection_warn(selection, "%s", message);
}

// A filter on something that the dump does not hold would silently select nothing, or everything.
static const char *lacking_column(void *context, const struct dump_file *dump)
{
    const struct selection *selection = ((const struct feed *)context)->selection;
    const struct dump_layout *layout = &dump->layout;
    bool dated = selection->period.start > 0 || selection->period.end < INT64_MAX ||
                 selection->by_month || selection->by_week || selection->needs_dates;
    if (dated && !dump_file_has_dates(dump))
        return "dates";
    if (selection->filter.accounts && !layout_has(layout, COLUMN_ACCOUNT))
        return "accounts";
    if (selection->filter.users && !layout_has(layout, COLUMN_USER))
        return "users";
    if (selection->filter.partitions && (layout->of_scua || !layout_has(layout, COLUMN_PARTITION)))
        return "partitions";
    if (selection->filter.qos && (layout->of_scua || !layout_has(layout, COLUMN_QOS)))
        return "QoS";
    if (selection->level > 0)
        return "Slurm's tree of accounts";
    if (selection->unit == UNIT_BILLING &&
        (layout->of_scua ||
         !(layout_has(layout, COLUMN_TRES) || layout_has(layout, COLUMN_BILLING))))
        return "billing (AllocTRES)";
    bool has_gpus = layout_has(layout, COLUMN_GPUS) || layout_has(layout, COLUMN_TRES) ||
                    layout_has(layout, COLUMN_GRES);
    return selection->unit == UNIT_GPU && !has_gpus ? "GPUs (NGPUS or AllocTRES)" : NULL;
}

static bool read_file(struct feed *feed, GError **error)
{
    struct selection *s = feed->selection;
    g_autoptr(DumpFile) dump =
        dump_file_open(s->given.input, s->given.columns, s->given.delimiter, error);
    if (!dump)
        return false;
    const char *lacking = lacking_column(feed, dump);
    if (lacking)
        return FAIL(error, "%s:%zu: the options need %s, which this dump does not hold",
                    lines_path(dump->lines), MAX(dump->layout.header_line, 1), lacking);
    if (dump->layout.of_scua && !feed->sinks.take_row)
        return FAIL(error, "%s:1: a dump of SCUA's holds steps, not jobs", lines_path(dump->lines));

    if (dump->layout.of_scua) {
        s->shape = configured_shape(s, NULL);
        fill_defaults(s, &s->shape);
        feed->selection->shape_unknown =
            isnan(s->shape.cores) && !layout_has(&dump->layout, COLUMN_NODE_SECONDS);
    }
    struct dump_handlers handlers = {{take_jobs, feed},  take_row, complain,
                                     lacking_column,     feed,     s->observer,
                                     s->wants_incomplete};
    if (!dump_file_read(dump, handlers, error))
        return false;
    if (s->unit == UNIT_BILLING && !layout_has(&dump->layout, COLUMN_BILLING))
        selection_add_note(s, "sacct's output does not hold the usage factor of a QOS, so each is "
                              "taken to be 1.");
    if (dump->rejected_rows > 0)
        selection_add_note(s, "Rows rejected: %zu of %zu.", dump->rejected_rows, dump->rows);
    if (dump->repeated_rows > 0)
        selection_add_note(
            s, "Rows that repeat an earlier job, which counts once, in its latest state: %zu.",
            dump->repeated_rows);
    return true;
}

bool feed_records(struct selection *selection, struct feed_sinks sinks, GError **error)
{
    g_auto(Controller) controller = {0};
    struct feed feed = {selection, sinks, .controller = &controller};
    g_auto(Resized) resized = resized_new(take_whole_job, &feed);
    feed.resized = &resized;
    feed.accounts = numbering_new();
    feed.seed = numbering_seed();
    selection->rolled_cells = selection->stepless_jobs = selection->shape_unknown = 0;
    selection->observer.progress(selection->observer.context, 0);
    bool read = selection->given.input
                    ? read_file(&feed, error)
                    : feed_slurm(selection, (struct job_sink){take_jobs, &feed}, error);
    resized_flush(&resized);
    job_choice_clear(&selection->choice);
    selection->rolled = (struct rolled_sinks){0};
    selection->observer.progress(selection->observer.context, 1);
    g_free(feed.partition);
    numbering_clear(&feed.accounts);
    if (selection->stepless_jobs > 0)
        selection_add_note(selection,
                           "Jobs that have no steps in the accounting, as when Slurm has purged "
                           "them, and are classified by their own names: %zu.",
                           selection->stepless_jobs);
    if (selection->shape_unknown)
        selection_add_note(
            selection,
            "The size of some nodes is unknown, so a job on part of one counts as all of it; give "
            "--cores-per-node, or partitions in workviz.yaml.");
    return read;
}

struct usage_feed {
    struct selection *selection;
    const struct usage_target *first; // those that this reading is for
    const struct usage_target *end;
    const struct usage_target *target; // of the row in hand
    int64_t now;
    size_t rows;
    bool any; // in the first
};

static void pass_wanted(void *context, struct usage *usage)
{
    struct usage_feed *feed = context;
    const char *wanted = feed->selection->given.application;
    if (wanted &&
        g_ascii_strcasecmp(wanted, application_label(usage->kind, usage->application)) != 0)
        return;
    feed->rows++;
    feed->any |= feed->target == feed->first;
    feed->target->sink.take(feed->target->sink.context, usage);
}

static void pass_usage(void *context, struct usage *usage)
{
    const struct selection *selection = ((struct usage_feed *)context)->selection;
    if (usage->programs && !selection->keeps_steps_whole) {
        usage_split(selection->labeller, usage, (struct usage_sink){pass_wanted, context});
        return;
    }
    (usage->programs ? usage_classify : labeller_classify)(selection->labeller, usage);
    pass_wanted(context, usage);
}

static void work_out_row(void *context, struct scua_row *row)
{
    const struct selection *selection = ((struct usage_feed *)context)->selection;
    scua_row_work_out(row, &selection->shape, selection->unit, false);
    pass_usage(context, &row->usage);
}

static void apportion_job(void *context, struct job *job)
{
    struct usage_feed *feed = context;
    const struct selection *s = feed->selection;
    for (const struct usage_target *target = feed->first; target < feed->end; target++) {
        struct period period = target->period;
        size_t rows = feed->rows;
        if (target != feed->first && job_life(job, feed->now).start >= period.end)
            continue;
        feed->target = target;
        apportion(job,
                  &(struct apportion_rules){period, feed->now, s->by_month, s->unit, s->by_week},
                  (struct usage_sink){pass_usage, feed});
        if (target->take_job && feed->rows > rows)
            target->take_job(target->sink.context, job);
    }
}

// What there is to note of another period would mislead beside the selection's own.
static bool feed_other_period(struct selection *selection, const struct usage_target *target,
                              GError **error)
{
    struct usage_feed feed = {selection, target, target + 1, target, .now = time(NULL)};
    struct period period = selection->period;
    guint notes = selection->notes->len;
    selection->period = target->period;
    selection->rolled = target->rolled;
    bool read =
        feed_records(selection, (struct feed_sinks){apportion_job, .context = &feed}, error);
    selection->period = period;
    g_ptr_array_set_size(selection->notes, (gint)notes);
    return read;
}

bool feed_periods(struct selection *selection, const struct usage_target *targets, size_t count,
                  GError **error)
{
    struct usage_feed feed = {selection, targets, targets + (selection->given.input ? count : 1),
                              targets, .now = time(NULL)};
    selection->rolled = targets->rolled;
    if (!feed_records(selection, (struct feed_sinks){apportion_job, work_out_row, &feed, false},
                      error))
        return false;
    feed.any |= selection->rolled_cells > 0;
    selection_note_unmatched(selection, feed.any);
    for (const struct usage_target *target = feed.end; feed.any && target < targets + count;
         target++)
        if (!feed_other_period(selection, target, error))
            return false;
    return true;
}

bool feed_usage(struct selection *selection, struct usage_sink sink, GError **error)
{
    return feed_periods(selection, &(struct usage_target){selection->period, .sink = sink}, 1,
                        error);
}
