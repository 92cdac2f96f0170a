// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/top/live_board.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "schema/abi/clock.h"
#include "schema/base/file.h"
#include "schema/record/board_reader.h"
#include "schema/sensors/sysfs.h"
#include "schema/sensors/watch.h"

// Reading every rank's marks is kept to this part of a core.
enum { PERIODS_PER_READING_TIME = 200, ENVIRONMENT_MOST_BYTES = 4 * 1024 * 1024 };

struct live_board {
    const struct config *config;
    int fd;
    int32_t step_id;
    uint32_t slot_count;
    struct board_owner owner;
    int64_t *gone_ns;
    struct watch *watch;
    GByteArray *coded_run;
    uint32_t world_size; // of that run
    uint32_t ranks;      // on this node
    int64_t run_due_ns;
};

static bool is_in(const char *path, const char *folder)
{
    struct stat wanted;
    struct stat found;
    g_autofree char *parent = g_path_get_dirname(path);
    return stat(folder, &wanted) == 0 && stat(parent, &found) == 0 &&
           wanted.st_dev == found.st_dev && wanted.st_ino == found.st_ino;
}

GHashTable *live_board_paths(uint32_t job_id, const char *run_dir)
{
    GHashTable *paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *prefix = g_strdup_printf("/%u.", job_id);
    g_autoptr(GPtrArray) processes = sysfs_list(NULL, "/proc");
    EACH_POINTER(const char, pid, processes) {
        size_t size = 0;
        g_autofree char *file = g_build_filename("/proc", pid, "environ", NULL);
        g_autofree char *text =
            g_ascii_isdigit(pid[0]) ? file_read(file, ENVIRONMENT_MOST_BYTES, &size, NULL) : NULL;
        for (const char *entry = text; text && entry < text + size; entry += strlen(entry) + 1) {
            const char *path = g_str_has_prefix(entry, BOARD_VARIABLE) ? strchr(entry, '=') : NULL;
            const char *name = path ? strrchr(++path, '/') : NULL;
            if (name && g_str_has_prefix(name, prefix) && !g_hash_table_contains(paths, path) &&
                (!run_dir || is_in(path, run_dir)))
                g_hash_table_add(paths, g_strdup(path));
        }
    }
    return paths;
}

// Its name is JOB.STEP.OPENED.board.
struct live_board *live_board_open(const char *path, const struct config *config)
{
    g_auto(GStrv) words = g_strsplit(strrchr(path, '/') + 1, ".", -1);
    gint64 step_id = 0;
    gint64 opened_ns = 0;
    if (g_strv_length(words) != 4 ||
        !g_ascii_string_to_signed(words[1], 10, INT32_MIN, INT32_MAX, &step_id, NULL) ||
        !g_ascii_string_to_signed(words[2], 10, 0, CODEC_MOST_NS, &opened_ns, NULL))
        return NULL;

    struct stat status;
    struct board_header header;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    if (fstat(fd, &status) != 0 || pread(fd, &header, sizeof header, 0) != sizeof header ||
        header.magic != BOARD_MAGIC || header.version != BOARD_VERSION ||
        header.slot_count > BOARD_MOST_SLOTS || header.clock_offset_ns < 0 ||
        header.clock_offset_ns > opened_ns) {
        close(fd);
        return NULL;
    }
    struct live_board *board = g_new0(struct live_board, 1);
    board->config = config;
    board->fd = fd;
    board->step_id = (int32_t)step_id;
    board->slot_count = header.slot_count;
    board->owner = (struct board_owner){status.st_uid, opened_ns, header.clock_offset_ns};
    board->gone_ns = g_new0(int64_t, header.slot_count);
    board->watch = watch_new(board->owner, header.slot_count, 0);
    board->coded_run = g_byte_array_new();
    return board;
}

void live_board_close(void *board)
{
    struct live_board *closed = board;
    close(closed->fd);
    g_free(closed->gone_ns);
    watch_free(closed->watch);
    g_byte_array_unref(closed->coded_run);
    g_free(closed);
}

bool live_board_is_gone(const struct live_board *board)
{
    struct stat status;
    return fstat(board->fd, &status) != 0 || status.st_nlink == 0;
}

static const struct piece *newest_piece(const struct part *part)
{
    const struct piece *newest = NULL;
    int64_t newest_ns = 0;
    EACH(const struct piece, piece, part->pieces) {
        for (guint j = 0; j < piece->ranks->len; j++) {
            int64_t ended_ns = g_array_index(piece->ranks, struct part_rank, j).ended_ns;
            newest = ended_ns > newest_ns ? piece : newest;
            newest_ns = MAX(newest_ns, ended_ns);
        }
    }
    return newest;
}

// Tells only holders from other workers, and names one holder.
static struct moment thin_moment(const struct moment *moment, unsigned reach, uint64_t draw)
{
    struct moment thin = {.paused = moment->paused};
    thin.workers[REACH_COUNT - 1] = moment_workers_from(moment, reach);
    thin.workers[0] = moment_workers_from(moment, 0) - thin.workers[REACH_COUNT - 1];
    for (uint32_t i = 0; i < moment->named_count && thin.named_count == 0; i++) {
        thin.named[0] = moment->named[(draw + i) % moment->named_count];
        thin.named_count = thin.named[0].reach >= reach;
        thin.named[0].reach = REACH_COUNT - 1;
    }
    return thin;
}

