// SPDX-License-Identifier: GPL-2.0-or-later
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

#include "schema/abi/board.h"
#include "tests/unit/simulation.h"
#include "tests/unit/support.h"

enum { HEADER_BYTES = 8 };

static struct part *random_part(GRand *random, int64_t length_ns)
{
    struct schedule schedule = schedule_random(random, length_ns);
    struct part *part = simulate_reading(simulate_board(&schedule, 1, 0), &schedule, 1, 0);
    part->cluster = "grün";
    part->job_id = g_rand_int(random);
    part->step_id = g_rand_int_range(random, -6, 1000);
    part->uid = g_rand_int(random);
    part->gid = g_rand_int(random);
    part->array_job_id = g_rand_int(random);
    part->array_task = g_rand_int(random);
    part->readings.node_share_ppm = 250000;
    part->cpus = g_rand_int(random);
    part->cut_short = g_rand_boolean(random);
    part->unrecorded_ranks = g_rand_int(random);
    part->readings.energy = (struct part_energy){
        "rapl", g_rand_boolean(random), g_rand_boolean(random), UINT64_MAX - g_rand_int(random),
        .step_microjoules = g_rand_int(random)};
    part->readings.energy.lack = LACK_LAST;
    struct piece *piece = &g_array_index(part->pieces, struct piece, 0);
    piece->left_out = g_rand_int(random);
    g_array_append_vals(piece->kernels, &(struct part_call){"force", g_rand_int(random), 7}, 1);
    g_array_append_vals(piece->regions, &(struct part_call){"step", 3, g_rand_int(random)}, 1);
    g_array_index(piece->places, struct part_place, 0).build_id = "c0ffee";
    g_array_index(piece->ranks, struct part_rank, 0).paused_ns = 5;
    g_array_index(piece->ranks, struct part_rank, 0).suspended_ns = 6;
    g_array_index(piece->ranks, struct part_rank, 1).queued_ns = 7;
    strcpy(part->obstacles.names[OBSTACLE_STATIC], "not UTF-8: \xff");
    g_array_append_vals(part->suspensions, ((struct interval[]){{1, 5}, {5, length_ns}}), 2);
    schedule_clear(&schedule);
    return part;
}

#define SAME(field) cr_assert(a->field == b->field, #field " differs")
#define SAME_TEXT(field) cr_assert_str_eq(a->field, b->field)

static void assert_same_rank(const struct part_rank *a, const struct part_rank *b)
{
    SAME(rank);
    SAME(end);
    SAME_TEXT(last_call);
    SAME(begun_ns);
    SAME(ready_ns);
    SAME(ended_ns);
    SAME(waiting_ns);
    SAME(io_ns);
    SAME(paused_ns);
    SAME(since_ns);
    SAME(place);
    SAME(slot);
    SAME(suspended_ns);
    SAME(queued_ns);
}

static void assert_same_call(const struct part_call *a, const struct part_call *b)
{
    SAME_TEXT(name);
    SAME(count);
    SAME(ns);
}

static void assert_same_place(const struct part_place *a, const struct part_place *b)
{
    SAME(kind);
    SAME_TEXT(name);
    SAME_TEXT(object);
    SAME(offset);
    SAME_TEXT(build_id);
}

static void assert_same_interval(const struct interval *a, const struct interval *b)
{
    SAME(from_ns);
    SAME(to_ns);
}

#define SAME_ITEMS(field, type, compare)        \
    cr_assert_eq(a->field->len, b->field->len); \
    for (guint i = 0; i < a->field->len; i++)   \
    compare(&g_array_index(a->field, struct type, i), &g_array_index(b->field, struct type, i))

static void assert_same_piece(const struct piece *a, const struct piece *b)
{
    SAME(run);
    SAME(world_size);
    SAME_TEXT(executable);
    SAME(level);
    SAME(first_cell);
    SAME_ITEMS(ranks, part_rank, assert_same_rank);
    SAME_ITEMS(calls, part_call, assert_same_call);
    SAME_ITEMS(places, part_place, assert_same_place);
    SAME_ITEMS(kernels, part_call, assert_same_call);
    SAME_ITEMS(regions, part_call, assert_same_call);
    SAME(left_out);
    SAME(activity.level);
    SAME(activity.first_band);
    SAME(activity.band_count);
    cr_assert_arr_eq(a->activity.shares->data, b->activity.shares->data, a->activity.shares->len);
    SAME(moments->len);
    cr_assert_arr_eq(a->moments->data, b->moments->data, a->moments->len);
}

