// SPDX-License-Identifier: GPL-2.0-or-later
// A sound board with any changes, read as workviz-node reads it. Noise alone would be refused at
// the first field, so the input is a list of struct edit.
#include <sys/mman.h>

#include "schema/abi/board_file.h"
#include "schema/record/board_reader.h"
#include "schema/record/live_rank.h"
#include "schema/record/own_copy.h"
#include "tests/fuzz/fuzz.h"

#define START_NS INT64_C(1800000000000000000)
#define END_NS (START_NS + INT64_C(30) * ROUND_NS)

enum { SLOTS = 3, EVENTS = 8, ROUND_NS = 100 * 1000 };

struct edit {
    uint8_t slot;
    uint8_t area; // of those below; or the header, the events, or the file's length
    uint8_t offset;
    uint8_t size;
    uint8_t bytes[8];
};

static const size_t areas[] = {
    offsetof(struct slot, head),
    offsetof(struct slot, since),
    offsetof(struct slot, timers[CALL_Barrier]),
    offsetof(struct slot, timers[CALL_Finalize]),
    offsetof(struct slot, other_threads),
    offsetof(struct slot, marks),
    offsetof(struct slot, executable),
    offsetof(struct slot, places),
    offsetof(struct slot, regions),
    offsetof(struct slot, text),
    offsetof(struct slot, text[SLOT_TEXT_BYTES - UINT8_MAX]),
};

static void put(int board, const void *bytes, size_t size, off_t offset)
{
    g_assert(pwrite(board, bytes, size, offset) == (ssize_t)size);
}

static void put_rank(int board, uint32_t rank)
{
    struct slot *slot = g_new0(struct slot, 1);
    slot->head = (struct slot_head){SLOT_EXITED, rank, SLOTS, 1, START_NS, START_NS, END_NS, 1};
    slot->since = STATE_WORKING;
    slot->anchor_ns = END_NS;
    slot->ns_per_tick = 1;
    slot->place_count = slot->region_count = 1;
    slot->events_seen = 1;
    slot->places[0] = (struct slot_place){.offset = 16, .call = CALL_Barrier};
    slot->regions[0].timer = slot->timers[CALL_Finalize] = (struct slot_timer){1, 1};
    slot->timers[CALL_Barrier] = (struct slot_timer){1, rank ? 20 * ROUND_NS : 0};
    g_strlcpy(slot->text, "/opt/program", sizeof slot->text);
    marks_start(&slot->marks, START_NS);
    int64_t middle_ns = START_NS + 10 * (int64_t)ROUND_NS;
    marks_fill(&slot->marks, STATE_FIRST_REGION, START_NS, middle_ns);
    marks_fill(&slot->marks, rank ? STATE_WAITING : STATE_FIRST_PLACE, middle_ns, END_NS);
    put(board, slot, sizeof *slot, slot_offset(rank));
    put(board, &(struct slot_event){START_NS, END_NS, CALL_COUNT, 0}, sizeof(struct slot_event),
        slot_events_offset(SLOTS, EVENTS, rank));
    g_free(slot);
}

static void apply(int board, const struct edit *edit)
{
    uint32_t slot = edit->slot % SLOTS;
    size_t area = edit->area % (G_N_ELEMENTS(areas) + 3);
    size_t size = 1 + edit->size % sizeof edit->bytes;
    if (area < G_N_ELEMENTS(areas))
        put(board, edit->bytes, size, slot_offset(slot) + (off_t)areas[area] + edit->offset);
    else if (area == G_N_ELEMENTS(areas))
        put(board, edit->bytes, size, edit->offset % (off_t)sizeof(struct board_header));
    else if (area == G_N_ELEMENTS(areas) + 1)
        put(board, edit->bytes, size, slot_events_offset(SLOTS, EVENTS, slot) + edit->offset);
    else
        g_assert(ftruncate(board, (off_t)edit->offset << edit->size % 32) == 0);
}

static void copy_for_user(const struct part *part, int board)
{
    g_autofree char *folder = g_dir_make_tmp("workviz-fuzz.XXXXXX", NULL);
    g_assert(own_copy_write(folder, "step", part, board, NULL));
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *file; (file = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, file, NULL);
        unlink(path);
    }
    rmdir(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int board = memfd_create("board", 0);
    g_assert(board_create(board, SLOTS, EVENTS, 0));
    put(board, &(uint32_t){SLOTS}, sizeof(uint32_t), offsetof(struct board_header, claimed));
    for (uint32_t rank = 0; rank < SLOTS; rank++)
        put_rank(board, rank);
    for (size_t i = 0; i < size / sizeof(struct edit); i++)
        apply(board, (const struct edit *)data + i);

    g_autoptr(Part) part = part_new();
    part->node_count = 1;
    part->task_count = SLOTS;
    part->opened_ns = START_NS - ROUND_NS;
    part->closed_ns = END_NS + ROUND_NS;
    int64_t gone_ns[SLOTS] = {0};
    board_note_gone(board, SLOTS, END_NS, gone_ns);
    for (uint32_t i = 0; i < SLOTS; i++) {
        live_rank_read(board, i, END_NS, &(struct live_rank){0});
        live_rank_place(board, i, END_NS, part, &(struct part_place){0});
    }
    board_read(board, SLOTS, gone_ns, part);
    g_assert(size >= sizeof(struct edit) ||
             (part->pieces->len == 1 && part->unrecorded_ranks == 0));

    // Whatever the board held, its part must be one that the merge accepts.
    g_autoptr(GBytes) bytes = part_encode(part, NULL);
    g_assert(bytes && fuzz_merge(bytes));
    copy_for_user(part, board);
    close(board);
    return 0;
}