static void thin_moments(struct piece *thin, const struct piece *piece, unsigned reach,
                         int64_t now_ns)
{
    g_autoptr(GArray) moments = g_array_new(false, false, sizeof(struct moment));
    struct codec reader = codec_reader(piece->moments->data, piece->moments->len);
    struct moment moment = {0};
    int64_t next_cell = piece->first_cell;
    for (int64_t i = thin->first_cell; i < cell_from(thin->level, now_ns); i++) {
        int64_t cell = cell_descend(thin->level, i, piece->level);
        for (; next_cell <= cell && reader.input != reader.input_end; next_cell++)
            moment_read(&reader, &moment, piece->ranks->len, piece->places->len);
        struct moment kept = next_cell > cell
                                 ? thin_moment(&moment, reach, scramble((uint64_t)cell))
                                 : (struct moment){0};
        g_array_append_val(moments, kept);
    }

    // The places that are kept are those first met, from the latest instant back.
    uint32_t numbers[PIECE_MOST_PLACES + 1] = {0};
    for (guint i = moments->len; i-- > 0;) {
        struct moment *kept = &g_array_index(moments, struct moment, i);
        uint32_t place = kept->named_count > 0 ? kept->named[0].place : 0;
        if (place > 0 && !numbers[place] && thin->places->len < LIVE_MOST_PLACES)
            numbers[place] =
                g_array_append_vals(thin->places,
                                    &g_array_index(piece->places, struct part_place, place - 1), 1)
                    ->len;
        kept->named[0].place = numbers[place];
    }
    for (guint i = 0; i < moments->len; i++)
        moment_write(thin->moments, &g_array_index(moments, struct moment, i));
}

// Its ranks differ only in their numbers, so that they pack into a byte or two each.
static GBytes *encode_thinned(const struct part *part, const struct piece *piece)
{
    const struct part_rank *ranks = (const struct part_rank *)piece->ranks->data;
    int64_t ready_ns = 0;
    for (guint i = 0; i < piece->ranks->len; i++)
        ready_ns = MAX(ready_ns, ranks[i].ready_ns);

    g_autoptr(Part) copy = part_new();
    copy->node = part->node;
    copy->closed_ns = part->closed_ns;
    copy->clock_error_ns = part->clock_error_ns;
    struct piece *thin = part_add_piece(copy);
    thin->run = piece->run;
    thin->world_size = piece->world_size;
    thin->executable = piece->executable;
    thin->left_out = piece->left_out;
    thin->level = level_fitting(piece->level, ready_ns, part->closed_ns, LIVE_MOST_INSTANTS);
    thin->first_cell = cell_from(thin->level, ready_ns);
    for (guint i = 0; i < piece->ranks->len; i++) {
        struct part_rank rank = {ranks[i].rank, .last_call = "", .begun_ns = ready_ns,
                                 .ready_ns = ready_ns, .ended_ns = part->closed_ns};
        g_array_append_val(thin->ranks, rank);
    }
    bool whole = piece->ranks->len == piece->world_size;
    thin_moments(thin, piece, reach_covering(whole ? 0 : 2 * part->clock_error_ns),
                 part->closed_ns);
    return part_encode(copy, NULL);
}

static void read_run(struct live_board *board, int64_t now_ns)
{
    g_autoptr(Part) part = part_new();
    part->node = board->config->node.name;
    part->opened_ns = board->owner.opened_ns;
    part->closed_ns = now_ns;
    part->clock_error_ns = (int64_t)(board->config->node.clock_difference_seconds * 1e9 / 2);
    board_read_ranks(board->fd, board->slot_count, board->gone_ns, part);

    // A slot that changes while it is read may make no sense that once.
    const struct piece *piece = newest_piece(part);
    if (!piece || (part->unrecorded_ranks > 0 && piece->world_size == board->world_size &&
                   piece->ranks->len < board->ranks))
        return;
    GBytes *coded = encode_thinned(part, piece);
    if (!coded)
        return;
    board->world_size = piece->world_size;
    board->ranks = piece->ranks->len;
    g_byte_array_unref(board->coded_run);
    board->coded_run = g_bytes_unref_to_array(coded);
}

void live_board_read(struct live_board *board, const struct port_reading *ports,
                     struct board_state *state)
{
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC) + board->owner.clock_offset_ns;
    board_note_gone(board->fd, board->slot_count, now_ns, board->gone_ns);
    watch_look(board->watch, board->fd, now_ns, board->gone_ns, ports);
    if (now_ns >= board->run_due_ns) {
        int64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        read_run(board, now_ns);
        board->run_due_ns =
            now_ns + PERIODS_PER_READING_TIME * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
    }
    const struct lull *lull = watch_present(board->watch);
    state->step_id = board->step_id;
    state->now_ns = now_ns;
    state->lull = lull ? *lull : (struct lull){.waiter.place = LULL_NO_PLACE};
    state->coded_run = g_byte_array_ref(board->coded_run);
}