static void assert_same_part(const struct part *a, const struct part *b)
{
    SAME_TEXT(cluster);
    SAME_TEXT(node);
    SAME(job_id);
    SAME(step_id);
    SAME(uid);
    SAME(gid);
    SAME(node_index);
    SAME(node_count);
    SAME(task_count);
    SAME(cpus);
    SAME(array_job_id);
    SAME(array_task);
    SAME(readings.node_share_ppm);
    SAME(opened_ns);
    SAME(closed_ns);
    SAME(clock_error_ns);
    SAME(cut_short);
    SAME(unrecorded_ranks);
    SAME_TEXT(readings.energy.source);
    SAME(readings.energy.simulated);
    SAME(readings.energy.shared);
    SAME(readings.energy.lack);
    SAME(readings.energy.node_microjoules);
    SAME(readings.energy.step_microjoules);
    SAME_ITEMS(pieces, piece, assert_same_piece);
    cr_assert_arr_eq(&a->obstacles, &b->obstacles, sizeof a->obstacles);
    SAME_ITEMS(suspensions, interval, assert_same_interval);
}

Test(part, reads_back_as_it_was_written)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int i = 0; i < 25; i++) {
        g_autoptr(Part) written = random_part(random, INT64_C(10000000) << i);
        g_autoptr(GBytes) bytes = part_encode(written, NULL);
        g_autoptr(Part) read = bytes_loader.load(NULL, bytes, NULL);
        cr_assert_eq(written->pieces->len, 1);
        assert_same_part(written, read);
    }
}

static GByteArray *small_part(GRand *random)
{
    g_autoptr(Part) part = random_part(random, 10000000);
    return g_bytes_unref_to_array(part_encode(part, NULL));
}

Test(part, is_refused_with_any_bit_flipped_or_cut_anywhere)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GByteArray) bytes = small_part(random);
    for (guint bit = 0; bit < 8 * bytes->len; bit++) {
        cr_assert_null(part_decode(bytes->data, bit / 8, NULL));
        bytes->data[bit / 8] ^= 1 << bit % 8;
        cr_assert_null(part_decode(bytes->data, bytes->len, NULL));
        bytes->data[bit / 8] ^= 1 << bit % 8;
    }
}

static void seal(uint8_t *bytes, size_t size)
{
    XXH128_canonicalFromHash((XXH128_canonical_t *)(bytes + size - PART_HASH_BYTES),
                             XXH3_128bits(bytes, size - PART_HASH_BYTES));
}

Test(part, of_a_newer_version_is_refused_by_name)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(GByteArray) bytes = small_part(random);
    g_autoptr(GError) error = NULL;
    bytes->data[6] = 99;
    seal(bytes->data, bytes->len);
    cr_assert_null(part_decode(bytes->data, bytes->len, &error));
    assert_error_has(error, "version 99");
}

// Decodes a part with these bytes after its last section.
static struct part *with_more(const GByteArray *bytes, const char *more, size_t more_size)
{
    static uint8_t body[1 << 16];
    static uint8_t forged[1 << 17];
    size_t size = ZSTD_decompress(body, sizeof body, bytes->data + HEADER_BYTES,
                                  bytes->len - HEADER_BYTES - PART_HASH_BYTES);
    memcpy(body + size, more, more_size);
    memcpy(forged, bytes->data, HEADER_BYTES);
    size = ZSTD_compress(forged + HEADER_BYTES, sizeof body, body, size + more_size, 1);
    size += HEADER_BYTES + PART_HASH_BYTES;
    seal(forged, size);
    return part_decode(forged, size, NULL);
}

Test(part, skips_sections_that_it_does_not_know_and_refuses_broken_ones)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    g_autoptr(GByteArray) bytes = small_part(random);
    g_autoptr(Part) plain = part_decode(bytes->data, bytes->len, NULL);
    g_autoptr(Part) later = with_more(bytes, "\100\3new\101\0", 7);
    cr_assert_not_null(later);
    assert_same_part(plain, later);
    cr_assert_null(with_more(bytes, "\100\4new", 5), "longer than the part");
    cr_assert_null(with_more(bytes, "\100", 1), "with no length");
    cr_assert_null(with_more(bytes, "\2\1\0", 3), "out of order");
}

