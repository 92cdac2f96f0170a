// SPDX-License-Identifier: GPL-2.0-or-later
// /metrics, in Prometheus's text format. Usage is a gauge over the last day and not a counter,
// since a late summary moves time from one class to another.
#include "reporter/command/selection_options.h"
#include "reporter/command/view_options.h"
#include "reporter/query/feed.h"
#include "reporter/query/job_list.h"
#include "reporter/serve/serve.h"
#include "reporter/store/health.h"
#include "reporter/usage/apportion.h"
#include "reporter/usage/program_rows.h"
#include "schema/base/keyed.h"
#include "schema/base/order.h"
#include "schema/base/shorthand.h"
#include "schema/base/text.h"

// Applications come from the catalog and partitions from the site, so no user can add a label.
enum { MOST_PAIRS = 100 };
#define OTHER_PAIRS "partition=\"other\",application=\"other\""

// One partition's use of one application.
struct pair {
    const char *labels;
    struct ledger ledger;
    double joules; // NaN until a row has some
    double wasted_joules;
    GHashTable *findings; // how many jobs had each kind
    double verdicts[JOB_UNKNOWN + 1];
};

struct gathering {
    struct selection *selection;
    GArray *pairs;
    struct keyed keys;
    bool simulated;
};

static void add_label(GString *labels, const char *name, const char *value)
{
    g_autofree char *plain = text_plain(value ? value : LABEL_UNKNOWN);
    g_autoptr(GString) escaped = g_string_new(plain);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "\"", "\\\"", 0);
    g_string_append_printf(labels, "%s%s=\"%s\"", labels->len ? "," : "", name, escaped->str);
}

static struct pair *pair_of(struct gathering *gathering, const char *partition,
                            const char *application)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    add_label(labels, "partition", partition);
    add_label(labels, "application", application);
    guint index = keyed_index(&gathering->keys, labels->str);
    struct pair *pair = &g_array_index(gathering->pairs, struct pair, index);
    if (!pair->labels)
        *pair = (struct pair){g_intern_string(labels->str), .joules = NAN, .wasted_joules = NAN,
                              .findings = g_hash_table_new(g_str_hash, g_str_equal)};
    return pair;
}

static void clear_pair(void *pair)
{
    g_hash_table_unref(((struct pair *)pair)->findings);
}

static void add_known(double *sum, double more)
{
    *sum = isnan(more) ? *sum : fmax(*sum, 0) + more;
}

static void count_finding(void *kind, void *count, void *findings)
{
    g_hash_table_insert(findings, kind,
                        GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(findings, kind)) +
                                         GPOINTER_TO_UINT(count)));
}

static void take_usage(void *context, struct usage *usage)
{
    struct gathering *gathering = context;
    struct pair *pair =
        pair_of(gathering, usage->partition, application_label(usage->kind, usage->application));
    ledger_add(&pair->ledger, usage->ledger, 1);
    add_known(&pair->joules, usage->joules);
    add_known(&pair->wasted_joules, usage->joules * usage_wasted_share(usage));
    gathering->simulated |= usage->simulated;
}

static void take_job(void *context, struct job *job)
{
    struct gathering *gathering = context;
    struct selection *selection = gathering->selection;
    int64_t now = selection->period.end - 1;
    if (!job_is_selected(selection, job))
        return;
    if (!selection->config->node.publish_watts)
        job_forget_energy(job);
    apportion(
        job, &(struct apportion_rules){selection->period, .now = now},
        (struct usage_sink){usage_splitter_take,
                            &(struct usage_splitter){selection->labeller, {take_usage, context}}});
    if (job_is_running(job))
        return;
    struct listed_job listed = job_assess(selection, job, now);
    g_autoptr(JobReport) report = listed.report;
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    struct pair *pair = pair_of(gathering, job->partition, listed.application);
    pair->verdicts[MIN(report->verdict, JOB_UNKNOWN)]++;
    EACH(const struct finding, finding, report->findings)
        g_hash_table_insert(kinds, (char *)finding->kind, GUINT_TO_POINTER(1));
    g_hash_table_foreach(kinds, count_finding, pair->findings);
}

static int largest_first(const void *left, const void *right)
{
    return ORDER(ledger_total(&((const struct pair *)right)->ledger),
                 ledger_total(&((const struct pair *)left)->ledger));
}

static void fold_small_pairs(GArray *pairs)
{
    g_array_sort(pairs, largest_first);
    if (pairs->len <= MOST_PAIRS)
        return;
    struct pair *other = &g_array_index(pairs, struct pair, MOST_PAIRS - 1);
    other->labels = OTHER_PAIRS;
    for (const struct pair *pair = other + 1; pair < (struct pair *)pairs->data + pairs->len;
         pair++) {
        ledger_add(&other->ledger, &pair->ledger, 1);
        add_known(&other->joules, pair->joules);
        add_known(&other->wasted_joules, pair->wasted_joules);
        g_hash_table_foreach(pair->findings, count_finding, other->findings);
        for (size_t i = 0; i < G_N_ELEMENTS(pair->verdicts); i++)
            other->verdicts[i] += pair->verdicts[i];
    }
    g_array_set_size(pairs, MOST_PAIRS);
}

