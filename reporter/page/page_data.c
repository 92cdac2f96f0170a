// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/page/page_data.h"

#include <math.h>

#include "reporter/model/summary_json.h"
#include "reporter/render/job_text.h"
#include "reporter/render/readings_text.h"
#include "reporter/render/use_text.h"
#include "reporter/render/verdict.h"
#include "reporter/timeline/call_tree.h"
#include "schema/base/text.h"

enum {
    MOST_CALLS = 300,
    MOST_NAME_CHARACTERS = 300,
    ALL_TRACES_BYTES = 2200 * 1000,
    NOT_ALIVE = 255, // in the map, whose shares are of one less
};

void numbers_add(GString *numbers, int64_t value)
{
    char digits[24];
    char *at = digits + sizeof digits;
    for (uint64_t rest = (uint64_t)llabs(value); rest || at == digits + sizeof digits; rest /= 10)
        *--at = (char)('0' + rest % 10);
    if (value < 0)
        *--at = '-';
    *--at = numbers->len ? ',' : '[';
    g_string_append_len(numbers, at, digits + sizeof digits - at);
}

json_object *numbers_take(GString *numbers)
{
    json_object *list = json_object_new_array();
    char *text = g_string_free(g_string_append(numbers, numbers->len ? "]" : "[]"), false);
    json_object_set_serializer(list, json_object_userdata_to_json_string, text,
                               json_object_free_userdata);
    return list;
}

json_object *json_name(const char *text)
{
    g_autofree char *plain = text_plain(text ? text : "");
    if (g_utf8_strlen(plain, -1) > MOST_NAME_CHARACTERS + 4)
        memcpy(g_utf8_offset_to_pointer(plain, MOST_NAME_CHARACTERS), "…", sizeof "…");
    return json_object_new_string(plain);
}

static json_object *json_bytes(const uint8_t *bytes, size_t size)
{
    g_autofree char *text = g_base64_encode(bytes, size);
    return json_object_new_string(text);
}

// Durations within a bin are in these parts of its length.
#define BIN_PARTS 10000

static int64_t parts_of(const struct timeline *bins, size_t index, double seconds)
{
    return llround(seconds * 1e9 / (bins->edges_ns[index + 1] - bins->edges_ns[index]) * BIN_PARTS);
}

static json_object *write_classes(const struct timeline *bins)
{
    static const struct {
        const char *name;
        size_t offset;
    } classes[] = {
        {"productive", offsetof(struct slice, seconds[MOMENT_PRODUCTIVE])},
        {"lost", offsetof(struct slice, seconds[MOMENT_LOST])},
        {"communication", offsetof(struct slice, seconds[MOMENT_COMMUNICATION])},
        {"unresolved", offsetof(struct slice, seconds[MOMENT_UNRESOLVED])},
        {"paused", offsetof(struct slice, seconds[MOMENT_PAUSED])},
        {"startup", offsetof(struct slice, startup_seconds)},
    };
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        GString *numbers = g_string_new(NULL);
        for (size_t j = 0; j < bins->count; j++)
            numbers_add(
                numbers,
                parts_of(bins, j, G_STRUCT_MEMBER(double, &bins->slices[j], classes[i].offset)));
        json_put(object, classes[i].name, numbers_take(numbers));
    }
    return object;
}

// `names` gets a name for each key that is blamed.
static json_object *write_blame(const struct detail *detail, bool of_ranks)
{
    json_object *object = json_object_new_object();
    json_object *names = json_put(object, "names", json_object_new_object());
    GString *numbers = g_string_new(NULL);
    for (size_t i = 0; i < detail->bins.count; i++) {
        const struct blame_list *list = &(of_ranks ? detail->rank_blame : detail->place_blame)[i];
        for (int j = 0; j < DETAIL_MOST_BLAMED; j++) {
            int64_t parts = parts_of(&detail->bins, i, list->seconds[j]);
            if (parts == 0)
                continue;
            numbers_add(numbers, (int64_t)i);
            numbers_add(numbers, list->keys[j]);
            numbers_add(numbers, parts);
            char key[16];
            g_snprintf(key, sizeof key, "%u", list->keys[j]);
            if (!json_object_object_get(names, key))
                json_put(names, key,
                         json_name(of_ranks ? g_hash_table_lookup(detail->nodes,
                                                                  GUINT_TO_POINTER(list->keys[j]))
                                            : g_array_index(detail->places, struct blamed_place,
                                                            list->keys[j])
                                                  .name));
        }
    }
    json_put(object, "entries", numbers_take(numbers));
    return object;
}

