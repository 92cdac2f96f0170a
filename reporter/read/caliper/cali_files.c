// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/caliper/cali_files.h"

#include "reporter/read/caliper/cali.h"
#include "reporter/read/text/lines.h"
#include "schema/base/order.h"

// All are held in memory, at about 80 bytes each.
enum { MOST_EVENTS = 100 * 1000 * 1000 };

static struct traced_rank *read_file(const char *path, GError **error)
{
    g_autoptr(Lines) lines = lines_open(path, error);
    if (!lines)
        return NULL;
    g_autoptr(Cali) cali = cali_new();
    g_autoptr(GError) fault = NULL;
    size_t length = 0;
    char *line = NULL;
    while ((line = lines_next(lines, &length, &fault)) &&
           cali_read_line(cali, line, length, &fault))
        continue;
    if (fault && !line) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }

    size_t number = MAX(lines_number(lines), 1);
    // A sound trace ends with its globals, so one whose last line is at fault was cut there.
    bool cut = fault && number > 1 && !lines_next(lines, &length, NULL);
    struct traced_rank *rank = fault ? NULL : cali_finish(cali, &fault);
    if (!rank)
        error_set_as(error, ERROR_BAD_INPUT, "%s:%zu: %s%s", path, number,
                     cut ? "the trace is cut short: " : "", fault->message);
    return rank;
}

static int by_rank(const void *left, const void *right)
{
    uint32_t a = (*(struct traced_rank *const *)left)->trace->rank;
    uint32_t b = (*(struct traced_rank *const *)right)->trace->rank;
    return ORDER(a, b);
}

static bool read_files(const GPtrArray *paths, GPtrArray *ranks, GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL); // by rank
    uint64_t events = 0;
    for (guint i = 0; i < paths->len; i++) {
        char *path = paths->pdata[i];
        struct traced_rank *rank = read_file(path, error);
        if (!rank)
            return false;
        g_ptr_array_add(ranks, rank);
        uint32_t world_size = ((const struct traced_rank *)ranks->pdata[0])->world_size;
        const char *other_path = g_hash_table_lookup(files, GUINT_TO_POINTER(rank->trace->rank));
        if (rank->world_size != world_size)
            return FAIL(error, "%s is of a run of %u ranks, and %s of %u; give one run's traces",
                        (const char *)paths->pdata[0], world_size, path, rank->world_size);
        if (other_path)
            return FAIL(error, "%s and %s are both of rank %u; give one run's traces", other_path,
                        path, rank->trace->rank);
        if ((events += rank->trace->events->len) > MOST_EVENTS)
            return FAIL(error, "%s: over the limit of %d events in all", path, MOST_EVENTS);
        g_hash_table_insert(files, GUINT_TO_POINTER(rank->trace->rank), path);
    }
    g_ptr_array_sort(ranks, by_rank);
    return true;
}

GPtrArray *cali_files_read(const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) ranks = g_ptr_array_new_with_free_func(traced_rank_free);
    return read_files(paths, ranks, error) ? g_steal_pointer(&ranks) : NULL;
}
