// SPDX-License-Identifier: GPL-2.0-or-later
// Runs of one problem at several sizes, and which size to ask for. NaN is unknown.
#pragma once

#include "reporter/model/usage.h"

struct scaling_figures {
    double seconds;
    double node_hours;
    double core_hours;
    double gpu_hours;
    double kwh;
    double cost;
};

struct scaling_run {
    char id[48];
    double nodes;
    double cores;
    double gpus;
    struct scaling_figures figures;
    struct ledger ledger;
    bool simulated;
};

// What a larger size spends on, beyond what the smallest did.
enum growth { GROWTH_IMBALANCE, GROWTH_TRANSFER, GROWTH_IO, GROWTH_SERIAL, GROWTH_COUNT };

struct scaling_size {
    const struct scaling_run *runs; // the quickest first
    guint run_count;
    struct scaling_figures median;
    double ratio; // to the smallest size
    double speedup;
    double efficiency;
    double growth[GROWTH_COUNT]; // shares of its time, which add up to 1 - efficiency
};

typedef struct scaling {
    bool weak;
    double least_efficiency;
    char *currency;
    GArray *runs;     // struct scaling_run
    GPtrArray *notes; // a sentence each

    // From scaling_work_out.
    enum unit unit; // that tells the sizes apart best
    GArray *sizes;  // struct scaling_size, the smallest first
    const struct scaling_size *recommended;
    const struct scaling_size *cheapest;   // by cost if `priced`, else by usage
    const struct scaling_size *thriftiest; // in energy; NULL unless that of every size is known
    bool priced;
} Scaling;

struct scaling scaling_new(void);
void scaling_clear(struct scaling *scaling);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scaling, scaling_clear)

// Fails unless the runs are of two sizes or more.
bool scaling_work_out(struct scaling *scaling, GError **error);

// Its nodes, cores or GPUs.
double scaling_extent(const struct scaling_run *run, enum unit unit);
