// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/shim/gomp.h"

#include <string.h>

#include "spank/shim/lifecycle.h"
#include "spank/shim/team.h"

typedef uintptr_t word;
typedef void (*body)(void *);

// Every argument is one word, and a function ignores any beyond its own. So each kind of call has
// one wrapper, which passes on as many as any of that kind takes.
#define GOMP_CALLS(X)                                                \
    X(GOMP_parallel, region, 0)                                      \
    X(GOMP_parallel_loop_static, region, 0)                          \
    X(GOMP_parallel_loop_dynamic, region, 0)                         \
    X(GOMP_parallel_loop_guided, region, 0)                          \
    X(GOMP_parallel_loop_runtime, region, 0)                         \
    X(GOMP_parallel_loop_nonmonotonic_dynamic, region, 0)            \
    X(GOMP_parallel_loop_nonmonotonic_guided, region, 0)             \
    X(GOMP_parallel_loop_nonmonotonic_runtime, region, 0)            \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime, region, 0)      \
    X(GOMP_parallel_sections, region, 0)                             \
    X(GOMP_parallel_reductions, region, 0)                           \
    X(GOMP_barrier, wait, POINT_BARRIER)                             \
    X(GOMP_barrier_cancel, wait, POINT_BARRIER)                      \
    X(GOMP_loop_end, wait, POINT_BARRIER)                            \
    X(GOMP_loop_end_cancel, wait, POINT_BARRIER)                     \
    X(GOMP_sections_end, wait, POINT_BARRIER)                        \
    X(GOMP_sections_end_cancel, wait, POINT_BARRIER)                 \
    X(GOMP_single_copy_start, wait, POINT_BARRIER)                   \
    X(GOMP_single_copy_end, wait, POINT_BARRIER)                     \
    X(GOMP_workshare_task_reduction_unregister, wait, POINT_BARRIER) \
    X(GOMP_taskwait, wait, POINT_TASKWAIT)                           \
    X(GOMP_taskwait_depend, wait, POINT_TASKWAIT)                    \
    X(GOMP_taskgroup_end, wait, POINT_TASKWAIT)                      \
    X(GOMP_critical_start, wait, POINT_LOCK)                         \
    X(GOMP_critical_name_start, wait, POINT_LOCK)                    \
    X(GOMP_ordered_start, wait, POINT_LOCK)                          \
    X(omp_set_lock, wait, POINT_LOCK)                                \
    X(omp_set_lock_, wait, POINT_LOCK)                               \
    X(omp_set_nest_lock, wait, POINT_LOCK)                           \
    X(omp_set_nest_lock_, wait, POINT_LOCK)                          \
    X(GOMP_task, task, 0)                                            \
    X(GOMP_taskloop, task, POINT_TASKWAIT)                           \
    X(GOMP_taskloop_ull, task, POINT_TASKWAIT)

enum gomp_call {
#define X(name, ...) CALL_##name,
    GOMP_CALLS(X)
#undef X
        GOMP_CALL_COUNT
};

// Python's wheels each bring a copy of their own.
enum { RUNTIMES = 3 };

static struct runtime {
    int (*thread_number)(void);
    int (*team_size)(void);
    int (*most_threads)(void);
    function targets[GOMP_CALL_COUNT];
} runtimes[RUNTIMES];

#define PARAMETERS_wait word a
#define ARGUMENTS_wait a
#define PARAMETERS_region word a, word b, word c, word d, word e, word f, word g, word h
#define ARGUMENTS_region a, b, c, d, e, f, g, h
#define PARAMETERS_task PARAMETERS_region, word i, word j, word k
#define ARGUMENTS_task ARGUMENTS_region, i, j, k
#define TARGET(kind) ((word(*)(PARAMETERS_##kind))runtime->targets[call])
#define WRAPS(kind)                                                                             \
    static word wrap_##kind(const struct runtime *runtime, enum gomp_call call, unsigned point, \
                            const void *site, PARAMETERS_##kind)

// A site is a return address, and is looked up as the byte before it.
#define SITE_OF(function) ((const char *)(function) + 1)

struct fork {
    _Alignas(64) word first_word; // of the data, where GOMP_parallel_reductions looks for it
    const struct runtime *runtime;
    body run;
    void *data;
    struct region region;
};

static void run_in_team(void *data)
{
    const struct fork *fork = data;
    // The size is in memory that the first thread has just written, so the others do not ask.
    unsigned number = (unsigned)fork->runtime->thread_number();
    team_enter(&fork->region, number, number ? 0 : (unsigned)fork->runtime->team_size());
    fork->run(fork->data);
    team_wait(POINT_JOIN, SITE_OF(fork->run));
}

// A region that is started again as it was finds its fork still in the other threads' caches.
static const struct fork *keep_fork(const struct fork *fork)
{
    static struct fork kept[32];
    struct fork *same = &kept[scramble((word)fork->run) % 32];
    if (same->run != fork->run || same->data != fork->data || same->runtime != fork->runtime ||
        same->first_word != fork->first_word)
        *same = *fork;
    return same;
}

