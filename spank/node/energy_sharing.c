// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/energy_sharing.h"

// What the running steps of one job have between them.
struct job_claim {
    uint32_t job_id;
    uint32_t cores;
    int precedence; // the highest of its steps'
    double cpus;    // of the steps that have that
};

void consumer_clear(struct consumer *consumer)
{
    for (int id = 0; id < SENSOR_COUNT; id++)
        g_clear_pointer(&consumer->sums[id], g_free);
    consumer->measured = false;
}

// Also lowers `next_ns` to the first time after `time_ns` at which the answer may change.
static bool runs_at(const struct consumer *consumer, int64_t time_ns, int64_t *next_ns)
{
    if (time_ns >= consumer->to_ns)
        return false;
    bool runs = time_ns >= consumer->from_ns;
    *next_ns = MIN(*next_ns, runs ? consumer->to_ns : consumer->from_ns);
    for (guint i = consumer->suspensions ? consumer->suspensions->len : 0; i-- > 0;) {
        struct interval interval = g_array_index(consumer->suspensions, struct interval, i);
        if (interval.to_ns <= time_ns)
            break;
        runs &= time_ns < interval.from_ns;
        *next_ns = MIN(*next_ns, time_ns < interval.from_ns ? interval.from_ns : interval.to_ns);
    }
    return runs;
}

static int precedence(const struct consumer *consumer)
{
    return consumer->cpus == 0 ? 0 : consumer->script ? 1 : 2;
}

static struct job_claim *claim_of(GArray *claims, uint32_t job_id)
{
    for (guint i = 0; i < claims->len; i++)
        if (g_array_index(claims, struct job_claim, i).job_id == job_id)
            return &g_array_index(claims, struct job_claim, i);
    struct job_claim added = {.job_id = job_id};
    g_array_append_val(claims, added);
    return &g_array_index(claims, struct job_claim, claims->len - 1);
}

static void add_claim(GArray *claims, const struct consumer *consumer)
{
    struct job_claim *claim = claim_of(claims, consumer->job_id);
    claim->cores = MAX(claim->cores, consumer->job_cores);
    if (precedence(consumer) > claim->precedence) {
        claim->precedence = precedence(consumer);
        claim->cpus = 0;
    }
    claim->cpus += precedence(consumer) == claim->precedence ? MAX(consumer->cpus, 1) : 0;
}

static double weight_of(const struct job_claim *claim)
{
    return claim->cores > 0 ? claim->cores : claim->cpus;
}

// A time in which the same steps run throughout.
struct slice {
    int64_t from_ns;
    int64_t to_ns;
    GPtrArray *running; // struct consumer
    GArray *claims;     // struct job_claim
    double total_weight;
};

static struct slice slices_begin(int64_t from_ns)
{
    return (struct slice){from_ns, from_ns, g_ptr_array_new(),
                          g_array_new(false, false, sizeof(struct job_claim)), 0};
}

// Moves on to the next slice. After the last, it frees what they used and is false.
static bool slices_next(struct slice *slice, const GPtrArray *consumers, int64_t until_ns)
{
    if (slice->to_ns >= until_ns) {
        g_ptr_array_unref(slice->running);
        g_array_unref(slice->claims);
        return false;
    }
    *slice = (struct slice){slice->to_ns, until_ns, slice->running,
                            g_array_set_size(slice->claims, 0), 0};
    g_ptr_array_set_size(slice->running, 0);
    for (guint i = 0; i < consumers->len; i++) {
        if (!runs_at(consumers->pdata[i], slice->from_ns, &slice->to_ns))
            continue;
        g_ptr_array_add(slice->running, consumers->pdata[i]);
        add_claim(slice->claims, consumers->pdata[i]);
    }
    for (guint i = 0; i < slice->claims->len; i++)
        slice->total_weight += weight_of(&g_array_index(slice->claims, struct job_claim, i));
    return true;
}

static double share_of_job(const struct slice *slice, const struct consumer *consumer)
{
    const struct job_claim *claim = claim_of(slice->claims, consumer->job_id);
    return precedence(consumer) == claim->precedence ? MAX(consumer->cpus, 1) / claim->cpus : 0;
}

static bool takes(const struct consumer *consumer, const struct meter_reading *reading)
{
    return consumer->measured && (!reading->uneven || (consumer->from_ns <= reading->span.from_ns &&
                                                       reading->span.to_ns <= consumer->to_ns));
}

void energy_sharing_book(const GPtrArray *consumers, enum sensor_id id,
                         const struct meter_reading *reading, double gpu_watts)
{
    const struct energy_span *span = &reading->span;
    double microjoules_per_ns = span->microjoules / (double)(span->to_ns - span->from_ns);
    for (struct slice slice = slices_begin(span->from_ns);
         slices_next(&slice, consumers, span->to_ns);) {
        EACH_POINTER(struct consumer, consumer, slice.running) {
            if (!takes(consumer, reading))
                continue;
            if (!consumer->sums[id])
                consumer->sums[id] = energy_sum_new(reading->facts);
            struct energy_span own = {slice.from_ns - consumer->from_ns,
                                      slice.to_ns - consumer->from_ns,
                                      microjoules_per_ns * (double)(slice.to_ns - slice.from_ns)};
            double job_share =
                weight_of(claim_of(slice.claims, consumer->job_id)) / slice.total_weight;
            energy_sum_add(consumer->sums[id], own, job_share * share_of_job(&slice, consumer),
                           gpu_watts);
        }
    }
}

void energy_sharing_count_held(const GPtrArray *consumers, int64_t until_ns)
{
    int64_t from_ns = until_ns;
    EACH_POINTER(const struct consumer, consumer, consumers)
        if (consumer->measured && consumer->held_until_ns < consumer->to_ns)
            from_ns = MIN(from_ns, MAX(consumer->from_ns, consumer->held_until_ns));
    for (struct slice slice = slices_begin(from_ns); slices_next(&slice, consumers, until_ns);) {
        EACH_POINTER(struct consumer, consumer, slice.running) {
            int64_t new_ns = slice.to_ns - MAX(slice.from_ns, consumer->held_until_ns);
            consumer->held_ns += new_ns > 0 ? (double)new_ns * share_of_job(&slice, consumer) : 0;
        }
    }
    EACH_POINTER(struct consumer, consumer, consumers)
        consumer->held_until_ns = MAX(consumer->held_until_ns, until_ns);
}
