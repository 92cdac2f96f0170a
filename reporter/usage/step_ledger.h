// SPDX-License-Identifier: GPL-2.0-or-later
// Divides the core-seconds of a job's steps, and of the time outside them, into the ledger's
// classes.
#pragma once

#include "reporter/model/ledger.h"
#include "reporter/usage/claims.h"

// What the ledgers of one job's rows share.
struct ledger_plan {
    enum excuse excuse;
    double spare_share;        // of the job's CPUs: they may idle without waste
    double script_cpu_seconds; // that no step takes over; NaN if unknown
    double lent_cpus;          // the script's, busy on average for a step that has its node too
    double beside_cpus;        // and for any step, where the script worked beside them
    double lent_blocked;       // the script's threads, blocked on average for the former
    struct ledger script;      // its node, while no step ran there
    struct ledger vacant;      // the other nodes, likewise
    double vacant_weight;      // the share of that which is waste
};

// Each claim's `core_seconds` must be set. `core_seconds` is the whole job's.
struct ledger_plan ledger_plan_make(const struct job *job, const struct claim *claims, size_t count,
                                    double core_seconds, double seconds);

// Over the whole life of a numbered step.
struct ledger ledger_of_step(const struct ledger_plan *plan, const struct claim *claim);

// The part of such a ledger's waiting that is by design, and no waste.
double ledger_role_seconds(const struct ledger *ledger, const struct measured *measured);

// A numbered step's, with what it takes over from the script; NaN if unknown.
double step_cpu_seconds(const struct ledger_plan *plan, const struct claim *claim);

// Each is NaN if it is unknown for a step that took much of the job's time. The sum is of the
// figure at that offset in struct measured, over its steps and its script.
double job_measured_sum(const struct job *job, const struct claim *claims, size_t count,
                        double seconds, size_t offset);
double job_peak_memory(const struct job *job, const struct claim *claims, size_t count,
                       double seconds);
