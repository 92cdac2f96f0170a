// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/gpu_sharing.h"

#include "schema/base/shorthand.h"

// GPUs that are slow to read are read this seldom.
#define MOST_UNREAD_NS (10 * NS_PER_SECOND)

static int64_t overlap_ns(const struct step *step, const struct gpu_reading *reading)
{
    return MIN(step->energy.to_ns, reading->to_ns) - MAX(step->energy.from_ns, reading->from_ns);
}

static void add_users(GPtrArray *users, const GPtrArray *steps, const struct process_table *table,
                      const struct gpu_state *gpu)
{
    for (uint32_t i = 0; i < gpu->process_count; i++) {
        pid_t stepd = process_table_stepd(table, gpu->processes[i]);
        EACH_POINTER(struct step, step, steps)
            if (stepd && step->use.stepd == stepd && !g_ptr_array_find(users, step, NULL))
                g_ptr_array_add(users, step);
    }
}

// A bit for each GPU on which it has been seen.
static uint64_t gpus_seen(const struct step *step)
{
    const struct use *use = &step->use.so_far.use;
    uint64_t seen = 0;
    for (uint32_t i = 0; i < use->gpu_count; i++)
        seen |= UINT64_C(1) << use->gpus[i].index;
    return seen;
}

// Whether all the GPUs that its job holds have been seen, so that work on any other is not its own.
static bool knows_its_gpus(const struct step *step, const GPtrArray *steps)
{
    uint64_t seen = 0;
    EACH_POINTER(const struct step, other, steps)
        seen |= other->ticket.job_id == step->ticket.job_id ? gpus_seen(other) : 0;
    return seen && (unsigned)__builtin_popcountll(seen) >= step->ticket.gpus;
}

// Work with no process of a step behind it is that of one which has just ended, or of a server such
// as MPS. It goes to the newest step that was seen on that GPU.
static struct step *last_user(const GPtrArray *steps, uint32_t index)
{
    struct step *newest = NULL;
    EACH_POINTER(struct step, step, steps)
        if (gpus_seen(step) >> index & 1 &&
            (!newest || step->energy.from_ns > newest->energy.from_ns))
            newest = step;
    return newest;
}

// Failing that, if just one job here has GPUs, it goes to its newest step.
static struct step *only_holder(const GPtrArray *steps)
{
    struct step *newest = NULL;
    EACH_POINTER(struct step, step, steps) {
        if (step->ticket.gpus == 0)
            continue;
        if (newest && newest->ticket.job_id != step->ticket.job_id)
            return NULL;
        newest = !newest || step->energy.from_ns > newest->energy.from_ns ? step : newest;
    }
    return newest;
}

static void book(struct use *use, uint32_t index, const struct gpu_state *state, double ns)
{
    struct use_gpu *gpu = use->gpus;
    while (gpu < use->gpus + use->gpu_count && gpu->index != index)
        gpu++;
    use->gpu_count = MAX(use->gpu_count, (uint32_t)(gpu - use->gpus) + 1);
    *gpu = (struct use_gpu){index, gpu->busy_ns + (int64_t)(state->busy_share * ns),
                            MAX(gpu->peak_bytes, state->used_bytes), state->total_bytes};
}

void gpu_sharing_book(const GList *steps, const struct process_table *table,
                      const struct gpu_reading *reading)
{
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    for (; steps; steps = steps->next)
        if (overlap_ns(steps->data, reading) > 0 && step_is_recorded(steps->data))
            g_ptr_array_add(running, steps->data);

    bool all_placed = true;
    for (uint32_t i = 0; i < reading->count; i++) {
        const struct gpu_state *gpu = &reading->gpus[i];
        g_autoptr(GPtrArray) users = g_ptr_array_new();
        add_users(users, running, table, gpu);
        if (users->len == 0 && gpu->busy_share > 0 && last_user(running, i))
            g_ptr_array_add(users, last_user(running, i));
        if (users->len == 0 && gpu->busy_share > 0 && only_holder(running))
            g_ptr_array_add(users, only_holder(running));
        all_placed &= users->len > 0 || gpu->busy_share == 0;
        EACH_POINTER(struct step, step, users)
            book(&step->use.so_far.use, i, gpu, (double)overlap_ns(step, reading) / users->len);
    }
    EACH_POINTER(struct step, step, running)
        step->use.so_far.gpu_watched_ns +=
            all_placed || knows_its_gpus(step, running) ? overlap_ns(step, reading) : 0;
}

void gpu_sharing_finish(const struct step *step, const struct gpu_reading *latest, struct use *use)
{
    int64_t length_ns = step->energy.to_ns - step->energy.from_ns;
    // The last reading that falls within it may not have been made yet.
    int64_t unread_ns = CLAMP(step->energy.to_ns - latest->to_ns, 0, length_ns);
    int64_t missed_ns = length_ns - unread_ns - step->use.so_far.gpu_watched_ns;
    bool is_fresh = unread_ns <= 2 * (latest->to_ns - latest->from_ns) + NS_PER_SECOND ||
                    unread_ns <= MIN(length_ns / 2, MOST_UNREAD_NS);
    if (latest->count == 0 || !is_fresh || missed_ns > length_ns / 10) {
        use->gpu_count = 0;
        return;
    }
    use->known |= USE_GPUS;
    for (uint32_t i = 0; i < use->gpu_count && unread_ns < length_ns; i++)
        use->gpus[i].busy_ns = (int64_t)((double)use->gpus[i].busy_ns * (double)length_ns /
                                         (double)(length_ns - unread_ns));
}
