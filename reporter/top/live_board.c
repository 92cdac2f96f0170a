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
    struct part *part; // that the run was made from
    struct live_run run;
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
    for (guint i = 0; i < processes->len; i++) {
        const char *pid = processes->pdata[i];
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
    board->run.executable = "";
    return board;
}

void live_board_close(void *board)
{
    struct live_board *closed = board;
    close(closed->fd);
    g_free(closed->gone_ns);
    watch_free(closed->watch);
    g_clear_pointer(&closed->part, part_free);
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
    for (guint i = 0; i < part->pieces->len; i++) {
        const struct piece *piece = &g_array_index(part->pieces, struct piece, i);
        for (guint j = 0; j < piece->ranks->len; j++) {
            int64_t ended_ns = g_array_index(piece->ranks, struct part_rank, j).ended_ns;
            newest = ended_ns > newest_ns ? piece : newest;
            newest_ns = MAX(newest_ns, ended_ns);
        }
    }
    return newest;
}

// Places are numbered as they are first met, from the latest instant back.
static uint32_t place_number(struct live_run *run, const struct piece *piece, uint32_t *numbers,
                             uint32_t place)
{
    if (place > 0 && !numbers[place] && run->place_count < LIVE_MOST_PLACES) {
        run->places[run->place_count++] =
            g_array_index(piece->places, struct part_place, place - 1);
        numbers[place] = run->place_count;
    }
    return numbers[place];
}

static struct live_instant instant_of_moment(const struct piece *piece, const struct moment *moment,
                                             unsigned reach, uint64_t draw)
{
    struct live_instant instant = {moment_workers_from(moment, 0),
                                   moment_workers_from(moment, reach), .paused = moment->paused};
    for (uint32_t i = 0; i < moment->named_count && !instant.holder; i++) {
        const struct worker *worker = &moment->named[(draw + i) % moment->named_count];
        if (worker->reach < reach)
            continue;
        instant.holder = 1 + g_array_index(piece->ranks, struct part_rank, worker->rank).rank;
        instant.place = worker->place;
    }
    return instant;
}

static void thin_moments(const struct piece *piece, unsigned reach, struct live_run *run)
{
    struct codec reader = codec_reader(piece->moments->data, piece->moments->len);
    struct moment moment = {0};
    int64_t next_cell = piece->first_cell;
    for (uint32_t i = 0; i < run->instant_count; i++) {
        int64_t cell = cell_descend(run->level, run->first_cell + i, piece->level);
        for (; next_cell <= cell && reader.input != reader.input_end; next_cell++)
            moment_read(&reader, &moment, piece->ranks->len, piece->places->len);
        run->instants[i] = next_cell > cell
                               ? instant_of_moment(piece, &moment, reach, scramble((uint64_t)cell))
                               : (struct live_instant){0};
    }
    uint32_t numbers[PIECE_MOST_PLACES + 1] = {0};
    for (uint32_t i = run->instant_count; i-- > 0;)
        run->instants[i].place = place_number(run, piece, numbers, run->instants[i].place);
}

static void read_run(struct live_board *board, int64_t now_ns)
{
    g_autoptr(Part) part = part_new();
    part->node = board->config->node.name;
    part->opened_ns = board->owner.opened_ns;
    part->closed_ns = now_ns;
    part->clock_error_ns = (int64_t)(board->config->node.clock_difference_seconds * 1e9 / 2);
    board_read(board->fd, board->slot_count, board->gone_ns, part);

    // A slot that changes while it is read may make no sense that once.
    struct live_run *run = &board->run;
    const struct piece *piece = newest_piece(part);
    if (!piece || (part->unrecorded_ranks > 0 && piece->world_size == run->world_size &&
                   piece->ranks->len < run->ranks))
        return;
    *run = (struct live_run){piece->run,        piece->world_size,    piece->ranks->len,
                             piece->executable, piece->left_out != 0, .read_ns = now_ns};
    for (guint i = 0; i < piece->ranks->len; i++)
        run->ready_ns =
            MAX(run->ready_ns, g_array_index(piece->ranks, struct part_rank, i).ready_ns);
    run->level = level_fitting(piece->level, run->ready_ns, now_ns, LIVE_MOST_INSTANTS);
    run->first_cell = cell_from(run->level, run->ready_ns);
    run->instant_count = (uint32_t)(cell_from(run->level, now_ns) - run->first_cell);
    thin_moments(piece,
                 reach_covering(run->ranks == run->world_size ? 0 : 2 * part->clock_error_ns), run);
    g_clear_pointer(&board->part, part_free);
    board->part = g_steal_pointer(&part);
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
    state->run = board->run;
}
