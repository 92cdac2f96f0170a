// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/link.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reporter/model/job.h"

enum { LINE_MOST_BYTES = 4096, STOP_PATIENCE_MS = 3000, STOP_POLL_MS = 20 };
enum { STREAM_OUTPUT, STREAM_ERRORS, STREAM_COUNT };

struct stream {
    int fd; // -1 once it has ended
    GString *text;
};

// There is one for each component of the job, as a single srun gives its input to only one of them.
struct srun {
    GPid pid;
    int requests;
    struct stream streams[STREAM_COUNT];
    uint32_t first_node;
    GHashTable *drafts;
};

struct link {
    size_t count;
    struct srun sruns[JOB_MOST_COMPONENTS];
    char *complaint;
};

// Keys pressed at the terminal are top's alone.
static void detach(void *unused)
{
    (void)unused;
    setsid();
}

static bool start_srun(const struct component *component, char **environment, struct srun *srun,
                       GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return false;
    g_autofree char *quoted = g_shell_quote(self);
    g_autofree char *group = g_strdup_printf("--het-group=%d", component->het_group);
    g_autofree char *line = g_strdup_printf(
        "srun --jobid=%u %s --overlap --job-name=" TOP_STEP_NAME " --nodes=%u --ntasks=%u "
        "--ntasks-per-node=1 --mem=0 --gres=none --mpi=none --chdir=/ --kill-on-bad-exit=0 "
        "--wait=0 --quiet %s top --probe %u",
        component->leader_id, component->het_group >= 0 ? group : "", component->nodes,
        component->nodes, quoted, component->id);
    g_auto(GStrv) command = NULL;
    if (!g_shell_parse_argv(line, NULL, &command, error) ||
        !g_spawn_async_with_pipes(NULL, command, environment,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL,
                                  &srun->pid, &srun->requests, &srun->streams[STREAM_OUTPUT].fd,
                                  &srun->streams[STREAM_ERRORS].fd, error))
        return false;
    g_unix_set_fd_nonblocking(srun->requests, true, NULL);
    for (int i = 0; i < STREAM_COUNT; i++)
        srun->streams[i].text = g_string_new(NULL);
    srun->drafts = snapshot_drafts_new();
    return true;
}

struct link *link_start(const struct running_job *job, const char *config_path, GError **error)
{
    g_auto(GStrv) environment = running_job_environment();
    config_path = config_path ? config_path : g_getenv("WORKVIZ_CONF");
    if (config_path) {
        g_autofree char *absolute = g_canonicalize_filename(config_path, NULL);
        environment = g_environ_setenv(environment, "WORKVIZ_CONF", absolute, true);
    }
    struct link *link = g_new0(struct link, 1);
    for (uint32_t nodes = 0; link->count < job->component_count; link->count++) {
        const struct component *component = &job->components[link->count];
        if (!start_srun(component, environment, &link->sruns[link->count], error)) {
            link_stop(link);
            return NULL;
        }
        link->sruns[link->count].first_node = nodes;
        nodes += component->nodes;
    }
    return link;
}

// If an srun has ended, link_wait will say so.
void link_ask(struct link *link)
{
    for (size_t i = 0; i < link->count; i++)
        while (write(link->sruns[i].requests, "\n", 1) < 0 && errno == EINTR) {
        }
}

static void take_line(struct link *link, const struct srun *srun, int stream, struct link_sink sink)
{
    const char *line = srun->streams[stream].text->str;
    if (stream == STREAM_ERRORS && line[0] && !link->complaint)
        link->complaint = g_strdup(line);
    uint32_t node_index = 0;
    struct snapshot *snapshot = stream == STREAM_OUTPUT && sink.take
                                    ? snapshot_from_line(srun->drafts, line, &node_index)
                                    : NULL;
    if (snapshot)
        sink.take(sink.context, srun->first_node + node_index, snapshot);
}

static void read_stream(struct link *link, struct srun *srun, int index, struct link_sink sink)
{
    struct stream *stream = &srun->streams[index];
    char block[64 * 1024];
    ssize_t size = read(stream->fd, block, sizeof block);
    if (size == 0 || (size < 0 && errno != EINTR)) {
        close(stream->fd);
        stream->fd = -1;
    }
    for (ssize_t i = 0; i < size; i++) {
        if (block[i] == '\n') {
            take_line(link, srun, index, sink);
            g_string_truncate(stream->text, 0);
        } else if (stream->text->len < LINE_MOST_BYTES) {
            g_string_append_c(stream->text, block[i]);
        }
    }
}

static bool is_running(const struct srun *srun)
{
    return srun->streams[STREAM_OUTPUT].fd >= 0 || srun->streams[STREAM_ERRORS].fd >= 0;
}

static bool any_running(const struct link *link)
{
    for (size_t i = 0; i < link->count; i++)
        if (is_running(&link->sruns[i]))
            return true;
    return false;
}

bool link_wait(struct link *link, int wait_ms, int other_fd, struct link_sink sink)
{
    struct pollfd sources[STREAM_COUNT * JOB_MOST_COMPONENTS + 1] = {0};
    size_t count = STREAM_COUNT * link->count;
    for (size_t i = 0; i < count; i++)
        sources[i] =
            (struct pollfd){link->sruns[i / STREAM_COUNT].streams[i % STREAM_COUNT].fd, POLLIN, 0};
    sources[count] = (struct pollfd){other_fd, POLLIN, 0};
    if (any_running(link))
        poll(sources, count + 1, wait_ms);
    for (size_t i = 0; i < count; i++)
        if (sources[i].revents)
            read_stream(link, &link->sruns[i / STREAM_COUNT], (int)(i % STREAM_COUNT), sink);
    return any_running(link);
}

const char *link_complaint(const struct link *link)
{
    return link->complaint;
}

static void end_srun(struct srun *srun)
{
    if (is_running(srun))
        kill(srun->pid, SIGTERM);
    waitpid(srun->pid, NULL, is_running(srun) ? WNOHANG : 0);
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (srun->streams[i].fd >= 0)
            close(srun->streams[i].fd);
        g_string_free(srun->streams[i].text, true);
    }
    g_hash_table_unref(srun->drafts);
}

void link_stop(struct link *link)
{
    gint64 until_us = g_get_monotonic_time() + STOP_PATIENCE_MS * G_TIME_SPAN_MILLISECOND;
    for (size_t i = 0; i < link->count; i++)
        close(link->sruns[i].requests);
    while (g_get_monotonic_time() < until_us &&
           link_wait(link, STOP_POLL_MS, -1, (struct link_sink){0})) {
    }
    for (size_t i = 0; i < link->count; i++)
        end_srun(&link->sruns[i]);
    g_free(link->complaint);
    g_free(link);
}