Test(part, with_nonsense_under_a_good_checksum_is_refused_or_merges_safely)
{
    static uint8_t body[1 << 16];
    static uint8_t forged[1 << 17];
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GByteArray) bytes = small_part(random);
    int refused = 0;
    for (int i = 0; i < 3000; i++) {
        size_t size = ZSTD_decompress(body, sizeof body, bytes->data + HEADER_BYTES,
                                      bytes->len - HEADER_BYTES - PART_HASH_BYTES);
        body[g_rand_int(random) % size] = g_rand_int(random);
        memcpy(forged, bytes->data, HEADER_BYTES);
        size = HEADER_BYTES + ZSTD_compress(forged + HEADER_BYTES, sizeof body, body, size, 1) +
               PART_HASH_BYTES;
        seal(forged, size);

        g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        g_ptr_array_add(parts, g_bytes_new(forged, size));
        struct merge_step step = {.parts = parts};
        refused += !merge_steps((struct merge_step *[]){&step}, 1, bytes_loader, NULL);
        summary_free(step.summary);
    }
    cr_assert(refused > 1000 && refused < 3000, "%d refused", refused);
}

Test(part, from_a_vandalised_board_is_sound_and_accounts_for_every_rank)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    struct schedule schedule = schedule_new(4, 1);
    schedule_add_round(&schedule, (int64_t[]){1000000, 9000000, 1000000, 1000000}, 0);
    const size_t targets[][2] = {{0, offsetof(struct slot, marks.buffers) + 400},
                                 {0, offsetof(struct slot, timers)},
                                 {offsetof(struct slot, marks), 16},
                                 {offsetof(struct slot, executable), SLOT_PATH_BYTES + 16}};
    unsigned unrecorded = 0;
    for (int i = 0; i < 1000; i++) {
        int board = simulate_board(&schedule, 1, 0);
        for (int hit = 0; hit < 6; hit++) {
            const size_t *target = targets[g_rand_int(random) % G_N_ELEMENTS(targets)];
            uint32_t noise = g_rand_int(random);
            off_t at = slot_offset(g_rand_int(random) % 4) +
                       (off_t)(target[0] + g_rand_int(random) % target[1]);
            cr_assert_eq(pwrite(board, &noise, sizeof noise, at), sizeof noise);
        }
        if (i % 10 == 0)
            cr_assert_eq(ftruncate(board, slot_offset(0) + g_rand_int(random) % slot_offset(3)), 0);

        g_autoptr(Part) part = simulate_reading(board, &schedule, 1, 0);
        unsigned ranks = part->unrecorded_ranks;
        for (guint j = 0; j < part->pieces->len; j++)
            ranks += g_array_index(part->pieces, struct piece, j).ranks->len;
        cr_assert_eq(ranks, 4);
        unrecorded += part->unrecorded_ranks;

        g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        g_ptr_array_add(parts, part_encode(part, NULL));
        cr_assert_not_null(parts->pdata[0]);
        g_autoptr(Summary) summary = merge_parts(parts);
        cr_assert(part->unrecorded_ranks == 0 || summary->status == STATUS_PARTIAL);
    }
    cr_assert_gt(unrecorded, 0);
    schedule_clear(&schedule);
}

Test(part, keeps_each_ranks_activity_for_its_user_alone)
{
    struct schedule schedule = schedule_new(2, 1);
    schedule_add_round(&schedule, (int64_t[]){NS_PER_SECOND, 4 * NS_PER_SECOND}, 0);
    g_autoptr(Part) part = simulate_reading(simulate_board(&schedule, 1, 0), &schedule, 1, 0);
    const struct activity *activity = &g_array_index(part->pieces, struct piece, 0).activity;
    cr_assert_geq(activity->band_count, PIECE_MOST_BANDS / 2);

    for (uint32_t band = 1; band + 1 < activity->band_count; band++) {
        int64_t from_ns = ((activity->first_band + band) << activity->level) - schedule.ready_ns;
        int64_t to_ns = from_ns + (INT64_C(1) << activity->level);
        if (to_ns <= NS_PER_SECOND || from_ns >= NS_PER_SECOND)
            cr_assert_eq(activity->shares->data[band], to_ns <= NS_PER_SECOND ? 255 : 0);
        cr_assert_eq(activity->shares->data[activity->band_count + band], 255);
    }
    part_drop_activity(part);
    cr_assert(activity->band_count == 0 && activity->shares->len == 0);
    schedule_clear(&schedule);
}
