// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/part.h"

#include "schema/abi/board.h"

enum { BODY_MOST_BYTES = 32 * 1024 * 1024, PIECE_MOST_CALLS = 1024 };

static void piece_init(struct piece *piece)
{
    piece->executable = "";
    piece->ranks = g_array_new(false, true, sizeof(struct part_rank));
    piece->calls = g_array_new(false, true, sizeof(struct part_call));
    piece->places = g_array_new(false, true, sizeof(struct part_place));
    piece->moments = g_byte_array_new();
    piece->kernels = g_array_new(false, true, sizeof(struct part_call));
    piece->regions = g_array_new(false, true, sizeof(struct part_call));
    piece->activity.shares = g_byte_array_new();
    piece->threads = g_array_new(false, true, sizeof(struct part_thread));
    piece->meetings = g_array_new(false, true, sizeof(struct part_meeting));
    piece->spots = g_array_new(false, true, sizeof(struct part_spot));
    piece->spot_ms = g_array_new(false, true, sizeof(uint32_t));
}

static void piece_clear(void *data)
{
    struct piece *piece = data;
    g_array_unref(piece->ranks);
    g_array_unref(piece->calls);
    g_array_unref(piece->places);
    g_byte_array_unref(piece->moments);
    g_array_unref(piece->kernels);
    g_array_unref(piece->regions);
    g_byte_array_unref(piece->activity.shares);
    g_array_unref(piece->threads);
    g_array_unref(piece->meetings);
    g_array_unref(piece->spots);
    g_array_unref(piece->spot_ms);
}

struct part *part_new(void)
{
    struct part *part = g_new(struct part, 1);
    *part = (struct part){
        .cluster = "",
        .node = "",
        .pieces = g_array_new(false, true, sizeof(struct piece)),
        .suspensions = g_array_new(false, true, sizeof(struct interval)),
        .strings = g_string_chunk_new(1024),
    };
    g_array_set_clear_func(part->pieces, piece_clear);
    readings_init(&part->readings);
    return part;
}

void part_free(struct part *part)
{
    readings_clear(&part->readings);
    g_array_unref(part->pieces);
    g_array_unref(part->suspensions);
    g_string_chunk_free(part->strings);
    g_free(part);
}

const char *part_string(struct part *part, const char *text, size_t size)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, size));
    return g_string_chunk_insert_const(part->strings, valid);
}

struct piece *part_add_piece(struct part *part)
{
    g_array_set_size(part->pieces, part->pieces->len + 1);
    struct piece *piece = &g_array_index(part->pieces, struct piece, part->pieces->len - 1);
    piece_init(piece);
    return piece;
}

void part_drop_activity(struct part *part)
{
    for (guint i = 0; i < part->pieces->len; i++) {
        struct activity *activity = &g_array_index(part->pieces, struct piece, i).activity;
        *activity = (struct activity){.shares = g_byte_array_set_size(activity->shares, 0)};
    }
}

static void code_rank(struct codec *codec, void *data)
{
    struct part_rank *rank = data;
    codec_u32(codec, &rank->rank, RUN_MOST_RANKS);
    codec_u32(codec, &rank->end, RANK_ENDED_WAITING);
    codec_string(codec, &rank->last_call);
    codec_ns(codec, &rank->begun_ns);
    codec_ns(codec, &rank->ready_ns);
    codec_ns(codec, &rank->ended_ns);
    codec_ns(codec, &rank->waiting_ns);
    codec_ns(codec, &rank->io_ns);
    if (codec->version >= 2) {
        codec_ns(codec, &rank->paused_ns);
        codec_ns(codec, &rank->since_ns);
        codec_u32(codec, &rank->place, PIECE_MOST_PLACES);
        codec_u32(codec, &rank->slot, BOARD_MOST_SLOTS - 1);
    }
    codec_require(codec, rank->begun_ns <= rank->ready_ns && rank->ready_ns <= rank->ended_ns &&
                             rank->waiting_ns + rank->paused_ns <= rank->ended_ns - rank->ready_ns);
}

static void code_call(struct codec *codec, void *data)
{
    struct part_call *call = data;
    codec_string(codec, &call->name);
    codec_u64(codec, &call->count);
    codec_ns(codec, &call->ns);
}

