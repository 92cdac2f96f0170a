// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/sharing.h"

#include <math.h>
#include <stdlib.h>

#include "reporter/usage/placement.h"
#include "schema/base/order.h"

// Past these, a job's nodes are not told apart.
enum { MOST_NODES = 1 << 18, MOST_PLACES = 1 << 24 };

// A node, or all of a job's nodes or GPUs taken together.
struct pool {
    double size[HELD_UNITS];
    double least_demand; // tenants that weigh less together leave part of it idle
    double demand;
    size_t tenants;
    int64_t time;
    double served_seconds; // what a tenant of weight 1 has had so far
    double vacant_seconds;
};

struct tenancy {
    const struct job *row;
    struct period window;
    struct tenant *tenants;
    struct change *changes; // two for each tenant, in order of time
    size_t count;
};

double row_capacity(const struct job *row, enum unit unit)
{
    const struct allocation *whole = &row->allocation;
    double part = whole->cpus / row->shape.cores;
    if (unit == UNIT_NODE)
        return whole->nodes == 1 && part > 0 && part < 1 ? part : whole->nodes;
    return unit == UNIT_CORE ? whole->cpus : whole->gpus;
}

// A step that ends leaves its nodes before the next is placed.
static int by_time(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    if (a->time != b->time)
        return ORDER(a->time, b->time);
    return a->direction != b->direction ? ORDER(a->direction, b->direction)
                                        : ORDER(a->tenant, b->tenant);
}

static void take_change(struct pool *pool, const struct change *change, int64_t time,
                        double script_part)
{
    double seconds = (double)(time - pool->time);
    double demand = fmax(pool->demand, pool->least_demand);
    pool->time = time;
    if (pool->tenants == 0)
        pool->vacant_seconds += seconds;
    else if (demand > 0)
        pool->served_seconds += seconds / demand;

    struct claim *claim = change->tenant->claim;
    double weight = change->direction * change->tenant->weight;
    double share = claim->is_script ? change->direction * script_part * pool->vacant_seconds
                                    : weight * pool->served_seconds;
    for (enum unit unit = 0; unit < HELD_UNITS; unit++)
        if (pool->size[unit] > 0)
            claim->granted[unit] -= share * pool->size[unit];
    if (!claim->is_script) {
        pool->tenants += (size_t)change->direction;
        pool->demand = pool->tenants ? pool->demand + weight : 0;
    }
}

static int64_t time_within(const struct tenancy *tenancy, const struct change *change)
{
    return CLAMP(change->time, tenancy->window.start, tenancy->window.end) - tenancy->window.start;
}

static void share_pool(const struct tenancy *tenancy, struct pool pool, double script_part)
{
    for (size_t i = 0; i < 2 * tenancy->count; i++)
        take_change(&pool, &tenancy->changes[i], time_within(tenancy, &tenancy->changes[i]),
                    script_part);
}

// A job's CPUs may be spread unevenly. Slurm's rows show that only where a one-node step has more
// than the mean.
static void size_nodes(const struct tenancy *tenancy, struct pool *nodes, uint32_t count)
{
    double cpus = tenancy->row->allocation.cpus;
    double rest = cpus;
    uint32_t others = count;
    for (const struct tenant *t = tenancy->tenants; t < tenancy->tenants + tenancy->count; t++) {
        double *size = &nodes[t->places[0]].size[UNIT_CORE];
        if (t->claim->nodes == 1 && t->claim->cpus > MAX(*size, cpus / count)) {
            others -= *size == 0;
            rest -= t->claim->cpus - *size;
            *size = t->claim->cpus;
        }
    }
    for (struct pool *node = nodes; node < nodes + count; node++) {
        node->size[UNIT_NODE] = 1;
        if (others == 0 || rest < others)
            node->size[UNIT_CORE] = cpus / count;
        else if (node->size[UNIT_CORE] == 0)
            node->size[UNIT_CORE] = rest / others;
    }
}

