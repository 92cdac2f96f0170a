// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/symbols/symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reporter/model/finding.h"
#include "reporter/model/place.h"
#include "reporter/read/symbols/debug_info.h"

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

static bool ask(struct symbols *symbols, const struct summary *summary, const struct site *site,
                struct debug_answer *answer)
{
    if (!site->object || !(site->offset >= 1 && site->offset < 0x1p63) ||
        symbols->waited_ms >= MOST_WAIT_IN_ALL_MS ||
        g_hash_table_contains(symbols->given_up, site->object) ||
        (!symbols->reader && !start_reader(symbols)))
        return false;
    struct debug_question question = {.start_time = summary->start_time,
                                      .address = (guint64)site->offset - 1};
    g_strlcpy(question.path, site->object, sizeof question.path);
    g_strlcpy(question.build_id, site->build_id ? site->build_id : "", sizeof question.build_id);
    if (send(symbols->socket, &question, sizeof question, MSG_NOSIGNAL) > 0 &&
        await_answer(symbols, answer))
        return answer->function[0];
    stop_reader(symbols);
    g_hash_table_add(symbols->given_up, g_strdup(site->object));
    return false;
}

static bool name_site(struct symbols *symbols, struct summary *summary, struct site *site)
{
    struct debug_answer answer;
    if (!ask(symbols, summary, site, &answer))
        return false;
    site->function = summary_text(summary, answer.function);
    site->file = summary_text(summary, answer.file[0] ? answer.file : NULL);
    site->line = site->file ? (double)answer.line : NAN;
    return true;
}

void symbols_name_place(struct symbols *symbols, struct summary *summary,
                        struct blamed_place *place)
{
    if (name_site(symbols, summary, &place->site))
        place_set_name(summary, place);
}

void symbols_name_summary(struct symbols *symbols, struct summary *summary)
{
    for (guint i = 0; i < summary->places->len; i++)
        symbols_name_place(symbols, summary,
                           &g_array_index(summary->places, struct blamed_place, i));
    for (guint i = 0; i < summary->findings->len; i++)
        name_site(symbols, summary, &g_array_index(summary->findings, struct finding, i).site);
}