static bool ranks_are_sound(const struct piece *piece)
{
    uint32_t next = 0;
    EACH(const struct part_rank, rank, piece->ranks) {
        if (rank->rank < next || rank->place > piece->places->len)
            return false;
        next = rank->rank + 1;
    }
    return next > 0 && next <= piece->world_size;
}

static bool moments_are_sound(const struct piece *piece)
{
    struct codec reader = codec_reader(piece->moments->data, piece->moments->len);
    struct moment moment;
    for (int count = 0; reader.input != reader.input_end; count++) {
        moment_read(&reader, &moment, piece_workers(piece), piece->places->len);
        if (!codec_require(&reader, count < MARK_COUNT))
            return false;
    }
    return true;
}

static void code_activity(struct codec *codec, struct activity *activity, guint rank_count)
{
    codec_u32(codec, &activity->level, LEVEL_COARSEST);
    codec_ns(codec, &activity->first_band);
    codec_u32(codec, &activity->band_count, PIECE_MOST_BANDS);
    codec_bytes(codec, activity->shares);
    codec_require(codec, activity->shares->len == activity->band_count * rank_count &&
                             activity->first_band <= CODEC_MOST_NS >> activity->level);
}

static void code_piece(struct codec *codec, void *data)
{
    struct piece *piece = data;
    if (!codec->output)
        piece_init(piece);
    codec_u64(codec, &piece->run);
    codec_u32(codec, &piece->world_size, RUN_MOST_RANKS);
    codec_string(codec, &piece->executable);
    codec_array(codec, piece->ranks, BOARD_MOST_SLOTS, code_rank);
    codec_array(codec, piece->calls, PIECE_MOST_CALLS, code_call);
    codec_array(codec, piece->places, PIECE_MOST_PLACES, place_code);
    codec_u32(codec, &piece->level, LEVEL_COARSEST);
    codec_ns(codec, &piece->first_cell);
    codec_bytes(codec, piece->moments);
    if (codec->version >= 2) {
        codec_array(codec, piece->kernels, PIECE_MOST_PLACES, code_call);
        codec_array(codec, piece->regions, PIECE_MOST_PLACES, code_call);
        codec_u32(codec, &piece->left_out, UINT32_MAX);
        code_activity(codec, &piece->activity, piece->ranks->len);
    }
    codec_require(codec, !codec->failed && piece->level >= LEVEL_FINEST && ranks_are_sound(piece));
}

// A name for each obstacle from the first, as bytes: it need not be UTF-8.
static void code_obstacles(struct codec *codec, void *data)
{
    struct obstacles *obstacles = &((struct part *)data)->obstacles;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    uint32_t count = OBSTACLE_ROOM;
    while (count > 0 && !obstacles->names[count - 1][0])
        count--;
    codec_u32(codec, &count, OBSTACLE_ROOM);
    for (uint32_t i = 0; i < count && !codec->failed; i++) {
        char *name = obstacles->names[i];
        g_byte_array_set_size(bytes, 0);
        if (codec->output)
            g_byte_array_append(bytes, (uint8_t *)name, (guint)strnlen(name, OBSTACLE_NAME_BYTES));
        codec_bytes(codec, bytes);
        if (!codec->output && bytes->len > 0)
            memcpy(name, bytes->data, MIN(bytes->len, OBSTACLE_NAME_BYTES - 1));
    }
}

static void code_interval(struct codec *codec, void *data)
{
    struct interval *interval = data;
    codec_ns(codec, &interval->from_ns);
    codec_ns(codec, &interval->to_ns);
}

static void code_suspensions(struct codec *codec, void *data)
{
    struct part *part = data;
    codec_array(codec, part->suspensions, PART_MOST_SUSPENSIONS, code_interval);
    int64_t last_ns = 0;
    for (guint i = 0; i < part->suspensions->len; i++) {
        struct interval next = g_array_index(part->suspensions, struct interval, i);
        codec_require(codec, last_ns <= next.from_ns && next.from_ns <= next.to_ns);
        last_ns = next.to_ns;
    }
}

