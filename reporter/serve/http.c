// SPDX-License-Identifier: GPL-2.0-or-later
// Takes requests and sends answers, one on each connection.
#include <glib-unix.h>
#include <poll.h>
#include <sys/resource.h>

#include "reporter/command/command.h"
#include "reporter/command/served.h"
#include "reporter/serve/listeners.h"
#include "reporter/serve/workers.h"
#include "schema/base/file.h"
#include "schema/base/text.h"

// doc/serve.md states these.
enum {
    MOST_ADDRESS_BYTES = 4096,
    MOST_HEAD_BYTES = 32 * 1024,
    ASKING_SECONDS = 10,
    READING_SECONDS = 120,
    MOST_CONNECTIONS = 2000,
    MOST_PEM_BYTES = 1024 * 1024,
};

struct server {
    const struct config *config;
    struct workers *workers;
    GPtrArray *daemons;
    GQueue clients; // oldest first
    guint crowd;    // from this many on, a new one ends the oldest that has yet to ask
    guint timer;
};

struct client {
    struct server *server;
    struct MHD_Connection *connection;
    GList link;
    enum { ASKING, WAITING, ANSWERED, READING, DROPPED } state;
    gint64 since_us;
    char *address; // the last part of its path, whatever a proxy puts before it, and its query
    struct task task;
};

static gboolean run(void *context)
{
    struct server *server = context;
    MHD_UNSIGNED_LONG_LONG soonest_ms = 1000;
    g_clear_handle_id(&server->timer, g_source_remove);
    for (guint i = 0; i < server->daemons->len; i++) {
        MHD_UNSIGNED_LONG_LONG wait_ms = 0;
        MHD_run(server->daemons->pdata[i]);
        if (MHD_get_timeout(server->daemons->pdata[i], &wait_ms) == MHD_YES)
            soonest_ms = MIN(soonest_ms, wait_ms);
    }
    server->timer = g_timeout_add((guint)soonest_ms, run, server);
    return G_SOURCE_CONTINUE;
}

static gboolean take_event(int fd, GIOCondition condition, void *server)
{
    (void)fd, (void)condition;
    return run(server);
}

static void enter(struct client *client, unsigned state)
{
    client->state = state;
    client->since_us = g_get_monotonic_time();
}

static int socket_of(const struct client *client)
{
    return MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

static void drop(struct client *client)
{
    shutdown(socket_of(client), SHUT_RDWR);
    enter(client, DROPPED);
}

// libmicrohttpd's own time limit starts again with each byte.
static gboolean tick(void *context)
{
    struct server *server = context;
    for (const GList *item = server->clients.head; item; item = item->next) {
        struct client *client = item->data;
        gint64 seconds = (g_get_monotonic_time() - client->since_us) / G_USEC_PER_SEC;
        if ((client->state == ASKING && seconds >= ASKING_SECONDS) ||
            (client->state == READING && seconds >= READING_SECONDS))
            drop(client);
        else if (client->state == WAITING && seconds > 0 &&
                 poll(&(struct pollfd){socket_of(client), POLLRDHUP, 0}, 1, 0) > 0)
            workers_cancel(server->workers, &client->task);
    }
    workers_tick(server->workers);
    return G_SOURCE_CONTINUE;
}

static void make_room(struct server *server)
{
    for (const GList *item = server->clients.head; item && server->clients.length >= server->crowd;
         item = item->next) {
        if (((struct client *)item->data)->state == ASKING) {
            drop(item->data);
            return;
        }
    }
}

static void take_connection(void *context, struct MHD_Connection *connection, void **own,
                            enum MHD_ConnectionNotificationCode code)
{
    struct server *server = context;
    struct client *client = *own;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        make_room(server);
        *own = client = g_new(struct client, 1);
        *client = (struct client){server, connection, .link.data = client};
        enter(client, ASKING);
        g_queue_push_tail_link(&server->clients, &client->link);
    } else {
        g_queue_unlink(&server->clients, &client->link);
        workers_release(server->workers, &client->task);
        g_free(client->address);
        g_free(client);
    }
}

static void *take_address(void *context, const char *uri, struct MHD_Connection *connection)
{
    (void)context;
    struct client *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    const char *slash = uri ? memrchr(uri, '/', strcspn(uri, "?")) : NULL;
    g_free(client->address);
    client->address = g_strdup(slash ? slash + 1 : "");
    return client;
}

static enum MHD_Result send_response(struct client *client, unsigned status, const char *type,
                                     struct MHD_Response *response, const char *messages)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)messages, strlen(messages) + 1);
    MHD_add_response_header(response, MESSAGES_HEADER, encoded);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    enter(client, READING);
    enum MHD_Result result = MHD_queue_response(client->connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_failure(struct client *client, unsigned status, const char *messages)
{
    bool is_page = client->task.route.is_page;
    char *body = is_page ? page_of_failure(status, messages) : g_strdup(messages);
    if (status >= MHD_HTTP_INTERNAL_SERVER_ERROR)
        command_say("status %u: %.*s", status, (int)strcspn(messages, "\n"), messages);
    return send_response(
        client, status, is_page ? "text/html; charset=utf-8" : "text/plain; charset=utf-8",
        MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_FREE), messages);
}

static enum MHD_Result refuse(struct client *client, unsigned status, const char *cause)
{
    g_autofree char *plain = text_plain(cause);
    g_autofree char *line = g_strdup_printf("workviz: %.500s\n", plain);
    return send_failure(client, status, line);
}

