// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/symbols/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Were all nodes of a large step to read its debug information, they would crowd the file system.
enum { NODES_WITH_LINES = 4 };

enum { MOST_WAIT_MS = 10 * 1000, MOST_WAIT_IN_ALL_MS = 20 * 1000 };

struct symbols {
    pid_t reader; // the process that reads the files; 0 if there is none
    int socket;
    int64_t waited_ms;
    GHashTable *given_up; // the binaries over which a reader died, or took too long
};

struct symbols *symbols_new(void)
{
    struct symbols *symbols = g_new0(struct symbols, 1);
    symbols->given_up = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return symbols;
}

static bool start_reader(struct symbols *symbols)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    fflush(NULL); // libdw exits when it has no memory, which would write the buffers again
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            dup2(nowhere, fd);
        debug_info_serve(ends[1]);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    symbols->reader = pid;
    symbols->socket = ends[0];
    return true;
}

static void stop_reader(struct symbols *symbols)
{
    if (!symbols->reader)
        return;
    close(symbols->socket);
    kill(symbols->reader, SIGKILL);
    waitpid(symbols->reader, NULL, 0);
    symbols->reader = 0;
}

void symbols_free(struct symbols *symbols)
{
    stop_reader(symbols);
    g_hash_table_unref(symbols->given_up);
    g_free(symbols);
}

static bool await_answer(struct symbols *symbols, struct debug_answer *answer)
{
    int64_t start_ms = g_get_monotonic_time() / 1000;
    int64_t waited_ms = 0;
    int ready = 0;
    do {
        ready =
            poll(&(struct pollfd){symbols->socket, POLLIN, 0}, 1, (int)(MOST_WAIT_MS - waited_ms));
        waited_ms = g_get_monotonic_time() / 1000 - start_ms;
    } while (ready < 0 && errno == EINTR && waited_ms < MOST_WAIT_MS);
    // `top` asks again for as long as it runs, and those answers come at once.
    symbols->waited_ms += waited_ms > 100 ? waited_ms : 0;
    return ready > 0 && recv(symbols->socket, answer, sizeof *answer, 0) == sizeof *answer;
}

bool symbols_ask(struct symbols *symbols, const struct part_place *place, double start_time,
                 enum naming naming, struct debug_answer *answer)
{
    if (!place->object[0] || place->offset < 1 || symbols->waited_ms >= MOST_WAIT_IN_ALL_MS ||
        g_hash_table_contains(symbols->given_up, place->object) ||
        (!symbols->reader && !start_reader(symbols)))
        return false;
    struct debug_question question = {naming, .start_time = start_time,
                                      .address = place->offset - 1};
    g_strlcpy(question.path, place->object, sizeof question.path);
    g_strlcpy(question.build_id, place->build_id, sizeof question.build_id);
    if (send(symbols->socket, &question, sizeof question, MSG_NOSIGNAL) > 0 &&
        await_answer(symbols, answer))
        return answer->function[0];
    stop_reader(symbols);
    g_hash_table_add(symbols->given_up, g_strdup(place->object));
    return false;
}

struct part_naming {
    struct symbols *symbols;
    struct part *part;
    gint64 deadline_us;
};

static void name_place(void *context, struct part_place *place, bool is_spot)
{
    enum { MOST_NAME_BYTES = 512 };
    const struct part_naming *naming = context;
    struct part *part = naming->part;
    enum naming kind = part->node_index >= NODES_WITH_LINES ? NAMING_SYMBOL
                       : is_spot                            ? NAMING_OUTERMOST
                                                            : NAMING_INNERMOST;
    struct debug_answer answer;
    if (place_has_function(place) || g_get_monotonic_time() > naming->deadline_us ||
        !symbols_ask(naming->symbols, place, floor((double)part->opened_ns / 1e9), kind, &answer))
        return;
    place->function = part_string(part, answer.function, MOST_NAME_BYTES);
    place->file = part_string(part, answer.file, sizeof answer.file);
    place->line = answer.file[0] ? (uint32_t)MAX(answer.line, 0) : 0;
}

void symbols_name_part(struct part *part)
{
    g_autoptr(Symbols) symbols = symbols_new();
    gint64 deadline_us = g_get_monotonic_time() + MOST_WAIT_IN_ALL_MS * G_TIME_SPAN_MILLISECOND;
    part_visit_places(part, name_place, &(struct part_naming){symbols, part, deadline_us});
    part->named = true;
}
