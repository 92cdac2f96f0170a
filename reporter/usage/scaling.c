// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/usage/scaling.h"

#include "schema/base/order.h"

// Slurm counts whole seconds, which is over 5% of a run as short as this.
enum { SHORT_SECONDS = 20 };

// Repeats that differ by more may be of other problems.
#define WIDE_SPREAD 1.25

#define AT(figure) offsetof(struct scaling_figures, figure)

struct scaling scaling_new(void)
{
    return (struct scaling){.runs = g_array_new(false, false, sizeof(struct scaling_run)),
                            .notes = g_ptr_array_new_with_free_func(g_free),
                            .sizes = g_array_new(false, false, sizeof(struct scaling_size))};
}

void scaling_clear(struct scaling *scaling)
{
    g_free(scaling->currency);
    g_array_unref(scaling->runs);
    g_ptr_array_unref(scaling->notes);
    g_array_unref(scaling->sizes);
}

double scaling_extent(const struct scaling_run *run, enum unit unit)
{
    return unit == UNIT_GPU ? run->gpus : unit == UNIT_CORE ? run->cores : run->nodes;
}

// GPUs if all have some and their number varies; else nodes, if the cores go with them or stay the
// same.
static enum unit choose_unit(const GArray *runs)
{
    const struct scaling_run *first = (const struct scaling_run *)runs->data;
    bool all_have_gpus = true;
    bool gpus_vary = false;
    bool cores_vary = false;
    bool cores_per_node_vary = false;
    bool cores_known = true;
    EACH(const struct scaling_run, run, runs) {
        all_have_gpus &= run->gpus > 0;
        gpus_vary |= run->gpus != first->gpus;
        cores_known &= run->cores > 0;
        cores_vary |= run->cores != first->cores;
        cores_per_node_vary |= run->cores * first->nodes != first->cores * run->nodes;
    }
    if (all_have_gpus && gpus_vary)
        return UNIT_GPU;
    return cores_known && cores_vary && cores_per_node_vary ? UNIT_CORE : UNIT_NODE;
}

static int by_size(const struct scaling_run *a, const struct scaling_run *b, enum unit unit)
{
    int order = ORDER(scaling_extent(a, unit), scaling_extent(b, unit));
    order = order ? order : ORDER(a->nodes, b->nodes);
    return order ? order : ORDER(a->cores, b->cores);
}

static int by_size_and_time(const void *left, const void *right, void *unit)
{
    const struct scaling_run *a = left;
    const struct scaling_run *b = right;
    int order = by_size(a, b, *(enum unit *)unit);
    return order ? order : ORDER(a->figures.seconds, b->figures.seconds);
}