static unsigned status_of(enum error_code code)
{
    switch (code) {
    case ERROR_BAD_INPUT:
        return MHD_HTTP_BAD_REQUEST;
    case ERROR_DENIED:
        return MHD_HTTP_FORBIDDEN;
    case ERROR_NOT_FOUND:
        return MHD_HTTP_NOT_FOUND;
    case ERROR_TOO_LARGE:
        return 422;
    default:
        return code >= ERROR_PASSING ? MHD_HTTP_SERVICE_UNAVAILABLE
                                     : MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
}

static enum MHD_Result send_answer(struct client *client)
{
    struct task *task = &client->task;
    if (task->failure)
        return send_failure(client, status_of(task->failure), task->messages);
    struct MHD_Response *response =
        MHD_create_response_from_fd64((uint64_t)lseek(task->output, 0, SEEK_END), task->output);
    task->output = -1;
    if (task->route.ending) {
        g_autofree char *file = g_strdup_printf("attachment; filename=workviz-%s.%s",
                                                task->route.name, task->route.ending);
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, file);
    }
    return send_response(client, MHD_HTTP_OK, task->route.type, response, task->messages);
}

static void finish(void *context)
{
    struct client *client = context;
    struct server *server = client->server;
    enter(client, ANSWERED);
    MHD_resume_connection(client->connection);
    run(server);
}

// Nothing is said of an address to someone who is not known.
static enum MHD_Result take_question(struct client *client)
{
    struct task *task = &client->task;
    g_autoptr(GError) error = NULL;
    *task = (struct task){.finish = finish, .context = client};
    if (route_is_open(client->address))
        task->viewer = g_strdup("");
    else if (!(task->viewer = identity_of(client->server->config, client->connection,
                                          client->address, &error)))
        return refuse(
            client, error_is_passing(error) ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_UNAUTHORIZED,
            error->message);
    if (!route_find(&task->route, client->address, &error))
        return refuse(client, status_of(error_code(error)), error->message);
    if (!workers_admit(client->server->workers, task, &error))
        return refuse(client, MHD_HTTP_TOO_MANY_REQUESTS, error->message);
    enter(client, WAITING);
    MHD_suspend_connection(client->connection);
    return MHD_YES;
}

static enum MHD_Result take_request(void *context, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *upload, size_t *upload_size, void **own)
{
    (void)context, (void)path, (void)version, (void)upload, (void)upload_size;
    struct client *client = *own;
    const char *length =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (client->state != ASKING)
        return client->state == ANSWERED ? send_answer(client) : MHD_NO;
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return refuse(client, MHD_HTTP_METHOD_NOT_ALLOWED, "the server takes only GET and HEAD");
    if ((length && strcmp(length, "0") != 0) ||
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return refuse(client, 413, "a request has no body");
    if (strlen(client->address) > MOST_ADDRESS_BYTES)
        return refuse(client, MHD_HTTP_URI_TOO_LONG, "the address is over the limit of 4096 bytes");
    return take_question(client);
}

// The texts must last as long as the server.
static bool add_daemon(struct server *server, int fd, char *certificate, char *key, GError **error)
{
    if (fd < 0)
        return false;
    struct MHD_OptionItem tls[] = {
        {certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (certificate ? MHD_USE_TLS : 0), 0, NULL, NULL,
        take_request, server, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_ARRAY, tls,
        MHD_OPTION_NOTIFY_CONNECTION, take_connection, server, MHD_OPTION_URI_LOG_CALLBACK,
        take_address, server, MHD_OPTION_CONNECTION_LIMIT, server->crowd + server->crowd / 4,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MOST_HEAD_BYTES, MHD_OPTION_END);
    if (!daemon)
        return FAIL(error, "libmicrohttpd did not start%s",
                    certificate ? "; the certificate and its key must be a pair, in PEM" : "");
    g_ptr_array_add(server->daemons, daemon);
    g_unix_fd_add(MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, G_IO_IN,
                  take_event, server);
    return true;
}

// A connection takes up to three descriptors.
static guint find_crowd(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MIN(files.rlim_max, 4 * (rlim_t)MOST_CONNECTIONS);
    setrlimit(RLIMIT_NOFILE, &files);
    return (guint)(files.rlim_cur / 4);
}

bool http_serve(const struct config *config, GError **error)
{
    const char *pem = config->serve.tls_certificate;
    if (!pem != !config->serve.tls_key)
        return FAIL(error, "give both serve.tls_certificate and serve.tls_key, or neither");
    g_autofree char *certificate = pem ? file_read(pem, MOST_PEM_BYTES, NULL, error) : NULL;
    g_autofree char *key =
        certificate ? file_read(config->serve.tls_key, MOST_PEM_BYTES, NULL, error) : NULL;
    g_autoptr(GPtrArray) daemons = g_ptr_array_new();
    struct server server = {config, NULL, daemons, G_QUEUE_INIT, find_crowd(), 0};
    const char *path = config->serve.proxy_socket;
    if ((pem && !key) ||
        !add_daemon(&server, listener_on_port(config, error), certificate, key, error) ||
        (path && !add_daemon(&server, listener_on_path(path, error), NULL, NULL, error)))
        return false;
    server.workers = workers_new(config);
    (void)signal(SIGPIPE, SIG_IGN);
    command_say("serving cluster %s on %s port %u%s", config->cluster, config->serve.listen,
                config->serve.port, pem ? ", with TLS" : "");
    g_timeout_add(1000, tick, &server);
    for (;;)
        g_main_context_iteration(NULL, true);
}
