// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/render/perfetto.h"

#include <inttypes.h>

#include "reporter/model/json.h"
#include "reporter/timeline/call_tree.h"

struct writer {
    FILE *out;
    int64_t origin_ns;
    json_object *ranks; // what is known of each, for the end
};

static char *quoted(const char *text)
{
    g_autoptr(json_object) value = json_text(text);
    return g_strdup(json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE));
}

static void write_events(const struct writer *writer, const struct trace *trace, uint64_t process)
{
    g_autoptr(GPtrArray) starts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < trace->names->len; i++) {
        const struct trace_name *name = trace_name_at(trace, i);
        g_autofree char *text = quoted(name->text);
        g_ptr_array_add(starts, g_strdup_printf(",\n{\"ph\":\"X\",\"pid\":%" PRIu64
                                                ",\"tid\":%" PRIu64 ",\"name\":%s,\"cat\":\"%s\"",
                                                process, process, text,
                                                event_type_name(event_type_of(name))));
    }
    for (guint i = 0; i < trace->events->len; i++) {
        const struct trace_event *event = trace_event_at(trace, i);
        int64_t begin_ns = MAX(event->begin_ns - writer->origin_ns, 0);
        int64_t length_ns = event->end_ns - event->begin_ns;
        fprintf(writer->out, "%s,\"ts\":%" PRId64 ".%03d,\"dur\":%" PRId64 ".%03d}",
                (const char *)starts->pdata[event->name], begin_ns / 1000, (int)(begin_ns % 1000),
                length_ns / 1000, (int)(length_ns % 1000));
    }
}

static void write_process(const struct writer *writer, const struct profile *profile,
                          const struct rank_trace *trace, uint64_t process)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "rank %u%s%s", trace->rank, trace->node[0] ? " on " : "", trace->node);
    g_autofree char *step = summary_label(profile->summary);
    if (step)
        g_string_append_printf(name, ", step %s", step);
    if (trace->dropped > 0)
        g_string_append_printf(name, " (%" PRIu64 " later events dropped)", trace->dropped);
    g_autofree char *text = quoted(name->str);
    fprintf(writer->out,
            "%s\n{\"ph\":\"M\",\"pid\":%" PRIu64
            ",\"name\":\"process_name\",\"args\":{\"name\":%s}}",
            json_object_array_length(writer->ranks) ? "," : "", process, text);

    json_object *facts = json_append(writer->ranks, json_object_new_object());
    json_put(facts, "pid", json_object_new_uint64(process));
    json_put(facts, "rank", json_object_new_uint64(trace->rank));
    json_put(facts, "events", json_object_new_uint64(trace->event_count));
    json_put(facts, "dropped", json_object_new_uint64(trace->dropped));
    if (profile->source == FROM_CALIPER) {
        json_put(facts, "snapshots", json_object_new_uint64(trace->snapshots));
        json_put(facts, "clock_shift_ns", json_object_new_int64(trace->shift_ns));
    }
}

bool perfetto_write(const GPtrArray *profiles, FILE *out, GError **error)
{
    g_autoptr(json_object) ranks = json_object_new_array();
    struct writer writer = {out, INT64_MAX, ranks};
    EACH_POINTER(const struct profile, profile, profiles)
        if (profile->traces->len > 0)
            writer.origin_ns = MIN(writer.origin_ns, profile->from_ns);
    if (writer.origin_ns == INT64_MAX)
        return FAIL(error, "there are no events to write; run with --workviz=trace, and give "
                           "workviz show the folder that it writes");

    // A process is numbered by its rank, and a later run's follow on.
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", out);
    uint64_t first = 0;
    uint64_t next = 0;
    EACH_POINTER(const struct profile, profile, profiles) {
        for (guint j = 0; j < profile->traces->len && !ferror(out); j++) {
            const struct rank_trace *known = &g_array_index(profile->traces, struct rank_trace, j);
            g_autoptr(Trace) loaded = NULL;
            const struct trace *trace = rank_trace_open(known, &loaded, error);
            if (!trace)
                return false;
            first = j == 0 || known[-1].run != known->run ? next : first;
            next = first + known->rank + 1;
            write_process(&writer, profile, known, next - 1);
            write_events(&writer, trace, next - 1);
        }
    }
    fprintf(out, "\n],\"otherData\":{\"ranks\":%s}}\n",
            json_object_to_json_string_ext(ranks, JSON_C_TO_STRING_PLAIN));
    return true;
}
