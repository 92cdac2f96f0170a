// SPDX-License-Identifier: GPL-2.0-or-later
#include "schema/record/board_reader.h"

#include <fcntl.h>
#include <unistd.h>

#include "schema/base/order.h"
#include "schema/record/mark_counter.h"
#include "schema/record/meeting_counter.h"
#include "schema/record/spot_counter.h"
#include "schema/record/suspension.h"

// The runs of one board share this many moments, so that a script of many runs leaves a small part.
enum { BOARD_MOMENTS = 8 * MARK_COUNT, RUN_LEAST_MOMENTS = 64 };

struct member {
    uint64_t run;
    uint32_t world_size;
    bool solo;
    bool has_team; // whose threads are counted
    struct part_rank rank;
};

uint32_t board_claimed(int fd)
{
    struct board_header header;
    return pread(fd, &header, sizeof header, 0) == sizeof header ? header.claimed : 0;
}

// A step may outlast the release that began it.
static bool has_own_version(int fd)
{
    struct board_header header;
    return pread(fd, &header, sizeof header, 0) == sizeof header && header.version == BOARD_VERSION;
}

bool board_slot_held(int fd, uint32_t index)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = slot_offset(index), .l_len = 1};
    return fcntl(fd, F_OFD_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

void board_note_gone(int fd, uint32_t slot_count, int64_t now_ns, int64_t *gone_ns)
{
    uint32_t count = MIN(board_claimed(fd), slot_count);
    for (uint32_t i = 0; i < count; i++) {
        // A slot is claimed a moment before it is locked, and written only after.
        struct slot_head head;
        if (!gone_ns[i] && !board_slot_held(fd, i) &&
            pread(fd, &head, sizeof head, slot_offset(i)) == sizeof head &&
            head.stage != SLOT_EMPTY && !board_slot_held(fd, i))
            gone_ns[i] = now_ns;
    }
}

// Slots are claimed in order of time, so where a launch has several ranks of one number, the
// second belongs to its second run.
static uint64_t run_of(const struct slot_head *head, GArray *earlier)
{
    uint64_t run = scramble(scramble(head->launch) + (head->solo ? 0 : head->world_size));
    EACH(const struct member, other, earlier)
        if (other->run == run && other->rank.rank == head->rank)
            run = scramble(run + 1);
    return run;
}

static int by_run_and_rank(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    return a->run != b->run ? ORDER(a->run, b->run) : ORDER(a->rank.rank, b->rank.rank);
}

static GArray *read_members(int fd, uint32_t count, const int64_t *gone_ns, const struct part *part)
{
    GArray *members = g_array_new(false, false, sizeof(struct member));
    for (uint32_t i = 0; i < count; i++) {
        struct slot_head head;
        struct member member = {0};
        if (pread(fd, &head, sizeof head, slot_offset(i)) != sizeof head ||
            !rank_outline(&head, part, gone_ns[i] ? gone_ns[i] : part->closed_ns, &member.rank))
            continue;
        member.rank.slot = i;
        member.run = run_of(&head, members);
        member.world_size = head.world_size;
        member.solo = head.solo && head.world_size == 1;
        g_array_append_val(members, member);
    }
    g_array_sort(members, by_run_and_rank);
    return members;
}

// Sets the piece's level and first cell, and returns its count of moments.
static size_t choose_cells(struct piece *piece, const struct member *members, size_t count,
                           int64_t most_moments)
{
    int64_t first_ready_ns = INT64_MAX;
    int64_t last_ready_ns = 0;
    int64_t ended_ns = 0;
    for (size_t i = 0; i < count; i++) {
        first_ready_ns = MIN(first_ready_ns, members[i].rank.ready_ns);
        last_ready_ns = MAX(last_ready_ns, members[i].rank.ready_ns);
        ended_ns = MAX(ended_ns, members[i].rank.ended_ns);
    }
    piece->level = level_fitting(LEVEL_FINEST, first_ready_ns, ended_ns, most_moments);
    piece->first_cell = cell_of(piece->level, last_ready_ns);
    return (size_t)(cell_of(piece->level, ended_ns) - piece->first_cell + 1);
}

static void add_spots(struct spot_counter *counter, const struct slot *slot, struct team team)
{
    // A nested team's threads are not sampled, and so have no time in any spot.
    static const struct spots none = {.state = SAMPLING_ON};
    spot_counter_add(counter, slot, &slot->spots);
    for (uint32_t i = 1; i < team.size; i++)
        spot_counter_add(counter, slot, team.lanes[i].spots.state ? &team.lanes[i].spots : &none);
}

// Returns how many of the run's members could be read.
static uint32_t read_piece(int fd, const struct teams *teams, const struct member *members,
                           size_t count, int64_t most_moments, struct part *part)
{
    struct piece *piece = part_add_piece(part);
    piece->world_size = members->world_size;
    piece->run = members->run;
    // A run that is all here shares one clock, and must not be confused with one on another node.
    bool whole = count == piece->world_size;
    if (whole)
        piece->run = scramble(piece->run + (uint64_t)part->opened_ns) + g_str_hash(part->node);

    size_t moment_count = choose_cells(piece, members, count, most_moments);
    struct mark_counter *counter = mark_counter_new(
        part, piece, moment_count, reach_covering(whole ? 0 : 2 * part->clock_error_ns));
    struct spot_counter *spots = spot_counter_new(part);
    g_autoptr(GArray) meetings = g_array_new(false, false, sizeof(struct meetings));
    struct part_call calls[CALL_COUNT] = {0};
    struct slot *slot = g_new(struct slot, 1);
    for (size_t i = 0; i < count; i++) {
        struct part_rank rank = members[i].rank;
        if (members[i].world_size != piece->world_size ||
            pread(fd, slot, sizeof *slot, slot_offset(rank.slot)) != sizeof *slot ||
            !rank_complete(slot, piece->level, &rank, calls))
            continue;
        suspension_discount(part->suspensions, slot, &rank, calls);
        const char *executable = part_string(part, slot->executable, sizeof slot->executable);
        piece->executable = piece->ranks->len == 0 ? executable : piece->executable;
        struct program_name name = program_name_of(executable, "");
        use_program(&part->use, &name)->rank_ns +=
            members[i].solo ? 0 : rank.ended_ns - rank.begun_ns;
        g_array_append_val(piece->ranks, rank);
        piece->left_out |= slot->left_out;
        struct team team = members[i].has_team ? team_read(teams, slot, &rank, piece->level)
                                               : (struct team){1, NULL};
        mark_counter_add(counter, slot, team);
        add_spots(spots, slot, team);
        if (!whole) {
            struct meetings placed = mark_counter_place_meetings(counter, slot);
            g_array_append_val(meetings, placed);
        }
        g_free(team.lanes);
    }
    g_free(slot);
    mark_counter_finish(counter);
    spot_counter_finish(spots, piece);
    if (meetings->len > 0)
        meetings_gather(meetings, part, piece);

    for (enum call call = 0; call < CALL_COUNT; call++) {
        calls[call].name = call_name(call);
        if (calls[call].count > 0)
            g_array_append_val(piece->calls, calls[call]);
    }
    uint32_t read = piece->ranks->len;
    if (read == 0)
        g_array_set_size(part->pieces, part->pieces->len - 1);
    return read;
}

static guint run_end(const GArray *members, guint first)
{
    const struct member *all = (const struct member *)members->data;
    guint end = first;
    while (end < members->len && all[end].run == all[first].run)
        end++;
    return end;
}

// A process without MPI has nothing to show unless its threads count. Returns how many such go.
static uint32_t choose_teams(GArray *members, struct teams *teams, const struct part *part)
{
    struct member *all = (struct member *)members->data;
    for (guint first = 0, end = 0; first < members->len; first = end) {
        end = run_end(members, first);
        for (guint i = first; i < end; i++)
            teams_add_rank(teams, &all[i].rank, end - first, part);
    }
    guint before = members->len;
    guint kept = 0;
    for (guint i = 0; i < before; i++) {
        all[i].has_team = teams_count(teams, all[i].rank.slot, part);
        if (all[i].has_team || !all[i].solo)
            all[kept++] = all[i];
    }
    return before - g_array_set_size(members, kept)->len;
}

static void read_board(int fd, uint32_t slot_count, bool with_threads, const int64_t *gone_ns,
                       struct part *part)
{
    uint32_t claimed = board_claimed(fd);
    uint32_t readable = has_own_version(fd) ? MIN(claimed, slot_count) : 0;
    g_autoptr(GArray) array = read_members(fd, readable, gone_ns, part);
    struct teams *teams = teams_new(fd, with_threads ? slot_count : 0);
    part->unrecorded_ranks = claimed - choose_teams(array, teams, part);
    const struct member *members = (const struct member *)array->data;

    int64_t runs = 1;
    for (guint i = 1; i < array->len; i++)
        runs += members[i].run != members[i - 1].run;
    int64_t most_moments = CLAMP(BOARD_MOMENTS / runs, RUN_LEAST_MOMENTS, MARK_COUNT);

    obstacles_read(fd, &part->obstacles);
    for (guint first = 0, end = 0; first < array->len; first = end) {
        end = run_end(array, first);
        part->unrecorded_ranks -=
            read_piece(fd, teams, members + first, end - first, most_moments, part);
    }
    teams_free(teams);
    if (part->pieces->len > 0)
        part->obstacles.names[OBSTACLE_IMAGE][0] = '\0';
}

void board_read(int fd, uint32_t slot_count, const int64_t *gone_ns, struct part *part)
{
    read_board(fd, slot_count, true, gone_ns, part);
}

void board_read_ranks(int fd, uint32_t slot_count, const int64_t *gone_ns, struct part *part)
{
    read_board(fd, slot_count, false, gone_ns, part);
}
