// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/readings.h"

#include "schema/record/part.h"

void readings_init(struct readings *readings)
{
    *readings = (struct readings){
        .energy.source = "",
        .ports = g_array_new(false, true, sizeof(struct part_port)),
        .lulls = g_array_new(false, true, sizeof(struct lull)),
    };
}

void readings_clear(struct readings *readings)
{
    g_clear_pointer(&readings->ports, g_array_unref);
    g_clear_pointer(&readings->lulls, g_array_unref);
}

static void code_energy(struct codec *codec, struct part_energy *energy)
{
    codec_string(codec, &energy->source);
    codec_bool(codec, &energy->simulated);
    codec_bool(codec, &energy->shared);
    codec_u64(codec, &energy->node_microjoules);
    codec_u64(codec, &energy->step_microjoules);
    if (codec->version < 2)
        return;
    codec_u32(codec, &energy->covers, COVERS_NODE);
    codec_ns(codec, &energy->covered_ns);
    codec_u64(codec, &energy->gpu_microjoules);
    codec_u32(codec, &energy->peak_deciwatts, UINT32_MAX);
    codec_ns(codec, &energy->bin_ns);
    codec_u32(codec, &energy->bin_count, READINGS_MOST_BINS);
    for (uint32_t i = 0; i < energy->bin_count; i++)
        codec_u32(codec, &energy->deciwatts[i], UINT32_MAX);
}

void readings_code_port(struct codec *codec, void *port)
{
    struct part_port *coded = port;
    codec_string(codec, &coded->name);
    codec_u32(codec, &coded->kind, PORT_LOOPBACK);
    codec_bool(codec, &coded->active);
    for (int count = 0; count < PORT_COUNTS; count++)
        codec_u64(codec, &coded->counts[count]);
    codec_string(codec, &coded->error_counters);
}

static void code_rank(struct codec *codec, struct lull_rank *rank)
{
    codec_u32(codec, &rank->rank, LULL_NO_RANK);
    place_code(codec, &rank->place);
    codec_u32(codec, &rank->cpu.state, PROCESS_STOPPED);
    codec_u32(codec, &rank->cpu.percent, UINT32_MAX);
}

void readings_code_lull(struct codec *codec, void *lull)
{
    struct lull *coded = lull;
    codec_ns(codec, &coded->from_ns);
    codec_ns(codec, &coded->to_ns);
    codec_bool(codec, &coded->lasted);
    codec_u32(codec, &coded->waiting, RUN_MOST_RANKS);
    codec_u32(codec, &coded->outside, RUN_MOST_RANKS);
    codec_u32(codec, &coded->ended, RUN_MOST_RANKS);
    codec_u32(codec, &coded->call_count, LULL_MOST_CALLS);
    for (uint32_t i = 0; i < coded->call_count; i++) {
        codec_string(codec, &coded->calls[i].name);
        codec_u32(codec, &coded->calls[i].count, RUN_MOST_RANKS);
        codec_u32(codec, &coded->calls[i].rank, LULL_NO_RANK);
    }
    codec_u32(codec, &coded->named_count, LULL_MOST_NAMED);
    for (uint32_t i = 0; i < coded->named_count; i++)
        code_rank(codec, &coded->named[i]);
    code_rank(codec, &coded->waiter);
    codec_ns(codec, &coded->traffic.ns);
    codec_bool(codec, &coded->traffic.has_rdma);
    codec_u64(codec, &coded->traffic.rdma_bytes);
    codec_u64(codec, &coded->traffic.ip_bytes);
    codec_require(codec, coded->from_ns <= coded->to_ns && coded->named_count <= coded->outside);
}

static void code_crowding(struct codec *codec, struct crowding *crowding)
{
    uint32_t *const numbers[] = {&crowding->ranks,     &crowding->allowed_cpus,
                                 &crowding->node_cpus, &crowding->queued_percent,
                                 &crowding->threads,   &crowding->thread_cpus};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        codec_u32(codec, numbers[i], UINT32_MAX);
}

void readings_code(struct codec *codec, struct readings *readings)
{
    code_energy(codec, &readings->energy);
    if (codec->version < 2)
        return;
    codec_array(codec, readings->ports, READINGS_MOST_PORTS, readings_code_port);
    codec_ns(codec, &readings->stall_ns);
    codec_array(codec, readings->lulls, READINGS_MOST_LULLS, readings_code_lull);
    code_crowding(codec, &readings->crowding);
}

void lull_add_waiting(struct lull *lull, struct lull_call call)
{
    uint32_t i = 0;
    while (i < lull->call_count && strcmp(lull->calls[i].name, call.name) != 0)
        i++;
    lull->waiting += call.count;
    if (i < lull->call_count) {
        lull->calls[i].count += call.count;
        lull->calls[i].rank = MIN(lull->calls[i].rank, call.rank);
    } else if (i < LULL_MOST_CALLS) {
        lull->calls[lull->call_count++] = call;
    }
}

const char *covers_name(uint32_t covers)
{
    static const char *const names[] = {NULL,  "cpu",     "memory",     "cpu+memory",
                                        "gpu", "cpu+gpu", "memory+gpu", "cpu+memory+gpu"};
    return covers < G_N_ELEMENTS(names) ? names[covers] : "node";
}

const char *port_kind_name(enum port_kind kind)
{
    static const char *const names[] = {"rdma", "ethernet", "ipoib", "loopback"};
    return names[kind];
}
