// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/claims.h"

#include <math.h>
#include <stdlib.h>

#include "schema/base/order.h"

static bool has_started(const struct job_step *step)
{
    return step->allocation.start != 0 && step->allocation.nodes != 0;
}

// Anyone can give a step the name of `workviz top`'s probes, so the name is not enough.
static bool is_like_probe(const struct job_step *step)
{
    return text_is(step->allocation.name, TOP_STEP_NAME) && !step->measured.summarised &&
           isnan(step->measured.lost_share) && isnan(step->measured.joules) &&
           !(step->tasks > step->allocation.nodes);
}

static bool has_work_to_watch(const struct job *job)
{
    for (size_t i = 0; i < job->step_count; i++)
        if (job->steps[i].id != STEP_EXTERN && !is_like_probe(&job->steps[i]))
            return true;
    return job->before != NULL;
}

// Open MPI's mpirun starts the first node's ranks itself, within the script. Where all the ranks
// are there, they are the script's.
static bool has_first_node_too(const struct allocation *whole, const struct job_step *step,
                               const struct job_step *script)
{
    if (step_launcher(step) != LAUNCHER_OPEN_MPI || !(step->allocation.nodes < whole->nodes))
        return false;
    bool has_no_ranks = step->measured.seconds > 0 && !step->measured.executable &&
                        isnan(step->measured.lost_share);
    return !script || (!(has_no_ranks && !isnan(script->measured.lost_share)) &&
                       (!step->node_list || g_strcmp0(step->node_list, script->node_list) != 0));
}

static struct claim claim_of(const struct job *row, const struct job_step *step, bool resized,
                             const struct job_step *script)
{
    const struct allocation *whole = &row->allocation;
    const struct allocation *own = &step->allocation;
    struct claim claim = {
        .step = step,
        .when = {own->start, own->end},
        .nodes = own->nodes,
        .cpus = own->cpus,
        .gpus = own->gpus,
        .is_script = step->id < 0,
        .is_launcher = step_launcher(step) != LAUNCHER_NONE,
        .end_unknown = resized && (own->end == 0 || text_is(own->state, RESIZING)),
    };
    if (claim.is_launcher && has_first_node_too(whole, step, script)) {
        claim.lender = script;
        claim.nodes++;
    }

    // A launcher's daemons ask for a CPU each, and their ranks take what the job has.
    double part = claim.nodes / whole->nodes;
    if (isnan(claim.cpus) || claim.is_launcher)
        claim.cpus = isnan(part) ? whole->cpus : whole->cpus * part;
    if (isnan(claim.gpus) || claim.is_launcher)
        claim.gpus = isnan(part) ? whole->gpus : whole->gpus * part;
    // From Slurm 23.11 they are started with --external-launcher, and such a step is given all of
    // its job's CPUs, and the job's start for its own.
    bool has_all = own->cpus == whole->cpus && own->nodes < whole->nodes;
    if (own->start <= whole->start && !claim.is_script &&
        (has_all || (claim.is_launcher && !(own->cpus < whole->cpus))))
        claim.when.start = 0;
    return claim;
}

// As unsigned numbers, the ids of scripts come last.
static int by_id(const void *left, const void *right)
{
    const struct job_step *a = ((const struct claim *)left)->step;
    const struct job_step *b = ((const struct claim *)right)->step;
    return a->id != b->id ? ORDER((uint32_t)a->id, (uint32_t)b->id)
                          : ORDER(a->component, b->component);
}

// 0 if it was not measured.
static int64_t measured_length(const struct claim *claim, int64_t now)
{
    double seconds = claim->step->measured.seconds;
    return seconds > 0 && seconds < INT32_MAX
               ? llround(seconds + suspended_seconds(&claim->step->allocation, now))
               : 0;
}