static json_object *write_slicings(const GPtrArray *slicings)
{
    json_object *list = json_object_new_array();
    EACH_POINTER(const struct slicing, slicing, slicings) {
        json_object *object = json_append(list, json_object_new_object());
        json_put(object, "name", json_text(slicing->name));
        json_put(object, "note", json_name(slicing->note));
        json_object *slices = json_put(object, "slices", json_object_new_array());
        EACH(const struct named_slice, slice, slicing->slices) {
            json_object *item = json_append(slices, json_object_new_object());
            json_put(item, "label", json_name(slice->label));
            json_put(item, "end_ns", json_number(slice->end_ns));
        }
    }
    return list;
}

static void write_planes(const struct rank_map *map, json_object *object)
{
    size_t count = (size_t)map->row_count * map->column_count;
    uint8_t *working = g_malloc(2 * count);
    uint8_t *holding = working + count;
    for (size_t i = 0; i < count; i++) {
        const struct map_cell *cell = &map->cells[i];
        // A sampled holder stands for several, but held for no longer than was lost.
        double held =
            ldexp(MIN(cell->holding_ns, map->lost_ns[i % map->column_count]), -(int)map->level);
        working[i] =
            cell->alive_ns > 0
                ? (uint8_t)lround(MIN(cell->working_ns / cell->alive_ns, 1) * (NOT_ALIVE - 1.0))
                : NOT_ALIVE;
        holding[i] = (uint8_t)lround(MIN(held, 1) * (NOT_ALIVE - 1));
    }
    json_put(object, "working", json_bytes(working, count));
    json_put(object, "holding", json_bytes(holding, count));
    g_free(working);
}

static json_object *write_map(const struct rank_map *map, int64_t origin_ns)
{
    json_object *object = json_object_new_object();
    json_put(object, "ranks", json_number(map->rank_count));
    json_put(object, "ranks_per_row", json_number(map->ranks_per_row));
    json_put(object, "rows", json_number(map->row_count));
    json_put(object, "columns", json_number(map->column_count));
    json_put(object, "from_ns",
             json_number((double)((map->first_column << map->level) - origin_ns)));
    json_put(object, "column_ns", json_number(ldexp(1, (int)map->level)));
    json_put(object, "columns_per_window", json_number(map->columns_per_window));
    write_planes(map, object);

    json_object *nodes = json_put(object, "nodes", json_object_new_array());
    for (uint32_t i = 0; i < 2 * map->row_count; i++)
        json_append(nodes, json_name(map->nodes[i]));
    json_object *periods = json_put(object, "periods", json_object_new_array());
    for (uint32_t i = 0; i < map->period_count; i++) {
        const struct map_period *period = &map->periods[i];
        bool known = period->alive_ns > 0;
        json_object *item = json_append(periods, json_object_new_object());
        json_put(item, "end_ns", json_number((double)(period->end_ns - origin_ns)));
        json_put(item, "mean", json_number(known ? period->working_ns / period->alive_ns : NAN));
        json_put(item, "busiest", json_number(known ? period->busiest : NAN));
    }
    return object;
}

static json_object *write_groups(const GArray *groups)
{
    json_object *list = json_object_new_array();
    EACH(const struct rank_group, group, groups) {
        json_object *object = json_append(list, json_object_new_object());
        json_put(object, "size", json_number(group->size));
        json_put(object, "ranks", json_text(group->ranks));
        json_put(object, "working", json_number(group->working));
        json_put(object, "representative", json_number(group->representative.rank));
        json_put(object, "node", json_name(group->representative.node));
        json_put(object, "profile", json_bytes(group->representative.shares, MAP_WINDOWS));
    }
    return list;
}

static json_object *write_type_counts(const GArray *calls)
{
    double counts[TYPE_FENCE] = {0};
    EACH(const struct typed_call, call, calls)
        counts[event_type_of(&(struct trace_name){call->kind, call->total.name})] +=
            call->total.count;
    json_object *list = json_object_new_array();
    for (int type = 0; type < TYPE_FENCE; type++)
        json_append(list, json_number(counts[type]));
    return list;
}

static json_object *write_detail(const struct detail *detail)
{
    json_object *object = json_object_new_object();
    GString *edges = g_string_new(NULL);
    for (size_t i = 0; i <= detail->bins.count; i++)
        numbers_add(edges, (int64_t)detail->bins.edges_ns[i]);
    json_put(object, "edges_ns", numbers_take(edges));
    json_put(object, "type_counts", write_type_counts(detail->calls));
    json_put(object, "classes", detail->classified ? write_classes(&detail->bins) : NULL);
    json_put(object, "ranks", write_blame(detail, true));
    json_put(object, "places", write_blame(detail, false));
    json_put(object, "slicings", write_slicings(detail->slicings));
    json_put(object, "map",
             detail->map->filled ? write_map(detail->map, detail->span.from_ns) : NULL);
    json_put(object, "groups", write_groups(detail->groups));
    return object;
}

