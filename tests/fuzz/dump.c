// SPDX-License-Identifier: GPL-2.0-or-later
// Any bytes as a dump of SCUA's, sacct's or workviz's.
#include <sys/mman.h>
#include <unistd.h>

#include "reporter/read/dump/dump_file.h"
#include "reporter/usage/apportion.h"
#include "tests/fuzz/fuzz.h"

static void take_usage(void *context, struct usage *usage)
{
    (void)context;
    (void)usage;
}

static bool take_jobs(void *context, struct job *jobs, size_t count, GError **error)
{
    (void)error;
    const struct apportion_rules rules = {PERIOD_ALL, .now = 1800000000};
    for (size_t i = 0; i < count; i++)
        apportion(&jobs[i], &rules, (struct usage_sink){take_usage, context});
    return true;
}

static void take_row(void *context, struct scua_row *row)
{
    (void)context;
    scua_row_work_out(row, &(struct node_shape){128, 4, 850, NAN}, UNIT_NODE, false);
}

static void complain(void *context, const char *message)
{
    (void)context;
    g_assert(message[0]);
}

static const char *lacks_nothing(void *context, const struct dump_file *dump)
{
    (void)context;
    (void)dump;
    return NULL;
}

static void show_progress(void *context, double done)
{
    (void)context;
    (void)done;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("dump", 0);
    g_assert(write(fd, data, size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(GError) error = NULL;
    g_autoptr(DumpFile) dump = dump_file_open(path, NULL, NULL, &error);
    struct dump_handlers handlers = {{take_jobs, NULL},
                                     take_row,
                                     complain,
                                     lacks_nothing,
                                     NULL,
                                     {complain, show_progress, NULL},
                                     true};
    bool read = dump && dump_file_read(dump, handlers, &error);
    g_assert(read == !error);
    close(fd);
    return 0;
}
