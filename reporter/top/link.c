// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/link.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reporter/analysis/job.h"

enum { LINE_MOST_BYTES = 4096, STOP_PATIENCE_MS = 3000, STOP_POLL_MS = 20 };

struct stream {
    int fd; // -1 once it has ended
    GString *text;
};

struct link {
    GPid srun;
    int requests;
    struct stream output;
    struct stream errors;
    GHashTable *drafts;
    char *complaint;
};

// Less what would shape or profile the probes' step like the caller's own.
static char **plain_environment(void)
{
    static const char *const kept[] = {"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT",
                                       "WORKVIZ_CONF", NULL};
    static const char *const dropped[] = {"SLURM_", "_SLURM_", "SRUN_", "SQUEUE_", "WORKVIZ"};
    char **environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
            if (g_str_has_prefix(*name, dropped[i]) && !g_strv_contains(kept, *name))
                environment = g_environ_unsetenv(environment, *name);
    environment = g_environ_setenv(environment, "WORKVIZ", "off", true);
    return g_environ_setenv(environment, WATCHER_VARIABLE, "1", true);
}

bool running_job_find(const char *id, struct running_job *job, GError **error)
{
    enum { ID, UID, STATE, NODES, NAME, FIELDS };
    const char *command[] = {"squeue", "-h", "-t", "all", "-o", "%A %U %T %D %j", "-j", id, NULL};
    g_auto(GStrv) environment = plain_environment();
    g_autofree char *output = NULL;
    g_autofree char *errors = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &errors, &status, error))
        return false;
    if (status != 0 && !strstr(errors, "Invalid job id"))
        return FAIL(error, "squeue: %.*s", (int)strcspn(errors, "\n"), errors);

    output[strcspn(output, "\n")] = '\0';
    g_auto(GStrv) fields = g_strsplit(output, " ", FIELDS);
    if (g_strv_length(fields) < FIELDS)
        return FAIL(error, "Slurm is not running a job %s; for one that has ended, use workviz job",
                    id);
    if (strtoul(fields[UID], NULL, 10) != getuid() && getuid() != 0)
        return FAIL(error, "job %s is not yours", id);
    if (strcmp(fields[STATE], "RUNNING") != 0)
        return FAIL(error, "job %s is not running, but %s", id, fields[STATE]);
    job->id = (uint32_t)strtoul(fields[ID], NULL, 10);
    job->nodes = (uint32_t)strtoul(fields[NODES], NULL, 10);
    g_strlcpy(job->name, fields[NAME], sizeof job->name);
    return true;
}

// Keys pressed at the terminal are top's alone.
static void detach(void *unused)
{
    (void)unused;
    setsid();
}

struct link *link_start(const struct running_job *job, const char *config_path, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return NULL;
    g_autofree char *id = g_strdup_printf("%u", job->id);
    g_autofree char *nodes = g_strdup_printf("%u", job->nodes);
    g_auto(GStrv) environment = plain_environment();
    config_path = config_path ? config_path : g_getenv("WORKVIZ_CONF");
    if (config_path) {
        g_autofree char *absolute = g_canonicalize_filename(config_path, NULL);
        environment = g_environ_setenv(environment, "WORKVIZ_CONF", absolute, true);
    }
    // clang-format off
    const char *command[] = {
        "srun", "--jobid", id, "--overlap", "--job-name", TOP_STEP_NAME,
        "--nodes", nodes, "--ntasks", nodes, "--ntasks-per-node=1", "--mem=0", "--gres=none",
        "--mpi=none", "--chdir=/", "--kill-on-bad-exit=0", "--wait=0", "--quiet",
        self, "top", "--probe", id, NULL,
    };
    // clang-format on
    struct link link = {0};
    if (!g_spawn_async_with_pipes(
            NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
            detach, NULL, &link.srun, &link.requests, &link.output.fd, &link.errors.fd, error))
        return NULL;
    g_unix_set_fd_nonblocking(link.requests, true, NULL);
    link.output.text = g_string_new(NULL);
    link.errors.text = g_string_new(NULL);
    link.drafts = snapshot_drafts_new();
    return g_memdup2(&link, sizeof link);
}

void link_ask(struct link *link)
{
    // If srun has ended, link_wait will say so.
    if (write(link->requests, "\n", 1) < 0)
        return;
}

static void take_line(struct link *link, const struct stream *stream, const char *line,
                      struct link_sink sink)
{
    if (stream == &link->errors) {
        if (line[0] && !link->complaint)
            link->complaint = g_strdup(line);
        return;
    }
    uint32_t node_index = 0;
    struct snapshot *snapshot =
        sink.take ? snapshot_from_line(link->drafts, line, &node_index) : NULL;
    if (snapshot)
        sink.take(sink.context, node_index, snapshot);
}

static void read_stream(struct link *link, struct stream *stream, struct link_sink sink)
{
    char block[64 * 1024];
    ssize_t size = read(stream->fd, block, sizeof block);
    if (size == 0 || (size < 0 && errno != EINTR)) {
        close(stream->fd);
        stream->fd = -1;
    }
    for (ssize_t i = 0; i < size; i++) {
        if (block[i] == '\n') {
            take_line(link, stream, stream->text->str, sink);
            g_string_truncate(stream->text, 0);
        } else if (stream->text->len < LINE_MOST_BYTES) {
            g_string_append_c(stream->text, block[i]);
        }
    }
}

bool link_wait(struct link *link, int wait_ms, int other_fd, struct link_sink sink)
{
    struct pollfd sources[] = {
        {link->output.fd, POLLIN, 0}, {link->errors.fd, POLLIN, 0}, {other_fd, POLLIN, 0}};
    if (link->output.fd >= 0 || link->errors.fd >= 0)
        poll(sources, G_N_ELEMENTS(sources), wait_ms);
    if (sources[0].revents)
        read_stream(link, &link->output, sink);
    if (sources[1].revents)
        read_stream(link, &link->errors, sink);
    return link->output.fd >= 0 || link->errors.fd >= 0;
}

const char *link_complaint(const struct link *link)
{
    return link->complaint;
}

void link_stop(struct link *link)
{
    gint64 until_us = g_get_monotonic_time() + STOP_PATIENCE_MS * G_TIME_SPAN_MILLISECOND;
    close(link->requests);
    bool running = true;
    while (running && g_get_monotonic_time() < until_us)
        running = link_wait(link, STOP_POLL_MS, -1, (struct link_sink){0});
    if (running)
        kill(link->srun, SIGTERM);
    waitpid(link->srun, NULL, running ? WNOHANG : 0);

    struct stream *const streams[] = {&link->output, &link->errors};
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        if (streams[i]->fd >= 0)
            close(streams[i]->fd);
        g_string_free(streams[i]->text, true);
    }
    g_hash_table_unref(link->drafts);
    g_free(link->complaint);
    g_free(link);
}
