// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/read/caliper/cali.h"

#include "reporter/read/caliper/cali_tree.h"

enum { MOST_DEPTH = 1024, MOST_NAMES = 65536, MOST_EVENTS = 20 * 1000 * 1000 };

struct open_event {
    const char *stack;
    const char *name;
    guint index;
    bool in_world; // no message has said that its communicator is smaller
};

struct cali {
    struct traced_rank *rank;
    struct cali_tree *tree;
    struct cali_record record;
    GHashTable *name_numbers[EVENT_FENCE + 1]; // by kind, then by the text's address
    const char *mpi_stack;
    bool rank_known;
    bool ended; // the last record was the globals
    guint depth;
    struct open_event open[MOST_DEPTH];
};

struct cali *cali_new(void)
{
    struct cali *cali = g_new0(struct cali, 1);
    cali->rank = traced_rank_new();
    cali->tree = cali_tree_new(cali->rank->trace->strings);
    cali->mpi_stack = g_string_chunk_insert_const(cali->rank->trace->strings, "mpi.function");
    for (int kind = 0; kind <= EVENT_FENCE; kind++)
        cali->name_numbers[kind] = g_hash_table_new(NULL, NULL);
    return cali;
}

void cali_free(struct cali *cali)
{
    g_clear_pointer(&cali->rank, traced_rank_free);
    cali_tree_free(cali->tree);
    for (int kind = 0; kind <= EVENT_FENCE; kind++)
        g_hash_table_unref(cali->name_numbers[kind]);
    g_free(cali);
}

static bool begin_event(struct cali *cali, const struct cali_facts *facts, int64_t time_ns,
                        GError **error)
{
    struct trace *trace = cali->rank->trace;
    struct trace_name name = {facts->stack == cali->mpi_stack ? EVENT_MPI : facts->kind,
                              facts->name};
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(cali->name_numbers[name.kind], name.text));
    if (number == 0) {
        number = g_array_append_val(trace->names, name)->len;
        g_hash_table_insert(cali->name_numbers[name.kind], (char *)name.text,
                            GUINT_TO_POINTER(number));
    }
    if (cali->depth == MOST_DEPTH || number > MOST_NAMES || trace->events->len == MOST_EVENTS)
        return FAIL(error, "over a limit: %d events, %d names, or %d nested events", MOST_EVENTS,
                    MOST_NAMES, MOST_DEPTH);

    uint32_t depth =
        cali->depth ? trace_event_at(trace, cali->open[cali->depth - 1].index)->depth + 1 : 0;
    struct trace_event event = {time_ns, time_ns, number - 1, depth};
    cali->open[cali->depth++] =
        (struct open_event){facts->stack, name.text, trace->events->len, true};
    g_array_append_val(trace->events, event);
    return true;
}

static bool end_event(struct cali *cali, const struct cali_facts *facts, GError **error)
{
    // Caliper may start inside MPI_Init.
    if (cali->rank->trace->events->len == 0 && g_str_has_prefix(facts->name, "MPI_Init") &&
        !begin_event(cali, facts, 0, error))
        return false;
    guint above = cali->depth;
    while (above > 0 && cali->open[above - 1].stack != facts->stack)
        above--;
    if (above == 0)
        return FAIL(error, "'%.80s' ends, but has not begun", facts->name);
    struct open_event *open = &cali->open[above - 1];
    if (open->name != facts->name)
        return FAIL(error, "'%.80s' ends while '%.80s' is open", facts->name, open->name);

    trace_event_at(cali->rank->trace, open->index)->end_ns = facts->time_ns;
    if (open->stack == cali->mpi_stack && open->in_world)
        traced_rank_note_exit(cali->rank, open->name, facts->time_ns);
    memmove(open, open + 1, (cali->depth-- - above) * sizeof *open);
    return true;
}

static bool identify(struct cali *cali, const struct cali_facts *facts, GError **error)
{
    struct traced_rank *rank = cali->rank;
    if (facts->known & KNOWS_RANK) {
        if (cali->rank_known && facts->rank != rank->trace->rank)
            return FAIL(error, "rank %u follows rank %u; give one file for each rank", facts->rank,
                        rank->trace->rank);
        cali->rank_known = true;
        rank->trace->rank = facts->rank;
    }
    if (facts->known & KNOWS_WORLD)
        rank->world_size = facts->world_size;
    return rank->world_size == 0 || rank->trace->rank < rank->world_size ||
           FAIL(error, "rank %u is not in a world of %u", rank->trace->rank, rank->world_size);
}

static bool take_snapshot(struct cali *cali, const struct cali_facts *facts, GError **error)
{
    struct traced_rank *rank = cali->rank;
    rank->snapshots++;
    if (facts->known & KNOWS_TIME) {
        if (facts->time_ns < rank->ended_ns)
            return FAIL(error, "time runs backwards; traces of several threads cannot be read");
        rank->ended_ns = facts->time_ns;
    }
    if (facts->known & KNOWS_GROUP && cali->depth > 0 && facts->group_size < rank->world_size)
        cali->open[cali->depth - 1].in_world = false;
    if (!(facts->known & KNOWS_EVENT))
        return true;
    if (!(facts->known & KNOWS_TIME))
        return FAIL(error, "the event has no time.offset.ns; record with Caliper's timer service");
    return facts->begins ? begin_event(cali, facts, facts->time_ns, error)
                         : end_event(cali, facts, error);
}

bool cali_read_line(struct cali *cali, char *line, size_t length, GError **error)
{
    if (length == 0 || (g_ascii_isspace(line[0]) && strspn(line, " \t") == length))
        return true;
    struct cali_record *record = &cali->record;
    if (!cali_record_cut(record, line, length, error))
        return false;
    const char *type = record->items[CALI_REC][0];
    bool snapshot = strcmp(type, "ctx") == 0;
    cali->ended = !snapshot && strcmp(type, "globals") == 0;
    if (!snapshot && !cali->ended)
        return strcmp(type, "node") == 0 ? cali_tree_add_node(cali->tree, record, error)
                                         : FAIL(error, "unknown record '%.40s'", type);

    struct cali_facts facts;
    return cali_tree_expand(cali->tree, record, &facts, error) && identify(cali, &facts, error) &&
           (!snapshot || take_snapshot(cali, &facts, error));
}

struct traced_rank *cali_finish(struct cali *cali, GError **error)
{
    if (!cali->ended) {
        error_set(error, "the trace is cut short: it does not end with __rec=globals");
        return NULL;
    }
    if (cali->rank->trace->events->len == 0) {
        error_set(error, "no events: this may be a profile; record with CALI_CONFIG=event-trace");
        return NULL;
    }
    // Caliper writes its file in MPI_Finalize, while the regions around that are still open.
    for (guint i = 0; i < cali->depth; i++)
        trace_event_at(cali->rank->trace, cali->open[i].index)->end_ns = cali->rank->ended_ns;
    return g_steal_pointer(&cali->rank);
}
