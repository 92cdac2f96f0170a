// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "schema/abi/clock.h"
#include "schema/symbols/symbols.h"
#include "spank/node/user_process.h"

#define MOST_WAIT_NS (35 * NS_PER_SECOND)

enum { MOST_AT_ONCE = 32, MOST_ANSWER_BYTES = 4 * 1024 * 1024 };

static unsigned running;

void naming_start(struct naming_wait *wait, const struct ticket *ticket, const struct part *part)
{
    int ends[2];
    if (part->pieces->len == 0 || running == MOST_AT_ONCE || pipe2(ends, O_CLOEXEC) != 0)
        return;
    bool started = fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0 &&
                   user_process_start(NAMING_PROGRAM, ticket, part, ends[1], NULL);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return;
    }
    *wait = (struct naming_wait){ends[0], g_byte_array_new(), clock_ns(CLOCK_MONOTONIC)};
    running++;
}

void naming_give_up(struct naming_wait *wait)
{
    if (!wait->answer)
        return;
    close(wait->fd);
    g_clear_pointer(&wait->answer, g_byte_array_unref);
    running--;
}

bool naming_is_over(struct naming_wait *wait, struct part *part)
{
    if (!wait->answer)
        return true;
    uint8_t bytes[16 * 1024];
    ssize_t size = 0;
    while ((size = read(wait->fd, bytes, sizeof bytes)) > 0 &&
           wait->answer->len < MOST_ANSWER_BYTES)
        g_byte_array_append(wait->answer, bytes, (guint)size);
    if (size < 0 && errno == EAGAIN && clock_ns(CLOCK_MONOTONIC) - wait->begun_ns < MOST_WAIT_NS)
        return false;
    struct codec reader = codec_reader(wait->answer->data, wait->answer->len);
    reader.strings = part->strings;
    if (size == 0)
        part_code_names(&reader, part);
    naming_give_up(wait);
    return true;
}

int naming_main(void)
{
    struct ticket ticket = {0};
    g_autoptr(Part) part = user_process_begin(&ticket, NULL);
    if (!part)
        return EXIT_FAILURE;
    symbols_name_part(part);
    g_autoptr(GByteArray) answer = g_byte_array_new();
    part_code_names(&(struct codec){.output = answer}, part);
    return write(USER_PROCESS_FD, answer->data, answer->len) == answer->len ? EXIT_SUCCESS
                                                                            : EXIT_FAILURE;
}