static int by_value(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

// Of the runs that have the figure.
static double median_of(const struct scaling_size *size, size_t offset)
{
    g_autofree double *values = g_new(double, size->run_count);
    size_t count = 0;
    for (guint i = 0; i < size->run_count; i++) {
        values[count] = G_STRUCT_MEMBER(const double, &size->runs[i].figures, offset);
        count += isnan(values[count]) ? 0 : 1;
    }
    qsort(values, count, sizeof *values, by_value);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

// The share of its cores' time in some classes, in the runs whose waits were measured.
static double share_of(const struct scaling_size *size, enum ledger_class first,
                       enum ledger_class last)
{
    double part = 0;
    double whole = 0;
    for (const struct scaling_run *run = size->runs; run < size->runs + size->run_count; run++) {
        if (ledger_sum(&run->ledger, CLASS_LOST, CLASS_STALLED) +
                run->ledger.seconds[CLASS_WORKING] >
            run->ledger.seconds[CLASS_BUSY] + run->ledger.seconds[CLASS_UNKNOWN]) {
            part += ledger_sum(&run->ledger, first, last);
            whole += run->figures.core_hours * 3600;
        }
    }
    return whole > 0 ? part / whole : NAN;
}

static void compare(const struct scaling *scaling, struct scaling_size *size)
{
    static const enum ledger_class classes[GROWTH_SERIAL][2] = {
        {CLASS_LOST, CLASS_LOST}, {CLASS_WAITING, CLASS_STALLED}, {CLASS_IO, CLASS_IO}};
    const struct scaling_size *base = (const struct scaling_size *)scaling->sizes->data;
    for (size_t at = 0; at < sizeof size->median; at += sizeof(double))
        G_STRUCT_MEMBER(double, &size->median, at) = median_of(size, at);
    size->ratio =
        scaling_extent(size->runs, scaling->unit) / scaling_extent(base->runs, scaling->unit);
    size->speedup = base->median.seconds / size->median.seconds * (scaling->weak ? size->ratio : 1);
    size->efficiency = size->speedup / size->ratio;
    size->growth[GROWTH_SERIAL] = 1 - size->efficiency;
    for (enum growth kind = 0; kind < GROWTH_SERIAL; kind++) {
        size->growth[kind] = share_of(size, classes[kind][0], classes[kind][1]) -
                             share_of(base, classes[kind][0], classes[kind][1]) * size->efficiency;
        size->growth[GROWTH_SERIAL] -= size->growth[kind];
    }
}

// For the same work. NULL if any size lacks the figure.
static const struct scaling_size *least_of(const struct scaling *scaling, size_t offset)
{
    const struct scaling_size *best = NULL;
    double least = INFINITY;
    EACH(const struct scaling_size, size, scaling->sizes) {
        double value = G_STRUCT_MEMBER(const double, &size->median, offset) /
                       (scaling->weak ? size->ratio : 1);
        if (isnan(value))
            return NULL;
        best = value < least * (1 - 1e-9) ? size : best;
        least = fmin(least, value);
    }
    return best;
}

static void choose(struct scaling *scaling)
{
    static const size_t usages[] = {
        [UNIT_NODE] = AT(node_hours), [UNIT_CORE] = AT(core_hours), [UNIT_GPU] = AT(gpu_hours)};
    scaling->thriftiest = least_of(scaling, AT(kwh));
    scaling->priced = least_of(scaling, AT(cost)) != NULL;
    scaling->cheapest = least_of(scaling, scaling->priced ? AT(cost) : usages[scaling->unit]);
    EACH(const struct scaling_size, size, scaling->sizes) {
        const struct scaling_size *best = scaling->recommended;
        if (size->efficiency >= scaling->least_efficiency - 1e-9 &&
            (!best || size->speedup > best->speedup))
            scaling->recommended = size;
    }
}

static void add_notes(struct scaling *scaling)
{
    bool is_short = false;
    bool simulated = false;
    EACH(const struct scaling_size, size, scaling->sizes) {
        const struct scaling_run *slowest = &size->runs[size->run_count - 1];
        is_short |= size->median.seconds < SHORT_SECONDS;
        if (slowest->figures.seconds > WIDE_SPREAD * size->runs->figures.seconds + 1)
            g_ptr_array_add(scaling->notes,
                            g_strdup_printf("%s took %.1f times as long as %s at the same size; "
                                            "check that both did the same work.",
                                            slowest->id,
                                            slowest->figures.seconds / size->runs->figures.seconds,
                                            size->runs->id));
    }
    EACH(const struct scaling_run, run, scaling->runs)
        simulated |= run->simulated;
    if (is_short)
        g_ptr_array_add(scaling->notes,
                        g_strdup("Times are Slurm's whole seconds, and include start-up, so those "
                                 "of runs this short are rough."));
    if (simulated)
        g_ptr_array_add(scaling->notes, g_strdup("The kWh are from simulated sensors."));
}

bool scaling_work_out(struct scaling *scaling, GError **error)
{
    if (scaling->runs->len == 0)
        return FAIL(error, "there is no completed run to compare");
    scaling->unit = choose_unit(scaling->runs);
    g_array_sort_with_data(scaling->runs, by_size_and_time, &scaling->unit);
    EACH(const struct scaling_run, run, scaling->runs) {
        if (scaling->sizes->len == 0 || by_size(run, run - 1, scaling->unit) != 0)
            g_array_append_val(scaling->sizes, (struct scaling_size){.runs = run});
        g_array_index(scaling->sizes, struct scaling_size, scaling->sizes->len - 1).run_count++;
    }
    if (scaling->sizes->len < 2)
        return FAIL(error,
                    "the completed runs are all of one size; give runs of two sizes or more, or "
                    "steps of one job as JOBID.STEP");
    EACH(struct scaling_size, size, scaling->sizes)
        compare(scaling, size);
    choose(scaling);
    add_notes(scaling);
    return true;
}