// A step whose end is lost is taken to last until the next one that starts after the resize.
static void find_ends(struct claim *claims, size_t count, struct period life)
{
    int64_t next_start = life.end;
    for (size_t i = count; i-- > 0;) {
        struct claim *claim = &claims[i];
        int64_t start = claim->step->allocation.start;
        int64_t length = measured_length(claim, life.end);
        if (claim->end_unknown && length > 0 && claim->when.start != 0 && !claim->is_script)
            claim->when.end = start + length;
        else if (claim->end_unknown)
            claim->when.end = MAX(claim->when.end, next_start);
        else if (claim->when.end == 0)
            claim->when.end = life.end;
        if (!claim->end_unknown && claim->when.start != 0 && !claim->is_script)
            next_start = start;
    }
}

// A step whose start is lost is taken to follow the one before it, unless it was measured.
static void find_starts(struct claim *claims, size_t count, struct period life)
{
    int64_t last_end = life.start;
    for (struct claim *claim = claims; claim < claims + count; claim++) {
        struct period *when = &claim->when;
        if (when->start == 0) {
            int64_t length = measured_length(claim, life.end);
            when->start = last_end <= when->end ? last_end : claim->step->allocation.start;
            // Slurm's whole seconds must not make an overlap, or a gap.
            if (length > 0 && ABS(when->end - length - when->start) > 1)
                when->start = MAX(when->end - length, life.start);
        }
        last_end = when->end;
    }
}

static void fit_to_life(struct claim *claim, struct period life)
{
    double length = (double)(claim->when.end - claim->when.start);
    double suspended = suspended_seconds(&claim->step->allocation, life.end);
    claim->running = length > 0 ? MAX(1 - suspended / length, 0) : 1;
    claim->when.start = CLAMP(claim->when.start, life.start, life.end);
    claim->when.end = CLAMP(claim->when.end, claim->when.start, life.end);
}

struct edge {
    int64_t order; // by time, and ends before starts
    double change;
};

double claims_peak(const struct claim *claims, size_t count, double (*value)(const struct claim *))
{
    if (count < 2)
        return count ? value(claims) : 0;
    g_autofree struct edge *edges = g_new(struct edge, 2 * count);
    for (size_t i = 0; i < count; i++) {
        struct period when = claims[i].when;
        // One of no length is alone, between the ends and the starts of its second.
        bool brief = when.start == when.end;
        edges[2 * i] = (struct edge){4 * when.start + (brief ? 1 : 3), value(&claims[i])};
        edges[2 * i + 1] = (struct edge){4 * when.end + (brief ? 2 : 0), -value(&claims[i])};
    }
    qsort(edges, 2 * count, sizeof *edges, order_times);
    double sum = 0;
    double peak = 0;
    for (size_t i = 0; i < 2 * count; i++)
        peak = fmax(peak, sum += edges[i].change);
    return peak;
}

struct claim *claims_make(const struct job *job, int64_t now, bool with_script, size_t *count)
{
    size_t room = job->step_count;
    for (const struct job *row = job->before; row; row = row->before)
        room += row->step_count;
    struct claim *claims = g_new(struct claim, room);
    bool watched = has_work_to_watch(job);
    const struct job_step *script = job_script(job);

    *count = 0;
    for (const struct job *row = job; row; row = row->before) {
        for (size_t i = 0; i < row->step_count; i++) {
            const struct job_step *step = &row->steps[i];
            if (has_started(step) &&
                (step->id >= 0 ? !(watched && is_like_probe(step)) : with_script && step == script))
                claims[(*count)++] = claim_of(row, step, row != job, script);
        }
    }
    if (*count == 0)
        return claims;
    size_t in_order = 1;
    while (in_order < *count && by_id(&claims[in_order - 1], &claims[in_order]) <= 0)
        in_order++;
    if (in_order < *count)
        qsort(claims, *count, sizeof *claims, by_id);

    struct period life = job_life(job, now);
    find_ends(claims, *count, life);
    find_starts(claims, *count, life);
    for (size_t i = 0; i < *count; i++)
        fit_to_life(&claims[i], life);
    return claims;
}
