// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/own_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

#include "schema/abi/copy_order.h"
#include "schema/base/file.h"
#include "schema/record/rank.h"
#include "schema/record/trace.h"

#define LEAST_WORTHWHILE_NS NS_PER_SECOND

static bool write_trace(const char *path, const struct trace *trace, GError **error)
{
    g_autoptr(GBytes) bytes = trace_encode(trace, error);
    return bytes && file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

static struct trace_name name_of(const struct slot *slot, uint32_t name, GStringChunk *strings)
{
    if (name < CALL_COUNT)
        return (struct trace_name){EVENT_MPI, call_name(name)};
    const struct slot_region *region = &slot->regions[name - CALL_COUNT];
    size_t size = 0;
    const char *text = rank_text(slot, region->text, &size);
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)size);
    return (struct trace_name){region->kernel ? EVENT_KERNEL : EVENT_REGION,
                               g_string_chunk_insert(strings, valid)};
}

static void add_events(struct trace *trace, const struct slot *slot, const struct part_rank *rank,
                       const struct slot_event *events, size_t count)
{
    uint32_t numbers[CALL_COUNT + SLOT_REGIONS] = {0}; // 1 + each name's index in the trace
    int64_t begin_ns = rank->begun_ns;
    for (const struct slot_event *event = events; event < events + count; event++) {
        if (event->name >= CALL_COUNT + slot->region_count)
            continue;
        if (!numbers[event->name]) {
            struct trace_name name = name_of(slot, event->name, trace->strings);
            numbers[event->name] = g_array_append_val(trace->names, name)->len;
        }
        begin_ns = CLAMP(event->begin_ns, begin_ns, rank->ended_ns);
        struct trace_event kept = {
            .begin_ns = begin_ns,
            .end_ns =
                event->end_ns ? CLAMP(event->end_ns, begin_ns, rank->ended_ns) : rank->ended_ns,
            .name = numbers[event->name] - 1,
            .depth = MIN(event->depth, TRACE_MOST_DEPTH),
        };
        g_array_append_val(trace->events, kept);
    }
}

static struct trace *read_trace(int board, const struct board_header *header,
                                const struct part_rank *rank)
{
    struct trace *trace = trace_new();
    struct slot *slot = g_new(struct slot, 1);
    if (pread(board, slot, sizeof *slot, slot_offset(rank->slot)) == sizeof *slot &&
        rank_is_sound(slot)) {
        size_t count = MIN(slot->events_seen, header->event_cap);
        struct slot_event *events = g_new(struct slot_event, count);
        ssize_t size = pread(board, events, count * sizeof *events,
                             slot_events_offset(header->slot_count, header->event_cap, rank->slot));
        // A rank that found no room for its events has left zeros.
        if (size > 0 && events[0].begin_ns != 0)
            add_events(trace, slot, rank, events, (size_t)size / sizeof *events);
        trace->dropped = slot->events_seen - trace->events->len;
        g_free(events);
    }
    g_free(slot);
    return trace;
}

static bool write_traces(const char *folder, const char *name, const struct part *part, int board,
                         GError **error)
{
    struct board_header header;
    if (pread(board, &header, sizeof header, 0) != sizeof header || header.event_cap == 0 ||
        header.event_cap > SLOT_MOST_EVENTS || header.slot_count > BOARD_MOST_SLOTS)
        return true;

    EACH(const struct piece, piece, part->pieces) {
        EACH(const struct part_rank, rank, piece->ranks) {
            g_autoptr(Trace) trace = read_trace(board, &header, rank);
            g_autofree char *path =
                g_strdup_printf("%s/%s.%u" TRACE_SUFFIX, folder, name, rank->slot);
            trace->run = piece->run;
            trace->rank = rank->rank;
            if (!write_trace(path, trace, error))
                return false;
        }
    }
    return true;
}

void own_copy_note(const char *folder, const char *name, int cause, const char *suffix)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%d%s", folder, name, cause, suffix);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
}

bool own_copy_write(const char *folder, const char *name, const struct part *part, int board,
                    GError **error)
{
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return file_fail(error, folder, errno);
    g_autofree char *path = g_strconcat(folder, "/", name, PART_SUFFIX, NULL);
    g_autoptr(GBytes) bytes = part_encode(part, error);
    if (!bytes ||
        !file_draft(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), false, error))
        return false;
    g_autoptr(GError) fault = NULL;
    if (!write_traces(folder, name, part, board, &fault))
        own_copy_note(folder, name, file_errno(fault) ? file_errno(fault) : EFBIG,
                      NO_TRACES_SUFFIX);
    return file_publish(path, error);
}

bool own_copy_is_worthwhile(const struct part *part)
{
    return part->pieces->len > 0 || part->unrecorded_ranks > 0 ||
           obstacles_foremost(&part->obstacles) != OBSTACLE_NONE ||
           (part->step_id >= 0 && part->closed_ns - part->opened_ns >= LEAST_WORTHWHILE_NS);
}

char *own_copies_folder(const char *named, GError **error)
{
    if (named && named[0] == '/' && strlen(named) < COPIES_PATH_BYTES)
        return g_strdup(named);
    char texts[16 * 1024];
    struct passwd *account = NULL;
    struct passwd entry;
    getpwuid_r(geteuid(), &entry, texts, sizeof texts, &account);
    if (!account || account->pw_dir[0] != '/')
        error_set(error, "user %u has no home folder", geteuid());
    else if (access(account->pw_dir, X_OK) != 0)
        file_fail(error, account->pw_dir, errno);
    else
        return g_build_filename(account->pw_dir, COPIES_IN_HOME, NULL);
    return NULL;
}