// Its first arguments are the body, the body's data, and a count of threads or 0.
WRAPS(region)
{
    (void)point, (void)site;
    struct fork fork = {.runtime = runtime, .run = (body)a, .data = (void *)b};
    unsigned threads = (unsigned)c ? (unsigned)c : (unsigned)runtime->most_threads();
    if (UNLIKELY(!measured.slot) && threads > 1)
        lifecycle_start_solo();
    if (member.seat && !member.first_seat)
        member.first_seat = (unsigned)runtime->team_size();
    if (!team_fork(&fork.region, SITE_OF(a), threads))
        return TARGET(region)(ARGUMENTS_region);
    if (call == CALL_GOMP_parallel_reductions)
        fork.first_word = *(const word *)b;
    const struct fork *shared = fork.region.kind == REGION_OUTER ? keep_fork(&fork) : &fork;
    word result = TARGET(region)((word)run_in_team, (word)shared, c, d, e, f, g, h);
    team_join(&fork.region);
    return result;
}

__attribute__((always_inline)) inline WRAPS(wait)
{
    team_wait(point, site);
    word result = TARGET(wait)(ARGUMENTS_wait);
    team_resume();
    return result;
}

// A task runs inside a wait, and is work. The runtime reads and writes a task's data, so that has
// no room for its function: each function gets a stand-in of its own.
enum { TASK_BODIES = 256 };

static _Atomic body task_bodies[TASK_BODIES];

__attribute__((noinline)) static void run_task(void *data, unsigned index)
{
    body run = task_bodies[index];
    bool waited = member.wait.site != NULL;
    team_resume();
    run(data);
    if (waited)
        team_wait(POINT_TASK, SITE_OF(run));
}

// clang-format off
#define EACH_16(X, high)                                                                    \
    X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7) \
    X(high##8) X(high##9) X(high##a) X(high##b) X(high##c) X(high##d) X(high##e) X(high##f)
#define EACH_256(X)                                                 \
    EACH_16(X, 0x0) EACH_16(X, 0x1) EACH_16(X, 0x2) EACH_16(X, 0x3) \
    EACH_16(X, 0x4) EACH_16(X, 0x5) EACH_16(X, 0x6) EACH_16(X, 0x7) \
    EACH_16(X, 0x8) EACH_16(X, 0x9) EACH_16(X, 0xa) EACH_16(X, 0xb) \
    EACH_16(X, 0xc) EACH_16(X, 0xd) EACH_16(X, 0xe) EACH_16(X, 0xf)
// clang-format on

#define X(index)                             \
    static void run_task_##index(void *data) \
    {                                        \
        run_task(data, index);               \
    }
EACH_256(X)
#undef X

static body task_stand_in(body run)
{
    unsigned first = (unsigned)scramble((word)run);
    for (unsigned i = 0; i < TASK_BODIES; i++) {
        unsigned index = (first + i) % TASK_BODIES;
        body known = task_bodies[index];
        if (!known && atomic_compare_exchange_strong(&task_bodies[index], &known, run))
            known = run;
        switch (known == run ? index : TASK_BODIES) {
#define X(index) \
    case index:  \
        return run_task_##index;
            EACH_256(X)
#undef X
        default:
            break;
        }
    }
    team_give_up();
    return run;
}

// Its first argument is the body. A loop of tasks ends by waiting for them.
WRAPS(task)
{
    if (!member.seat)
        return TARGET(task)(ARGUMENTS_task);
    a = (word)task_stand_in((body)a);
    if (point)
        team_wait(point, site);
    word result = TARGET(task)(ARGUMENTS_task);
    team_resume();
    return result;
}

#define WRAPPER(name, kind, point, index)                                                     \
    static word wrap_##name##_##index(PARAMETERS_##kind)                                      \
    {                                                                                         \
        return wrap_##kind(&runtimes[index], CALL_##name, point, __builtin_return_address(0), \
                           ARGUMENTS_##kind);                                                 \
    }
#define X(...) WRAPPER(__VA_ARGS__, 0) WRAPPER(__VA_ARGS__, 1) WRAPPER(__VA_ARGS__, 2)
GOMP_CALLS(X)
#undef X

// Code, not a table, which would be relocated at the start of every process.
static function wrapper_named(const char *wanted, unsigned index, enum gomp_call *call)
{
    if (wanted[0] != 'G' && (wanted[0] != 'o' || strncmp(wanted, "omp_set_", 8) != 0))
        return NULL;
#define X(name, ...)                                       \
    if (strcmp(wanted, #name) == 0) {                      \
        *call = CALL_##name;                               \
        return (function)(index == 0   ? wrap_##name##_0   \
                          : index == 1 ? wrap_##name##_1   \
                                       : wrap_##name##_2); \
    }
    GOMP_CALLS(X)
#undef X
    return NULL;
}

bool gomp_knows(const char *name)
{
    return wrapper_named(name, 0, &(enum gomp_call){0}) != NULL;
}

function gomp_wrapper_for(const char *name, const struct object *runtime, function target)
{
    typedef int (*query)(void);
    struct runtime found = {(query)object_lookup(runtime, "omp_get_thread_num"),
                            (query)object_lookup(runtime, "omp_get_num_threads"),
                            .most_threads = (query)object_lookup(runtime, "omp_get_max_threads")};
    if (!found.thread_number || !found.team_size || !found.most_threads ||
        object_lookup(runtime, name) != (uintptr_t)target)
        return NULL;
    for (unsigned i = 0; i < RUNTIMES; i++) {
        if (!runtimes[i].thread_number)
            runtimes[i] = found;
        if (runtimes[i].thread_number != found.thread_number)
            continue;
        enum gomp_call call = 0;
        function wrapper = wrapper_named(name, i, &call);
        runtimes[i].targets[call] = target;
        return wrapper;
    }
    return NULL;
}