// Returns its name.
static const char *start_gauge(const char *name, const char *help)
{
    printf("# HELP workviz_%s %s\n# TYPE workviz_%s gauge\n", name, help, name);
    return name;
}

// What is unknown has no sample. `more` names one more label, or is NULL.
static void write_sample(const char *name, const char *labels, const char *more, const char *word,
                         double value)
{
    g_autoptr(GString) all = g_string_new(labels);
    if (more)
        add_label(all, more, word);
    if (isfinite(value))
        printf(all->len ? "workviz_%s{%s} %.10g\n" : "workviz_%s%s %.10g\n", name, all->str, value);
}

static void write_member(const GArray *pairs, const char *name, size_t offset)
{
    EACH(const struct pair, pair, pairs)
        write_sample(name, pair->labels, NULL, NULL, G_STRUCT_MEMBER(const double, pair, offset));
}

static void write_usage(const struct gathering *gathering)
{
#define X(identifier, name, ...) #name,
    static const char *const classes[] = {LEDGER_CLASSES(X)};
#undef X
    const GArray *pairs = gathering->pairs;
    const char *name =
        start_gauge("core_seconds", "Core-seconds allocated in the last 24 hours, by their class.");
    EACH(const struct pair, pair, pairs)
        for (enum ledger_class i = 0; i < CLASS_COUNT; i++)
            write_sample(name, pair->labels, "class", classes[i], pair->ledger.seconds[i]);
    write_member(pairs, start_gauge("wasted_core_seconds", "Those that are known to be waste."),
                 offsetof(struct pair, ledger.wasted));
    write_member(pairs,
                 start_gauge("energy_joules", "Energy of that usage, where it has a reading."),
                 offsetof(struct pair, joules));
    write_member(pairs, start_gauge("wasted_energy_joules", "The part of that which was waste."),
                 offsetof(struct pair, wasted_joules));
    write_sample(start_gauge("energy_simulated", "1 if some of the sensors were simulated."), NULL,
                 NULL, NULL, gathering->simulated);
    name = start_gauge("jobs", "Jobs that ended in the last 24 hours, by their verdict.");
    EACH(const struct pair, pair, pairs)
        for (enum job_verdict i = 0; i <= JOB_UNKNOWN; i++)
            write_sample(name, pair->labels, "verdict", job_verdict_name(i), pair->verdicts[i]);
    name = start_gauge("findings", "Those of them that have a kind of finding.");
    EACH(const struct pair, pair, pairs) {
        g_autoptr(GList) kinds = g_hash_table_get_keys(pair->findings);
        for (const GList *kind = kinds; kind; kind = kind->next)
            write_sample(name, pair->labels, "kind", kind->data,
                         GPOINTER_TO_UINT(g_hash_table_lookup(pair->findings, kind->data)));
    }
}

static void write_health(const struct health *health)
{
    const char *name = start_gauge("parts", "Parts in the database, by their state.");
    write_sample(name, NULL, "state", "waiting", health->parts_waiting);
    write_sample(name, NULL, "state", "failed", health->parts_failed);
    write_sample(name, NULL, "state", "aside", health->parts_aside);
    write_sample(start_gauge("merge_lag_seconds", "How long the oldest waiting part has waited."),
                 NULL, NULL, NULL, health->lag_seconds);
    write_sample(start_gauge("digests_due", "Jobs whose digest is yet to be written."), NULL, NULL,
                 NULL, health->digests_due);
    name = start_gauge("dropping_nodes", "Nodes that dropped a record in the last 24 hours.");
    write_sample(name, NULL, "kind", "board", health->nodes_dropping_boards);
    write_sample(name, NULL, "kind", "part", health->nodes_dropping_parts);
}

int metrics_write(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        return command_wrong_call("the metrics have no options");
    g_auto(Selection) selection = {0};
    g_autoptr(GError) error = NULL;
    if (!selection_accept(&selection))
        return EXIT_WRONG_CALL;
    int64_t now = time(NULL);
    selection.viewer = NULL;
    selection.period = (struct period){now - DAY_SECONDS, now + 1};
    selection.choice = job_choice_since(selection.period.start);
    g_autoptr(GArray) pairs = g_array_new(false, true, sizeof(struct pair));
    g_array_set_clear_func(pairs, clear_pair);
    struct gathering gathering = {&selection, pairs, keyed_open(pairs), false};
    struct health health;
    bool read =
        selection_open(&selection, &error) && health_read(selection.config, &health, &error) &&
        feed_records(&selection, (struct feed_sinks){take_job, .context = &gathering}, &error);
    keyed_close(&gathering.keys);
    write_sample(start_gauge("database_up", "1 if the database and Slurm's accounting were read."),
                 NULL, NULL, NULL, read);
    if (read) {
        fold_small_pairs(pairs);
        write_health(&health);
        write_usage(&gathering);
    }
    return EXIT_SUCCESS;
}
