// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/serve/workers.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "reporter/command/command.h"
#include "reporter/command/served.h"
#include "schema/base/shorthand.h"

// doc/serve.md states these. A process that is slow makes way for another, so that a few long
// questions hold up no short ones.
enum {
    MOST_QUICK = 3,
    MOST_RUNNING = 12,
    MOST_RUNNING_EACH = 2,
    SLOW_SECONDS = 3,
    MOST_SECONDS = 600,
    MOST_OPEN_EACH = 64,
    BURST = 300,
    REQUESTS_PER_SECOND = 10,
    MOST_ANSWER_MIB = 128,
    MOST_MEMORY_MIB = 2048,
    MOST_MESSAGE_BYTES = 2048,
};

struct asker {
    unsigned open; // requests that are not yet answered in full
    double allowance;
};

struct workers {
    const struct config *config;
    GQueue waiting;
    GPtrArray *running;
    GHashTable *askers; // by viewer
};

struct workers *workers_new(const struct config *config)
{
    struct workers *workers = g_new(struct workers, 1);
    *workers = (struct workers){config, G_QUEUE_INIT, g_ptr_array_new(),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return workers;
}

static void fail(struct task *task, enum error_code code, const char *message)
{
    g_free(task->messages);
    task->messages = g_strconcat("workviz: ", message, "\n", NULL);
    task->failure = code;
}

static void read_outcome(struct task *task, int status)
{
    task->messages = g_malloc0(MOST_MESSAGE_BYTES + 1);
    if (pread(task->errors, task->messages, MOST_MESSAGE_BYTES, 0) < 0)
        task->messages[0] = '\0';
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ)
        fail(task, ERROR_TOO_LARGE, "the answer is over the server's limit of size; ask for less");
    else if (g_get_monotonic_time() - task->started_us > MOST_SECONDS * G_TIME_SPAN_SECOND)
        fail(task, ERROR_TOO_LARGE,
             "the answer took over the server's limit of time; ask for less");
    else if (code < 0)
        fail(task, ERROR_LASTING, "the answer could not be finished; try a shorter period");
    else if (code == EXIT_WRONG_CALL)
        task->failure = ERROR_BAD_INPUT;
    else if (code != EXIT_SUCCESS)
        task->failure =
            code > EXIT_SERVED_ERROR ? (enum error_code)(code - EXIT_SERVED_ERROR) : ERROR_LASTING;
}

static void start_some(struct workers *workers);

static void take_end(GPid pid, int status, void *context)
{
    struct workers *workers = context;
    guint at = 0;
    while (((struct task *)workers->running->pdata[at])->pid != pid)
        at++;
    struct task *task = g_ptr_array_remove_index(workers->running, at);
    task->pid = 0;
    read_outcome(task, status);
    start_some(workers);
    task->finish(task->context);
}

static void limit_child(void *context)
{
    (void)context;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE,
              &(struct rlimit){(rlim_t)MOST_ANSWER_MIB << 20, (rlim_t)MOST_ANSWER_MIB << 20});
    setrlimit(RLIMIT_DATA,
              &(struct rlimit){(rlim_t)MOST_MEMORY_MIB << 20, (rlim_t)MOST_MEMORY_MIB << 20});
}

static char **environment_of(const struct workers *workers, const struct task *task)
{
    char **settings = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    EACH_POINTER(const char, setting, task->route.settings) {
        g_auto(GStrv) halves = g_strsplit(setting, "=", 2);
        settings = g_environ_setenv(settings, halves[0], halves[1], true);
    }
    settings = g_environ_setenv(settings, "WORKVIZ_CONF", workers->config->path, true);
    return g_environ_setenv(settings, VIEWER_VARIABLE, task->viewer, true);
}

static gboolean finish_unstarted(void *context)
{
    const struct task *task = context;
    task->finish(task->context);
    return G_SOURCE_REMOVE;
}