static void share_each_node(const struct tenancy *tenancy, uint32_t count, size_t place_count)
{
    uint32_t *places = g_new(uint32_t, place_count);
    uint32_t *next = places;
    for (struct tenant *t = tenancy->tenants; t < tenancy->tenants + tenancy->count; t++) {
        t->place_count = t->claim->is_script ? 1 : (uint32_t)CLAMP(t->claim->nodes, 1, count);
        t->places = next;
        t->weight /= t->claim->nodes;
        next += t->place_count;
    }
    placement_find(tenancy->changes, 2 * tenancy->count, count);

    struct pool *nodes = g_new0(struct pool, count);
    size_nodes(tenancy, nodes, count);
    for (size_t i = 0; i < 2 * tenancy->count; i++) {
        const struct change *change = &tenancy->changes[i];
        for (uint32_t j = 0; j < change->tenant->place_count; j++)
            take_change(&nodes[change->tenant->places[j]], change, time_within(tenancy, change), 1);
    }
    g_free(nodes);
    g_free(places);
}

// Gives the part of the job that its script's node is.
static double share_nodes(const struct tenancy *tenancy)
{
    const struct allocation *whole = &tenancy->row->allocation;
    bool all_everywhere = true;
    double places = 0;
    double script_part = 1 / whole->nodes;
    for (struct tenant *t = tenancy->tenants; t < tenancy->tenants + tenancy->count; t++) {
        const struct claim *claim = t->claim;
        t->weight = claim->cpus > 0 ? claim->cpus : claim->nodes;
        all_everywhere &= claim->is_script || claim->nodes >= whole->nodes;
        places += CLAMP(claim->nodes, 1, whole->nodes);
        if (claim->is_script && isnan(script_part))
            script_part = MIN(claim->cpus / whole->cpus, 1);
    }

    if (!all_everywhere && whole->nodes >= 2 && whole->nodes <= MOST_NODES &&
        whole->nodes == floor(whole->nodes) && places <= MOST_PLACES)
        share_each_node(tenancy, (uint32_t)whole->nodes, (size_t)places);
    else
        share_pool(tenancy,
                   (struct pool){{row_capacity(tenancy->row, UNIT_NODE), whole->cpus},
                                 .least_demand = all_everywhere ? 0 : whole->cpus},
                   script_part);
    return script_part;
}

static void share_gpus(const struct tenancy *tenancy, double script_part)
{
    double gpus = tenancy->row->allocation.gpus;
    if (!(gpus > 0))
        return;
    for (struct tenant *t = tenancy->tenants; t < tenancy->tenants + tenancy->count; t++)
        t->weight = t->claim->gpus;
    share_pool(tenancy, (struct pool){.size[UNIT_GPU] = gpus, .least_demand = gpus}, script_part);
}

// As in most jobs: one step at a time, on nodes that are alike.
static bool take_turns(const struct allocation *whole, const struct claim *claims, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (claims[i].is_script || (i > 0 && claims[i].when.start < claims[i - 1].when.end) ||
            !(claims[i].cpus * whole->nodes <= whole->cpus * claims[i].nodes))
            return false;
    return true;
}

static void grant_alone(const struct job *row, struct period window, struct claim *claim)
{
    const struct allocation *whole = &row->allocation;
    int64_t length = MIN(claim->when.end, window.end) - MAX(claim->when.start, window.start);
    double seconds = (double)MAX(length, 0);
    double node_seconds = MIN(claim->nodes, whole->nodes) * seconds;
    claim->granted[UNIT_NODE] += node_seconds * (row_capacity(row, UNIT_NODE) / whole->nodes);
    claim->granted[UNIT_CORE] += node_seconds * (whole->cpus / whole->nodes);
    claim->granted[UNIT_GPU] += seconds * MIN(claim->gpus, whole->gpus);
}

void sharing_grant(const struct job *row, struct period window, struct claim *claims, size_t count)
{
    if (take_turns(&row->allocation, claims, count)) {
        for (size_t i = 0; i < count; i++)
            grant_alone(row, window, &claims[i]);
        return;
    }

    struct tenant *tenants = g_new(struct tenant, count);
    struct change *changes = g_new(struct change, 2 * count);
    struct tenancy tenancy = {row, window, tenants, changes, 0};
    for (struct claim *claim = claims; claim < claims + count; claim++) {
        if (claim->when.start == claim->when.end)
            continue;
        struct tenant *tenant = &tenants[tenancy.count];
        *tenant = (struct tenant){.claim = claim};
        changes[2 * tenancy.count] = (struct change){claim->when.start, tenant, 1};
        changes[2 * tenancy.count++ + 1] = (struct change){claim->when.end, tenant, -1};
    }
    if (tenancy.count > 1)
        qsort(changes, 2 * tenancy.count, sizeof *changes, by_time);
    share_gpus(&tenancy, share_nodes(&tenancy));
    g_free(changes);
    g_free(tenants);
}