static void code_energy_lack(struct codec *codec, void *data)
{
    codec_u32(codec, &((struct part *)data)->readings.energy.lack, LACK_LAST);
}

static void code_time_off_cpu(struct codec *codec, void *data)
{
    const struct part *part = data;
    for (guint i = 0; i < part->pieces->len; i++) {
        GArray *ranks = g_array_index(part->pieces, struct piece, i).ranks;
        EACH(struct part_rank, rank, ranks) {
            codec_ns(codec, &rank->suspended_ns);
            codec_ns(codec, &rank->queued_ns);
            codec_require(codec, rank->waiting_ns <= part_rank_running_ns(rank));
        }
    }
}

static void code_node_share(struct codec *codec, void *data)
{
    codec_u32(codec, &((struct part *)data)->readings.node_share_ppm, 1000 * 1000);
}

static void code_array_task(struct codec *codec, void *data)
{
    struct part *part = data;
    codec_u32(codec, &part->array_job_id, UINT32_MAX);
    codec_u32(codec, &part->array_task, UINT32_MAX);
}

static void code_use(struct codec *codec, void *data)
{
    codec_bool(codec, &((struct part *)data)->unprofiled);
    use_code(codec, &((struct part *)data)->use);
}

static void code_habits(struct codec *codec, void *data)
{
    EACH(const struct piece, piece, ((const struct part *)data)->pieces)
        EACH(struct part_rank, rank, piece->ranks)
            codec_u32(codec, &rank->habits, UINT32_MAX);
}

static void code_thread(struct codec *codec, void *data)
{
    struct part_thread *thread = data;
    codec_u32(codec, &thread->rank, BOARD_MOST_SLOTS);
    codec_u32(codec, &thread->number, TEAM_MOST_THREADS);
    codec_u32(codec, &thread->working_ppm, 1000 * 1000);
    codec_u32(codec, &thread->team_wait_ppm, 1000 * 1000 - thread->working_ppm);
}

// Each rank has a thread, if any has.
static void code_threads(struct codec *codec, void *data)
{
    EACH(const struct piece, piece, ((const struct part *)data)->pieces) {
        codec_array(codec, piece->threads, PIECE_MOST_THREADS, code_thread);
        uint32_t ranks = 0;
        EACH(const struct part_thread, thread, piece->threads) {
            codec_require(codec, thread->rank == ranks || thread->rank + 1 == ranks);
            ranks = thread->rank + 1;
        }
        codec_require(codec, ranks == 0 || ranks == piece->ranks->len);
    }
}

static void code_meeting(struct codec *codec, void *data)
{
    struct part_meeting *meeting = data;
    codec_ns(codec, &meeting->number);
    codec_ns(codec, &meeting->last_entered_ns);
    codec_ns(codec, &meeting->first_left_ns);
    codec_ns(codec, &meeting->least_wait_ns);
    codec_ns(codec, &meeting->middle_wait_ns);
    codec_u32(codec, &meeting->last_rank, BOARD_MOST_SLOTS);
    codec_u32(codec, &meeting->place, PIECE_MOST_PLACES);
}

static void code_meetings(struct codec *codec, void *data)
{
    EACH(struct piece, piece, ((const struct part *)data)->pieces) {
        codec_ns(codec, &piece->meeting_count);
        codec_array(codec, piece->meetings, MEETINGS_KEPT, code_meeting);
        int64_t least = 0;
        EACH(const struct part_meeting, meeting, piece->meetings) {
            codec_require(codec, meeting->number >= least &&
                                     meeting->last_rank < piece->ranks->len &&
                                     meeting->place <= piece->places->len);
            least = meeting->number + 1;
        }
    }
}

static void code_spot(struct codec *codec, void *data)
{
    place_code(codec, &((struct part_spot *)data)->place);
    codec_u32(codec, &((struct part_spot *)data)->function, UINT32_MAX);
}

static void code_ms(struct codec *codec, void *ms)
{
    codec_u32(codec, ms, UINT32_MAX);
}

