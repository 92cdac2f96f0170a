// SPDX-License-Identifier: GPL-2.0-or-later
// Follows LLVM's and Intel's OpenMP runtimes, as a tool of their OMPT interface. The numbers here
// are those of the OpenMP 5 specification.
#include <stdlib.h>

#include "schema/abi/board_file.h"
#include "spank/shim/lifecycle.h"
#include "spank/shim/objects.h"
#include "spank/shim/team.h"

enum {
    EVENT_PARALLEL_BEGIN = 3,
    EVENT_PARALLEL_END = 4,
    EVENT_TASK_CREATE = 5,
    EVENT_TASK_SCHEDULE = 6,
    EVENT_IMPLICIT_TASK = 7,
    EVENT_SYNC_REGION_WAIT = 16,
    EVENT_MUTEX_ACQUIRE = 26,
    EVENT_MUTEX_ACQUIRED = 27,
    EVENT_NEST_LOCK = 28,
};
enum { SCOPE_BEGIN = 1, SET_ALWAYS = 5, TASK_INITIAL = 1, PARALLEL_LEAGUE = 0x40000000 };
enum { SYNC_IMPLICIT = 2, SYNC_TASKWAIT = 5, SYNC_TASKGROUP = 6, SYNC_PARALLEL_END = 9 };
enum { MUTEX_TEST_LOCK = 2, MUTEX_TEST_NEST_LOCK = 4, MUTEX_ATOMIC = 6 };

// A task's word holds its site, and whether its thread waited when it was set aside.
#define TASK_WAITED (UINT64_C(1) << 63)

enum { MOST_NESTED = 8 };

static THREAD_LOCAL struct region regions[MOST_NESTED];
static THREAD_LOCAL unsigned depth;

static void parallel_begin(void *task, const void *frame, struct region **parallel,
                           unsigned threads, int flags, const void *site)
{
    (void)task, (void)frame;
    *parallel = NULL;
    if (flags & PARALLEL_LEAGUE)
        return;
    if (UNLIKELY(!measured.slot) && threads > 1)
        lifecycle_start_solo();
    if (depth == MOST_NESTED)
        team_give_up();
    else if (team_fork(&regions[depth], site ? site : &depth, threads))
        *parallel = &regions[depth];
    depth += *parallel != NULL;
}

// The runtime may pass a copy of the word.
static void parallel_end(struct region **parallel)
{
    if (depth > 0 && *parallel == &regions[depth - 1])
        team_join(&regions[--depth]);
}

static void implicit_task(int scope, struct region **parallel, uint64_t *task, unsigned size,
                          unsigned number, int flags)
{
    if (scope != SCOPE_BEGIN || flags & TASK_INITIAL || !parallel)
        return;
    *task = 0;
    if (*parallel || number > 0)
        team_enter(*parallel, number, size);
}

// The end of a region's closing barrier names no region. A pool thread hears of it only when it is
// next needed, and its lane may by then be another's.
static void sync_region_wait(int kind, int scope, void *parallel, void *task, const void *site)
{
    (void)task;
    bool closing = kind == SYNC_PARALLEL_END ||
                   (kind == SYNC_IMPLICIT && (!site || site == member.region_site));
    if (scope != SCOPE_BEGIN && parallel && kind != SYNC_PARALLEL_END)
        team_resume();
    else if (scope == SCOPE_BEGIN && (closing || !site))
        team_wait(POINT_JOIN, member.region_site);
    else if (scope == SCOPE_BEGIN)
        team_wait(kind == SYNC_TASKWAIT || kind == SYNC_TASKGROUP ? POINT_TASKWAIT : POINT_BARRIER,
                  site);
}

static void task_create(void *parent, const void *frame, uint64_t *task, int flags, int depends,
                        const void *site)
{
    (void)parent, (void)frame, (void)flags, (void)depends;
    *task = (uintptr_t)site;
}

static void task_schedule(uint64_t *prior, int status, uint64_t *next)
{
    (void)status;
    if (!member.seat || !prior || !next)
        return;
    const void *site = (const void *)(*prior & ~TASK_WAITED);
    *prior |= member.wait.site ? TASK_WAITED : 0;
    team_resume();
    if (*next & TASK_WAITED)
        team_wait(site ? POINT_TASK : POINT_JOIN, site ? site : member.region_site);
    *next &= ~TASK_WAITED;
}

static void mutex_acquire(int kind, unsigned hint, unsigned how, uint64_t id, const void *site)
{
    (void)hint, (void)how, (void)id;
    if (kind != MUTEX_TEST_LOCK && kind != MUTEX_TEST_NEST_LOCK && kind != MUTEX_ATOMIC)
        team_wait(POINT_LOCK, site ? site : member.region_site);
}

static void mutex_acquired(void)
{
    if (member.wait.point == POINT_LOCK)
        team_resume();
}

static int initialise(function (*look_up)(const char *))
{
    int (*set)(int, function) = (int (*)(int, function))look_up("ompt_set_callback");
    return set && set(EVENT_PARALLEL_BEGIN, (function)parallel_begin) == SET_ALWAYS &&
           set(EVENT_PARALLEL_END, (function)parallel_end) == SET_ALWAYS &&
           set(EVENT_IMPLICIT_TASK, (function)implicit_task) == SET_ALWAYS &&
           set(EVENT_SYNC_REGION_WAIT, (function)sync_region_wait) == SET_ALWAYS &&
           set(EVENT_TASK_SCHEDULE, (function)task_schedule) == SET_ALWAYS &&
           set(EVENT_TASK_CREATE, (function)task_create) &&
           set(EVENT_MUTEX_ACQUIRED, (function)mutex_acquired) &&
           set(EVENT_NEST_LOCK, (function)mutex_acquired) &&
           set(EVENT_MUTEX_ACQUIRE, (function)mutex_acquire);
}

static void finalise(void)
{
}

struct tool {
    int (*initialise)(function (*)(const char *));
    void (*finalise)(void);
    uint64_t data;
};

typedef struct tool *(*tool_starter)(unsigned, const char *);

struct search {
    bool past_shim;
    tool_starter found;
};

// A runtime has a stand-in of that name, which looks further on. So may a tool before the shim.
static bool is_later_tool(const struct object *object, void *context)
{
    struct search *search = context;
    if (search->past_shim && !object_lookup(object, "__kmpc_fork_call"))
        search->found = (tool_starter)object_lookup(object, "ompt_start_tool");
    search->past_shim |= object_holds(object, (uintptr_t)finalise);
    return search->found != NULL;
}

// A runtime starts only one tool, so the user's own comes first.
__attribute__((visibility("default"))) struct tool *ompt_start_tool(unsigned version,
                                                                    const char *runtime)
{
    static struct tool own;
    struct search other = {0};
    struct tool *tool = objects_find(is_later_tool, &other) ? other.found(version, runtime) : NULL;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    if (tool || (libraries && libraries[0]) || !lifecycle_follows_threads())
        return tool;
    own = (struct tool){initialise, .finalise = finalise};
    return &own;
}