// The program is this very one, even if a newer has been installed since.
static void start(struct workers *workers, struct task *task)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) environment = environment_of(workers, task);
    g_ptr_array_insert(task->route.arguments, 0, g_strdup("/proc/self/exe"));
    task->output = memfd_create("answer", MFD_CLOEXEC);
    task->errors = memfd_create("messages", MFD_CLOEXEC);
    task->started_us = g_get_monotonic_time();
    if (task->output >= 0 && task->errors >= 0 &&
        g_spawn_async_with_fds(NULL, (char **)task->route.arguments->pdata, environment,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, limit_child,
                               NULL, &task->pid, -1, task->output, task->errors, &error)) {
        g_ptr_array_add(workers->running, task);
        g_child_watch_add(task->pid, take_end, workers);
    } else {
        fail(task, ERROR_PASSING, error ? error->message : "the server is out of descriptors");
        g_idle_add(finish_unstarted, task);
    }
}

// The oldest task of someone who has fewest running; NULL if there is no room.
static GList *next_in_turn(const struct workers *workers)
{
    gint64 slow_us = g_get_monotonic_time() - SLOW_SECONDS * G_TIME_SPAN_SECOND;
    unsigned quick = 0;
    EACH_POINTER(const struct task, task, workers->running)
        quick += task->started_us > slow_us;
    GList *next = NULL;
    unsigned fewest =
        quick < MOST_QUICK && workers->running->len < MOST_RUNNING ? MOST_RUNNING_EACH : 0;
    for (GList *item = workers->waiting.head; item && fewest > 0; item = item->next) {
        unsigned own = 0;
        EACH_POINTER(const struct task, task, workers->running)
            own += strcmp(task->viewer, ((const struct task *)item->data)->viewer) == 0;
        next = own < fewest ? item : next;
        fewest = MIN(fewest, own);
    }
    return next;
}

static void start_some(struct workers *workers)
{
    for (GList *next; (next = next_in_turn(workers));) {
        struct task *task = next->data;
        g_queue_delete_link(&workers->waiting, next);
        start(workers, task);
    }
}

bool workers_admit(struct workers *workers, struct task *task, GError **error)
{
    struct asker *asker = g_hash_table_lookup(workers->askers, task->viewer);
    if (!asker) {
        asker = g_memdup2(&(struct asker){0, BURST}, sizeof *asker);
        g_hash_table_insert(workers->askers, g_strdup(task->viewer), asker);
    }
    if (asker->open == MOST_OPEN_EACH || asker->allowance < 1)
        return FAIL_AS(error, ERROR_LOCKED,
                       "over the limit of %d requests at once, or of %d a second; wait a little",
                       MOST_OPEN_EACH, REQUESTS_PER_SECOND);
    asker->open++;
    asker->allowance--;
    task->is_admitted = true;
    task->output = task->errors = -1;
    g_queue_push_tail(&workers->waiting, task);
    start_some(workers);
    return true;
}

void workers_cancel(struct workers *workers, struct task *task)
{
    if (task->pid) {
        kill(task->pid, SIGKILL);
    } else if (g_queue_remove(&workers->waiting, task)) {
        fail(task, ERROR_PASSING, "the request was given up");
        g_idle_add(finish_unstarted, task);
    }
}

void workers_release(struct workers *workers, struct task *task)
{
    if (task->is_admitted) {
        ((struct asker *)g_hash_table_lookup(workers->askers, task->viewer))->open--;
        close(task->output);
        close(task->errors);
    }
    route_clear(&task->route);
    g_free(task->viewer);
    g_free(task->messages);
}

static gboolean renew_allowance(void *viewer, void *value, void *context)
{
    (void)viewer, (void)context;
    struct asker *asker = value;
    asker->allowance = MIN(asker->allowance + REQUESTS_PER_SECOND, BURST);
    return asker->open == 0 && asker->allowance == BURST;
}

void workers_tick(struct workers *workers)
{
    g_hash_table_foreach_remove(workers->askers, renew_allowance, NULL);
    EACH_POINTER(struct task, task, workers->running)
        if (g_get_monotonic_time() - task->started_us > MOST_SECONDS * G_TIME_SPAN_SECOND)
            workers_cancel(workers, task);
    start_some(workers);
}