static void code_spots(struct codec *codec, void *data)
{
    EACH(struct piece, piece, ((const struct part *)data)->pieces) {
        codec_u32(codec, &piece->sampling, SAMPLING_REFUSED);
        codec_array(codec, piece->spots, PIECE_MOST_SPOTS, code_spot);
        uint32_t count = piece_workers(piece) * piece->spots->len;
        codec_array(codec, piece->spot_ms, count, code_ms);
        codec_require(codec, piece->spot_ms->len == count);
    }
}

void part_visit_places(struct part *part,
                       void (*visit)(void *context, struct part_place *, bool is_spot),
                       void *context)
{
    EACH(const struct piece, piece, part->pieces) {
        EACH(struct part_place, place, piece->places)
            visit(context, place, false);
        EACH(struct part_spot, spot, piece->spots)
            visit(context, &spot->place, true);
    }
    EACH(struct lull, lull, part->readings.lulls) {
        visit(context, &lull->waiter.place, false);
        for (uint32_t i = 0; i < lull->named_count; i++)
            visit(context, &lull->named[i].place, false);
    }
}

static void code_name(void *codec, struct part_place *place, bool is_spot)
{
    (void)is_spot;
    place_code_name(codec, place);
}

void part_code_names(struct codec *codec, void *data)
{
    codec_bool(codec, &((struct part *)data)->named);
    part_visit_places(data, code_name, codec);
}

// A new figure gets a new section, and the version stays.
static const struct section sections[] = {
    {1, code_obstacles},  {2, code_suspensions}, {3, code_energy_lack}, {4, code_time_off_cpu},
    {5, code_node_share}, {6, code_array_task},  {7, code_use},         {8, code_habits},
    {9, code_threads},    {10, code_meetings},   {11, code_spots},      {12, part_code_names},
};

static void code_part(struct codec *codec, void *data)
{
    struct part *part = data;
    codec_string(codec, &part->cluster);
    codec_string(codec, &part->node);
    codec_u32(codec, &part->job_id, UINT32_MAX);
    codec_i32(codec, &part->step_id);
    codec_u32(codec, &part->uid, UINT32_MAX);
    codec_u32(codec, &part->gid, UINT32_MAX);
    codec_u32(codec, &part->node_index, UINT32_MAX);
    codec_u32(codec, &part->node_count, UINT32_MAX);
    codec_u32(codec, &part->task_count, UINT32_MAX);
    codec_u32(codec, &part->cpus, UINT32_MAX);
    codec_ns(codec, &part->opened_ns);
    codec_ns(codec, &part->closed_ns);
    codec_ns(codec, &part->clock_error_ns);
    codec_bool(codec, &part->cut_short);
    codec_u32(codec, &part->unrecorded_ranks, UINT32_MAX);
    readings_code(codec, &part->readings);
    codec_array(codec, part->pieces, BOARD_MOST_SLOTS, code_piece);
    part->predates_sections = codec->version < 3;
    if (codec->version >= 3)
        codec_sections(codec, sections, G_N_ELEMENTS(sections), part);
    codec_require(codec, part->opened_ns <= part->closed_ns);
}

static void code_sound_part(struct codec *codec, void *data)
{
    const struct part *part = data;
    code_part(codec, data);
    for (guint i = 0; !codec->failed && i < part->pieces->len; i++)
        codec_require(codec, moments_are_sound(&g_array_index(part->pieces, struct piece, i)));
}

static const struct envelope envelope = {
    "part", "WVPART", PART_VERSION, PART_MOST_BYTES, BODY_MOST_BYTES, code_sound_part,
};

GBytes *part_encode(const struct part *part, GError **error)
{
    struct part copy = *part;
    return envelope_seal(&envelope, &copy, error);
}

static struct part *decode(const struct envelope *form, const void *bytes, size_t size,
                           GError **error)
{
    g_autoptr(Part) part = part_new();
    return envelope_open(form, bytes, size, part, part->strings, error) ? g_steal_pointer(&part)
                                                                        : NULL;
}

struct part *part_decode(const void *bytes, size_t size, GError **error)
{
    return decode(&envelope, bytes, size, error);
}

struct part *part_decode_quickly(const void *bytes, size_t size, GError **error)
{
    struct envelope known = envelope;
    known.code = code_part;
    return decode(&known, bytes, size, error);
}
