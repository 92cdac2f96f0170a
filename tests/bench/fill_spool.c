// SPDX-License-Identifier: GPL-2.0-or-later
// Fills a spool with made-up parts, for benchmarks and tests. Each is of 128 ranks that iterate for
// ten minutes, with jitter, a straggler and a dozen call sites, and is read from a real board.
//
//   fill-spool SPOOL START steps JOB COUNT   one-node steps: two to a job, from that job
//   fill-spool SPOOL START run JOB NODES     step 0 of that job, on the nodes c0, c1 and so on
#include <stdio.h>
#include <sys/mman.h>

#include "schema/abi/board_file.h"
#include "schema/abi/clock.h"
#include "schema/record/board_reader.h"

enum { RANKS = 128, ROUNDS = 3000, SITES = 12, VARIANTS = 8 };

#define ROUND_NS (INT64_C(200) * 1000 * 1000)

static const enum call calls[SITES] = {
    CALL_Allreduce, CALL_Waitall, CALL_Bcast,  CALL_Barrier,  CALL_Alltoallv, CALL_Allreduce,
    CALL_Wait,      CALL_Recv,    CALL_Reduce, CALL_Sendrecv, CALL_Allgather, CALL_Gatherv,
};

static void fill_slot(struct slot *slot, int64_t start_ns, bool straggles, GRand *random)
{
    static const char path[] = "/work/e05/e05/someone/apps/solver-6.4.2/bin/solver_std";
    static const char build_id[] = "0123456789abcdef0123456789abcdef01234567";
    memcpy(slot->executable, path, sizeof path);
    memcpy(slot->text, path, sizeof path);
    memcpy(slot->text + sizeof path, build_id, sizeof build_id);
    slot->ns_per_tick = 1;
    slot->place_count = SITES;
    for (uint32_t i = 0; i < SITES; i++)
        slot->places[i] = (struct slot_place){.offset = 0x4a1000 + 0x1234 * i, .call = calls[i]};

    marks_start(&slot->marks, start_ns);
    for (int round = 0; round < ROUNDS; round++) {
        int64_t from_ns = start_ns + round * ROUND_NS;
        double share = straggles && round % 5 < 2 ? 0.97 : g_rand_double_range(random, 0.65, 0.75);
        int64_t done_ns = from_ns + (int64_t)(share * ROUND_NS);
        marks_fill(&slot->marks, (unsigned)(STATE_FIRST_PLACE + round % SITES), from_ns, done_ns);
        marks_fill(&slot->marks, STATE_WAITING, done_ns, from_ns + ROUND_NS);
        slot->timers[calls[round % SITES]].count++;
        slot->timers[calls[round % SITES]].ticks += (uint64_t)(from_ns + ROUND_NS - done_ns);
    }
    slot->timers[CALL_Finalize].count = 1;
    slot->since = STATE_WORKING;
    slot->anchor_ns = slot->head.ended_ns;
}

static struct part *made_up_part(int64_t start_ns, uint32_t node_count, bool straggles,
                                 GRand *random)
{
    int64_t end_ns = start_ns + ROUNDS * ROUND_NS;
    int board = memfd_create("board", 0);
    g_assert(board_create(board, RANKS, 0, 0));
    g_assert(pwrite(board, &(uint32_t){RANKS}, sizeof(uint32_t),
                    offsetof(struct board_header, claimed)) > 0);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        struct slot *slot = g_new0(struct slot, 1);
        slot->head = (struct slot_head){
            SLOT_EXITED, rank, RANKS * node_count, 1, start_ns, start_ns, end_ns, 1, 0};
        fill_slot(slot, start_ns, straggles && rank == 0, random);
        g_assert(pwrite(board, slot, sizeof *slot, slot_offset(rank)) > 0);
        g_free(slot);
    }

    struct part *part = part_new();
    part->cluster = "sandbox";
    part->node = "n1";
    part->node_count = node_count;
    part->task_count = RANKS * node_count;
    part->cpus = RANKS;
    part->opened_ns = start_ns;
    part->closed_ns = end_ns;
    part->clock_error_ns = 500000;
    part->readings.energy.source = "pm_counters";
    part->readings.energy.simulated = true;
    part->readings.energy.node_microjoules = part->readings.energy.step_microjoules = 312345678901;
    board_read(board, RANKS, (int64_t[RANKS]){0}, part);
    close(board);
    g_assert(part->pieces->len == 1 && part->unrecorded_ranks == 0);
    return part;
}

static void spool_part(const char *spool, const struct part *part)
{
    g_autofree char *path =
        g_strdup_printf("%s/%u.%d.%s" PART_SUFFIX, spool, part->job_id, part->step_id, part->node);
    g_autoptr(GBytes) bytes = part_encode(part, NULL);
    g_assert(g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL),
                                      (gssize)g_bytes_get_size(bytes), 0, 0600, NULL));
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return 2;
    int64_t start_ns = g_ascii_strtoll(argv[2], NULL, 10) * NS_PER_SECOND;
    bool one_run = strcmp(argv[3], "run") == 0;
    uint32_t job_id = (uint32_t)g_ascii_strtoull(argv[4], NULL, 10);
    uint32_t count = (uint32_t)g_ascii_strtoull(argv[5], NULL, 10);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct part *variants[VARIANTS];
    const uint32_t made = CLAMP(2 + count / 100, 2, VARIANTS); // each takes a while
    for (uint32_t i = 0; i < made; i++)
        variants[i] = made_up_part(start_ns, one_run ? count : 1, !one_run || i == 0, random);

    for (uint32_t i = 0; i < count; i++) {
        // Of a large run, only the middle node has the straggler.
        struct part *part = variants[one_run && i == count / 2 ? 0 : 1 + i % (made - 1)];
        char node[16];
        g_snprintf(node, sizeof node, "c%u", i);
        part->job_id = job_id + (one_run ? 0 : i / 2);
        part->step_id = one_run ? 0 : (int32_t)(i % 2);
        part->node = one_run ? part_string(part, node, sizeof node) : "n1";
        part->node_index = one_run ? i : 0;
        GArray *ranks = g_array_index(part->pieces, struct piece, 0).ranks;
        for (uint32_t rank = 0; rank < RANKS; rank++)
            g_array_index(ranks, struct part_rank, rank).rank = part->node_index * RANKS + rank;
        spool_part(argv[1], part);
    }
    for (uint32_t i = 0; i < made; i++)
        part_free(variants[i]);
    return 0;
}