static void add_call(json_object *list, const struct call_total *call, uint32_t kind)
{
    json_object *object = json_append(list, json_object_new_object());
    json_put(object, "name", json_name(call->name));
    json_put(object, "type",
             json_number(event_type_of(&(struct trace_name){kind, call->name ? call->name : ""})));
    json_put(object, "count", json_number(call->count));
    json_put(object, "seconds", json_number(call->seconds));
}

static json_object *write_calls(const struct profile *profile)
{
    json_object *list = json_object_new_array();
    const struct summary *summary = profile->summary;
    const GArray *const brief[] = {[EVENT_MPI] = summary->calls,
                                   [EVENT_KERNEL] = summary->kernels,
                                   [EVENT_REGION] = summary->regions};
    for (uint32_t kind = 0; !profile->detail && kind < G_N_ELEMENTS(brief); kind++)
        for (guint i = 0; i < brief[kind]->len; i++)
            add_call(list, &g_array_index(brief[kind], struct call_total, i), kind);
    for (guint i = 0; profile->detail && i < MIN(profile->detail->calls->len, MOST_CALLS); i++) {
        const struct typed_call *call =
            &g_array_index(profile->detail->calls, struct typed_call, i);
        add_call(list, &call->total, call->kind);
    }
    return list;
}

static void add_lines(json_object *list, const char *text)
{
    g_autoptr(GString) unfolded = g_string_new(text);
    g_string_replace(unfolded, "\n    ", " ", 0);
    g_auto(GStrv) lines = g_strsplit(unfolded->str, "\n", -1);
    for (char **line = lines; *line; line++)
        if (*g_strstrip(*line))
            json_append(list, json_name(*line));
}

static json_object *write_verdict(const struct profile *profile)
{
    static const char *const grades[] = {"unknown", "good", "fair", "poor"};
    g_auto(Verdict) verdict = verdict_of(profile->summary);
    json_object *object = json_object_new_object();
    json_put(object, "grade", json_text(grades[verdict.grade]));
    json_put(object, "title", json_name(verdict.title));
    json_put(object, "headline", json_name(verdict.headline));
    json_object *lines = json_put(object, "lines", json_object_new_array());
    for (guint i = 0; i < verdict.lines->len; i++)
        json_append(lines, json_name(verdict.lines->pdata[i]));

    char *readings = NULL;
    FILE *memory = open_memstream(&readings, &(size_t){0});
    if (memory) {
        use_write_text(profile->summary, memory);
        readings_write_text(profile->summary, memory);
        fclose(memory);
    }
    add_lines(json_put(object, "readings", json_object_new_array()), readings ? readings : "");
    free(readings);
    g_autofree char *traces = verdict_traces(profile->traces);
    json_put(object, "traces", json_text(traces));
    return object;
}

static json_object *take_text(char *text)
{
    json_object *value = json_text(text);
    g_free(text);
    return value;
}

static json_object *write_job(const struct job_report *job)
{
    json_object *object = json_object_new_object();
    json_put(object, "title", take_text(job_text_title(job)));
    json_put(object, "verdict", take_text(job_text_verdict(job)));
    json_put(object, "resources", take_text(job_text_resources(job)));
    json_put(object, "report", job_report_to_json(job));
    json_object *advice = json_put(object, "advice", json_object_new_array());
    EACH(const struct finding, finding, job->findings)
        json_append(advice, take_text(job_text_finding(job, finding)));
    return object;
}

json_object *page_data(const struct job_report *job, const GPtrArray *profiles, GError **error)
{
    static const char *const sources[] = {"summary", "parts", "caliper"};
    size_t detailed = 0;
    for (guint i = 0; i < profiles->len; i++)
        detailed += profile_at(profiles, i)->detail != NULL;

    g_autoptr(json_object) data = json_object_new_object();
    json_object *steps = json_put(data, "steps", json_object_new_array());
    json_put(data, "job", job ? write_job(job) : NULL);
    json_put(data, "version", json_text(PACKAGE_VERSION));
    for (guint i = 0; i < profiles->len; i++) {
        const struct profile *profile = profiles->pdata[i];
        size_t bytes =
            profile->detail || profiles->len == 1 ? ALL_TRACES_BYTES / MAX(detailed, 1) : 0;
        json_object *traces = page_traces(profile, bytes, error);
        if (!traces)
            return NULL;
        json_object *step = json_append(steps, json_object_new_object());
        json_put(step, "source", json_text(sources[profile->source]));
        json_put(step, "verdict", write_verdict(profile));
        json_put(step, "summary", summary_to_json(profile->summary));
        json_put(step, "calls", write_calls(profile));
        json_put(step, "detail", profile->detail ? write_detail(profile->detail) : NULL);
        json_put(step, "traced_ranks", json_number(profile->traces->len));
        json_put(step, "traces", traces);
    }
    return g_steal_pointer(&data);
}
