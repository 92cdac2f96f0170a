// SPDX-License-Identifier: GPL-2.0-or-later
#include "spank/node/step.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "schema/abi/board.h"
#include "schema/abi/clock.h"
#include "schema/base/clock_error.h"
#include "schema/base/file.h"
#include "schema/record/board_reader.h"
#include "spank/node/closing_folder.h"
#include "spank/node/gpu_sharing.h"
#include "spank/node/user_copy.h"

enum { MOST_COPY_FAILURES = 30 };

// Someone may be waiting for the user's copy, so after this it goes without names.
#define COPY_PATIENCE_NS (3 * NS_PER_SECOND / 2)

// O_NONBLOCK, as the board's owner could hold a lease on it.
static int open_file(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

bool ticket_read(const char *path, struct ticket *ticket, bool *abandoned, GError **error)
{
    int fd = open_file(path);
    if (fd < 0)
        return file_fail(error, path, errno);
    *abandoned = flock(fd, LOCK_SH | LOCK_NB) == 0;
    ssize_t size = pread(fd, ticket, sizeof *ticket, 0);
    int cause = errno;
    close(fd);

    if (size < 0)
        return file_fail(error, path, cause);
    if (size != sizeof *ticket || ticket->magic != TICKET_MAGIC ||
        ticket->version != TICKET_VERSION || ticket->slot_count > BOARD_MOST_SLOTS)
        return FAIL(error, "%s: not a ticket of version %d", path, TICKET_VERSION);
    return true;
}

static struct board_owner owner_of(const struct ticket *ticket)
{
    return (struct board_owner){ticket->uid, ticket->opened_ns, ticket->clock_offset_ns};
}

struct step *step_open(const struct config *config, const char *ticket_file, GError **error)
{
    const char *run_dir = config->node.run_dir;
    struct step *step = g_new0(struct step, 1);
    step->name = g_strndup(ticket_file, strlen(ticket_file) - strlen(TICKET_SUFFIX));
    step->ticket_path = g_build_filename(run_dir, ticket_file, NULL);
    step->board_path = g_strconcat(run_dir, "/", step->name, BOARD_SUFFIX, NULL);

    const struct ticket *ticket = &step->ticket;
    if (!ticket_read(step->ticket_path, &step->ticket, &(bool){false}, error)) {
        step_free(step);
        return NULL;
    }
    step->seen_ns = ticket->opened_ns;
    step->gone_ns = g_new0(int64_t, ticket->slot_count);
    step->watch = watch_new(owner_of(ticket), ticket->slot_count,
                            MAX((int64_t)(config->node.stall_seconds * 1e9), 1));
    step->energy = (struct consumer){
        .job_id = ticket->job_id,
        .cpus = ticket->probe ? 0 : MAX(ticket->cpus, 1),
        .script = ticket->step_id < 0,
        .measured = step_is_recorded(step),
        .from_ns = ticket->opened_ns - ticket->clock_offset_ns,
        .to_ns = INT64_MAX,
        .job_cores = ticket->job_cores,
        .suspensions = g_array_new(false, false, sizeof(struct interval)),
    };
    step->suspension = (struct suspension_watch){
        .job_id = ticket->job_id,
        .stepd = ticket->pid_namespace == process_namespace(0) ? ticket->stepd_pid : 0,
        .looked_ns = step->energy.from_ns,
        .intervals = step->energy.suspensions,
    };
    step->use = (struct use_watch){.so_far.looked_ns = step->energy.from_ns,
                                   .stepd = step->suspension.stepd,
                                   .from_ns = step->energy.from_ns};
    return step;
}

void step_free(struct step *step)
{
    g_free(step->name);
    g_free(step->ticket_path);
    g_free(step->board_path);
    g_free(step->closing_folder);
    g_free(step->gone_ns);
    g_clear_pointer(&step->part, part_free);
    naming_give_up(&step->naming);
    g_clear_pointer(&step->watch, watch_free);
    consumer_clear(&step->energy);
    cgroup_clear(&step->use.cgroup);
    g_clear_pointer(&step->energy.suspensions, g_array_unref);
    port_reading_clear(&step->first_ports);
    port_reading_clear(&step->last_ports);
    g_free(step);
}

bool step_ended(const struct step *step)
{
    return step->energy.to_ns != INT64_MAX;
}

bool step_has_board(const struct step *step)
{
    return step->ticket.slot_count > 0;
}

bool step_is_recorded(const struct step *step)
{
    return step_has_board(step) || !step->ticket.probe;
}

void step_note_ports(struct step *step, const struct port_reading *reading)
{
    if (!reading->whole || !step_has_board(step))
        return;
    if (!step->first_ports.ports && reading->at_ns >= step->energy.from_ns)
        port_reading_set(&step->first_ports, reading);
    if (!step->last_ports.ports && reading->at_ns >= step->energy.to_ns)
        port_reading_set(&step->last_ports, reading);
}

// A suspension begins when the ranks stop, two seconds before mpirun does.
static void watch_a_rank(struct step *step, int board)
{
    struct suspension_watch *suspension = &step->suspension;
    if (suspension->watches_rank || suspension->since_ns || !suspension->stepd)
        return;
    uint32_t slot = MIN(board_claimed(board), step->ticket.slot_count);
    while (slot > 0 && step->gone_ns[slot - 1])
        slot--;
    struct live_rank live;
    struct board_owner owner = owner_of(&step->ticket);
    if (slot == 0 || !live_rank_read(board, slot - 1, step->seen_ns, &live))
        return;
    process_translate(&live, 1);
    if (!process_read(&live.head, &owner, &(struct process){0}))
        return;
    suspension->pid = live.head.pid;
    suspension->watches_rank = true;
}

static void watch_ranks(struct step *step, const struct port_reading *ports)
{
    int fd = open_file(step->board_path);
    if (fd < 0)
        return;
    // This asks the kernel about each rank, which on a full node would be most of a pass.
    enum { RANKS_PER_SECOND = 32, MOST_SECONDS = 8 };
    if (step->seen_ns >= step->liveness_due_ns) {
        uint32_t seconds = board_claimed(fd) / RANKS_PER_SECOND;
        step->liveness_due_ns = step->seen_ns + MIN(seconds, MOST_SECONDS) * NS_PER_SECOND;
        board_note_gone(fd, step->ticket.slot_count, step->seen_ns, step->gone_ns);
    }
    watch_a_rank(step, fd);
    watch_look(step->watch, fd, step->seen_ns, step->gone_ns, ports);
    close(fd);
}

bool step_refresh(struct step *step, int64_t now_ns, const struct port_reading *ports,
                  GError **error)
{
    g_autoptr(GError) fault = NULL;
    struct ticket ticket = {0};
    bool abandoned = true;
    if (ticket_read(step->ticket_path, &ticket, &abandoned, &fault) && ticket.closed_ns != 0) {
        step->ticket = ticket;
    } else if (file_errno(fault) != 0 && file_errno(fault) != ENOENT) {
        return FAIL_WITH(error, &fault);
    } else if (abandoned) {
        step->cut_short = true;
        step->ticket.closed_ns = step->seen_ns;
    } else {
        step->seen_ns = MAX(step->seen_ns, now_ns + step->ticket.clock_offset_ns);
        if (step_has_board(step))
            watch_ranks(step, ports);
        return true;
    }
    step->noticed_ns = now_ns;
    step->energy.to_ns = step->ticket.closed_ns - step->ticket.clock_offset_ns;
    return true;
}

// The kernel's estimate where a time daemon keeps one, else half the site's figure for the
// difference between two nodes.
static int64_t clock_error_ns(const struct ticket *ticket, const struct config *config)
{
    struct timex clock = {0};
    int64_t error_ns = clock_estimated_error_ns(adjtimex(&clock), &clock);
    if (error_ns == 0)
        error_ns = (int64_t)(config->node.clock_difference_seconds * 1e9 / 2);
    return error_ns + ABS(ticket->clock_step_ns);
}

static struct part *part_of_ticket(const struct ticket *ticket, const struct config *config)
{
    struct part *part = part_new();
    part->cluster = config->cluster;
    part->node = part_string(part, ticket->node, sizeof ticket->node);
    part->job_id = ticket->job_id;
    part->step_id = ticket->step_id;
    part->uid = ticket->uid;
    part->gid = ticket->gid;
    part->node_index = ticket->node_index;
    part->node_count = ticket->node_count;
    part->task_count = ticket->task_count;
    part->cpus = ticket->cpus;
    part->opened_ns = ticket->opened_ns;
    part->closed_ns = ticket->closed_ns;
    part->clock_error_ns = clock_error_ns(ticket, config);
    return part;
}

// Returns how long they lasted.
static int64_t add_suspensions(struct step *step, struct part *part)
{
    int64_t total_ns = suspension_watch_finish(&step->suspension, step->energy.to_ns);
    int64_t offset_ns = step->ticket.clock_offset_ns;
    for (guint i = 0; i < step->suspension.intervals->len; i++) {
        struct interval own = g_array_index(step->suspension.intervals, struct interval, i);
        struct interval interval = {own.from_ns + offset_ns, own.to_ns + offset_ns};
        if (interval.from_ns < interval.to_ns)
            g_array_append_val(part->suspensions, interval);
    }
    return total_ns;
}

// A job holds whole nodes, unless it has only one.
static uint32_t node_share_ppm(const struct step *step, const struct config *config, int64_t run_ns)
{
    const struct ticket *ticket = &step->ticket;
    g_autofree char *partition = g_strndup(ticket->partition, sizeof ticket->partition);
    double cores = config_shape(config, partition).cores;
    if (isnan(cores))
        cores = (double)sysconf(_SC_NPROCESSORS_ONLN);
    double of_node =
        ticket->job_nodes > 1 || ticket->node_count > 1 ? 1 : fmin(ticket->job_cpus / cores, 1);
    double share = of_node * step->energy.held_ns / (double)MAX(run_ns, 1);
    return of_node > 0 && run_ns > 0 ? (uint32_t)CLAMP(1e6 * share + 0.5, 1, 1e6) : 0;
}

// Ports count only if they were read soon after each end of the step.
static void add_readings(struct step *step, const struct config *config, struct part *part)
{
    const struct consumer *consumer = &step->energy;
    int64_t length_ns = consumer->to_ns - consumer->from_ns;
    int64_t most_late_ns = MAX(length_ns / 100, MIN(length_ns / 4, NS_PER_SECOND));
    int64_t suspended_ns = add_suspensions(step, part);
    part->readings.node_share_ppm = node_share_ppm(step, config, length_ns - suspended_ns);
    if (energy_sums_finish(consumer->sums, length_ns, suspended_ns, &part->readings.energy))
        part->readings.energy.simulated = config->node.simulated_sensors;
    if (step->first_ports.ports && step->first_ports.at_ns - consumer->from_ns <= most_late_ns &&
        step->last_ports.ports && step->last_ports.at_ns - consumer->to_ns <= most_late_ns)
        ports_subtract(&step->first_ports, &step->last_ports, part->readings.ports, part->strings);
}

static void add_use(const struct step *step, const struct config *config,
                    const struct node_facts *node, struct part *part)
{
    part->use = use_watch_finish(&step->use, &step->ticket, step->energy.to_ns);
    gpu_sharing_finish(step, &node->gpus, &part->use);
    part->use.known |= config->node.simulated_sensors ? USE_SIMULATED : 0;
    part->awaits_gpus =
        part->use.known & USE_GPUS ? part->use.gpu_count > 0 : step->ticket.gpus > 0;
}

static void name_blocked_rank(const struct step *step, int board, struct part *part)
{
    EACH(const struct piece, piece, part->pieces) {
        EACH(const struct part_rank, rank, piece->ranks) {
            struct slot_head head;
            if (pread(board, &head, sizeof head, slot_offset(rank->slot)) == sizeof head &&
                head.pid == step->use.so_far.most_blocked_pid)
                part->use.most_blocked_rank = rank->rank + 1;
        }
    }
}

// False while it is worth holding the step back to try again.
static bool start_user_copy(struct step *step, const struct config *config, struct part *part,
                            int board, GError **error)
{
    g_autoptr(GError) fault = NULL;
    struct part_energy energy = part->readings.energy;
    if (!config->node.publish_watts)
        part->readings.energy = (struct part_energy){.source = "", .lack = LACK_PUBLISHED};
    closing_folder_add(step, part);
    user_copy_start(&step->ticket, part, board, &fault);
    part->readings.energy = energy;
    if (fault && ++step->copy_failures < MOST_COPY_FAILURES)
        return FAIL_WITH(error, &fault);
    if (fault)
        g_printerr("workviz-node: %s; giving up\n", fault->message);
    step->copied = true;
    return true;
}

static struct part *make_part(struct step *step, const struct config *config,
                              const struct node_facts *node, int board)
{
    struct part *part = part_of_ticket(&step->ticket, config);
    part->cut_short = step->cut_short;
    part->unprofiled = !step_has_board(step);
    part->array_job_id = step->array_job_id;
    part->array_task = step->array_task;
    add_readings(step, config, part);
    add_use(step, config, node, part);
    if (!node->has_sensor && part->readings.energy.lack == LACK_READINGS &&
        part->readings.energy.covered_ns == 0)
        part->readings.energy.lack = LACK_SENSOR;
    board_read(board, step->ticket.slot_count, step->gone_ns, part);
    name_blocked_rank(step, board, part);
    watch_finish(step->watch, board, part->closed_ns, &part->readings);
    return part;
}

GBytes *step_record(struct step *step, const struct config *config, const struct node_facts *node,
                    GError **error)
{
    int fd = open_file(step->board_path);
    if (fd < 0 && errno != ENOENT) {
        file_fail(error, step->board_path, errno);
        return NULL;
    }
    uint32_t claimed = board_claimed(fd);
    if (!step->part) {
        step->part = make_part(step, config, node, fd);
        naming_start(&step->naming, &step->ticket, step->part);
    }
    struct part *part = step->part;
    bool named = naming_is_over(&step->naming, part);
    bool copy_is_due =
        named || clock_ns(CLOCK_MONOTONIC) - step->naming.begun_ns > COPY_PATIENCE_NS;
    bool copied = step->copied || (copy_is_due && start_user_copy(step, config, part, fd, error));
    if (fd >= 0)
        close(fd);
    if (!copied || !named)
        return NULL;

    part_drop_activity(part);
    GBytes *bytes = part_encode(part, NULL);
    if (bytes)
        return bytes;
    // Too large to keep. The step is still reported, as partial.
    g_array_set_size(part->pieces, 0);
    part->unrecorded_ranks = claimed;
    return part_encode(part, error);
}

void step_remove_files(const struct step *step)
{
    unlink(step->board_path);
    unlink(step->ticket_path);
}
