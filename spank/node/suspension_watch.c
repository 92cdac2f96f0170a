// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/suspension_watch.h"

#include "schema/sensors/descendants.h"

// From SIGTSTP until the last process must have stopped.
#define STOPPING_NS (7 * NS_PER_SECOND / 2)
#define LEAST_CHOICE_GAP_NS (NS_PER_SECOND / 8)
#define MOST_CHOICE_GAP_NS (30 * NS_PER_SECOND)
#define RECHECK_NS (2 * NS_PER_SECOND)

static struct interval *last_interval(const struct suspension_watch *step)
{
    guint count = step->intervals->len;
    return count ? &g_array_index(step->intervals, struct interval, count - 1) : NULL;
}

bool suspension_lasts(const struct suspension_watch *step)
{
    return last_interval(step) && last_interval(step)->to_ns == INT64_MAX;
}

static void resume(struct suspension_watch *step, int64_t at_ns)
{
    if (suspension_lasts(step))
        last_interval(step)->to_ns = MAX(at_ns, last_interval(step)->from_ns);
}

static void suspend(struct suspension_watch *step, int64_t now_ns)
{
    const struct interval *last = last_interval(step);
    if (suspension_lasts(step) || step->intervals->len == PART_MOST_SUSPENSIONS)
        return;
    int64_t from_ns = MAX(step->since_ns, now_ns - STOPPING_NS);
    struct interval interval = {MAX(from_ns, last ? last->to_ns : 0), INT64_MAX};
    g_array_append_val(step->intervals, interval);
}

// A change is dated half way between the looks before and after it.
static void look_at_process(struct suspension_watch *step, const char *sysfs_root, int64_t now_ns)
{
    struct sysfs sysfs = {.root = sysfs_root};
    pid_t pid = step->pid;
    bool stale =
        !step->watches_rank && !step->since_ns && now_ns - step->chosen_ns > step->choice_gap_ns;
    enum descendant_state state = pid && !stale ? descendant_state(&sysfs, pid) : DESCENDANT_GONE;
    if (state == DESCENDANT_GONE && step->stepd) {
        pid = descendant_leaf(&sysfs, step->stepd);
        state = pid ? descendant_state(&sysfs, pid) : DESCENDANT_GONE;
        step->watches_rank = false;
        step->chosen_ns = now_ns;
        step->choice_gap_ns =
            CLAMP(2 * step->choice_gap_ns, LEAST_CHOICE_GAP_NS, MOST_CHOICE_GAP_NS);
    }
    if (sysfs.incomplete)
        return;
    int64_t changed_ns = now_ns - MIN(now_ns - step->looked_ns, SUSPENSION_MOST_GAP_NS) / 2;
    step->pid = state == DESCENDANT_GONE ? 0 : pid;
    step->looked_ns = now_ns;
    if (state != DESCENDANT_STOPPED) {
        step->since_ns = 0;
        resume(step, changed_ns);
    } else if (step->since_ns == 0) {
        step->since_ns = changed_ns;
    }
}

static bool job_is_stopped(const GPtrArray *steps, uint32_t job_id, struct sysfs *sysfs)
{
    for (int thorough = 0; thorough < 2; thorough++) {
        EACH_POINTER(const struct suspension_watch, step, steps)
            if (step->job_id == job_id &&
                (thorough ? !descendants_are_stopped(sysfs, step->stepd)
                          : !step->stepd || (step->pid && !step->since_ns)))
                return false;
    }
    return true;
}

static void judge_job(const GPtrArray *steps, uint32_t job_id, const char *sysfs_root,
                      int64_t now_ns)
{
    struct sysfs sysfs = {.root = sysfs_root};
    bool stopped = job_is_stopped(steps, job_id, &sysfs);
    for (guint i = 0; i < steps->len && !sysfs.incomplete; i++) {
        struct suspension_watch *step = steps->pdata[i];
        if (step->job_id != job_id || !step->since_ns)
            continue;
        step->checked_ns = now_ns;
        (stopped ? suspend : resume)(step, now_ns);
    }
}

int64_t suspension_watch_look(const GPtrArray *steps, const char *sysfs_root, int64_t now_ns)
{
    int64_t settled_ns = INT64_MAX;
    for (guint i = 0; i < steps->len; i++)
        look_at_process(steps->pdata[i], sysfs_root, now_ns);
    for (guint i = 0; i < steps->len; i++) {
        const struct suspension_watch *step = steps->pdata[i];
        bool stopping = !suspension_lasts(step) && now_ns - step->since_ns < STOPPING_NS;
        if (step->since_ns && now_ns - step->checked_ns > (stopping ? 0 : RECHECK_NS))
            judge_job(steps, step->job_id, sysfs_root, now_ns);
        if (step->since_ns && stopping && !suspension_lasts(step))
            settled_ns = MIN(settled_ns, step->since_ns);
    }
    return settled_ns;
}

int64_t suspension_watch_finish(struct suspension_watch *step, int64_t ended_ns)
{
    int64_t total_ns = 0;
    EACH(struct interval, interval, step->intervals) {
        *interval =
            (struct interval){MIN(interval->from_ns, ended_ns), MIN(interval->to_ns, ended_ns)};
        total_ns += interval->to_ns - interval->from_ns;
    }
    return total_ns;
}
