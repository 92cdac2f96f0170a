// SPDX-License-Identifier: GPL-2.0-or-later
// What workviz-node makes of real processes and of its own files.
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "schema/abi/drops.h"
#include "schema/base/file.h"
#include "schema/sensors/descendants.h"
#include "spank/node/checkpoint.h"
#include "spank/node/spool.h"
#include "spank/node/sweep.h"
#include "tests/unit/support.h"

#define SECOND NS_PER_SECOND

TestSuite(suspension, .timeout = 60);
TestSuite(spool, .timeout = 60);

static pid_t start_idler(void)
{
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        pause();
        _exit(0);
    }
    return pid;
}

static void send_signal(pid_t pid, int number)
{
    kill(pid, number);
    cr_assert_eq(waitpid(pid, NULL, number == SIGCONT ? WCONTINUED : WUNTRACED), pid);
}

// This process stands for slurmstepd.
static int64_t look(struct suspension_watch *step, int seconds)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_ptr_array_add(steps, step);
    return suspension_watch_look(steps, scratch_path(""), seconds * SECOND);
}

static struct suspension_watch own_step(void)
{
    return (struct suspension_watch){
        1, getpid(), .intervals = g_array_new(false, false, sizeof(struct interval))};
}

Test(suspension, needs_every_process_stopped_and_dates_from_the_first)
{
    pid_t tasks[] = {start_idler(), start_idler()};
    struct suspension_watch step = own_step();
    cr_assert_eq(look(&step, 100), INT64_MAX);
    pid_t other = tasks[step.pid == tasks[0]];

    send_signal(step.pid, SIGSTOP);
    cr_assert_eq(look(&step, 101), 201 * SECOND / 2, "its energy must wait");
    cr_assert(look(&step, 110) == INT64_MAX && step.intervals->len == 0);
    send_signal(step.pid, SIGCONT);
    look(&step, 200);

    send_signal(step.pid, SIGSTOP);
    look(&step, 201);
    send_signal(other, SIGSTOP);
    cr_assert(look(&step, 203) == INT64_MAX && suspension_lasts(&step));
    look(&step, 210);
    send_signal(step.pid, SIGCONT);
    look(&step, 211);
    cr_assert_eq(suspension_watch_finish(&step, 300 * SECOND), 10 * SECOND);

    send_signal(tasks[0], SIGKILL);
    send_signal(tasks[1], SIGKILL);
    g_array_unref(step.intervals);
}

Test(suspension, a_process_in_a_frozen_cgroup_is_stopped)
{
    g_autofree char *groups = file_read("/proc/self/cgroup", 1 << 16, NULL, NULL);
    const char *group = groups ? strstr(groups, "0::") : NULL;
    if (!group)
        cr_skip_test("this kernel has no cgroups of version 2");
    g_autofree char *events =
        g_strdup_printf("fs/cgroup%.*s/cgroup.events", (int)strcspn(group + 3, "\n"), group + 3);
    pid_t task = start_idler();
    scratch_file(events, "populated 1\nfrozen 1\n"); // simulated
    struct sysfs sysfs = {.root = scratch_path("")};
    while (descendant_state(&sysfs, task) != DESCENDANT_STOPPED) // until it sleeps
        g_usleep(1000);
    scratch_file(events, "populated 1\nfrozen 0\n");
    cr_assert_eq(descendant_state(&sysfs, task), DESCENDANT_RUNS);
    send_signal(task, SIGKILL);
    cr_assert_eq(descendant_state(&sysfs, task), DESCENDANT_GONE);
}

Test(process, a_rank_in_a_pid_namespace_of_its_own_is_found_by_its_id_there)
{
    if (unshare(CLONE_NEWPID) != 0)
        cr_skip_test("it takes root to make a PID namespace");
    pid_t task = start_idler();
    uint32_t namespace = process_namespace(task);
    struct live_rank live_ranks[] = {{.head = {.pid = 1, .pid_namespace = namespace}},
                                     {.head = {.pid = getpid(), .pid_namespace = namespace}},
                                     {.head = {.pid = 1, .pid_namespace = process_namespace(0)}}};
    process_translate(live_ranks, G_N_ELEMENTS(live_ranks));
    int own = open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC);
    cr_assert(setns(own, CLONE_NEWPID) == 0 && close(own) == 0);
    send_signal(task, SIGKILL);
    cr_assert(live_ranks[0].head.pid == task && live_ranks[1].head.pid == 0 &&
              live_ranks[2].head.pid == 1);
}

static struct config *scratch_config(void)
{
    struct config *config = config_new();
    config->node.run_dir = config->node.spool_dir = scratch_path("");
    return config;
}

static struct step *open_step(const struct config *config)
{
    struct ticket ticket = {TICKET_MAGIC, TICKET_VERSION, .slot_count = 1, .opened_ns = SECOND};
    scratch_bytes("1.0.1.ticket", (const char *)&ticket, sizeof ticket);
    return step_open(config, "1.0.1.ticket", NULL);
}

Test(step, whose_ticket_cannot_be_opened_just_now_has_not_ended)
{
    g_autoptr(Config) config = scratch_config();
    g_autoptr(GError) error = NULL;
    struct step *step = open_step(config);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    step_refresh(step, 2 * SECOND, &(struct port_reading){0}, &error);
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_error_has(error, "Too many open files");
    cr_assert_not(step_ended(step));
    step_free(step);
}

Test(sweep, leaves_a_step_of_another_release_alone_until_it_ends_and_then_counts_it)
{
    g_autoptr(Config) config = scratch_config();
    step_free(open_step(config));
    struct ticket ticket = {TICKET_MAGIC, TICKET_VERSION - 1, .slot_count = 1};
    const char *path = scratch_bytes("2.0.1.ticket", (const char *)&ticket, sizeof ticket);
    const char *board = scratch_file("2.0.1.board", "");
    int stepd = open(path, O_RDONLY | O_CLOEXEC);
    cr_assert_eq(flock(stepd, LOCK_EX), 0);
    sweep_node(config);
    cr_assert(access(path, F_OK) == 0 && access(board, F_OK) == 0);

    close(stepd);
    sweep_node(config);
    cr_assert(access(path, F_OK) != 0 && access(board, F_OK) != 0);
    cr_assert_eq(access(scratch_path("1.0.1.ticket"), F_OK), 0);
    cr_assert_eq(drops_read(config->node.run_dir).count, 1);
}

Test(checkpoint, gives_back_what_was_booked_and_one_cut_anywhere_does_no_harm)
{
    g_autoptr(Config) config = scratch_config();
    struct step *step = open_step(config);
    struct sample samples[SENSOR_COUNT] = {[SENSOR_RAPL] = {.read_ns = 5, .values = {77}}};
    step->energy.sums[SENSOR_RAPL] =
        energy_sum_new((struct sensor_facts){"rapl", .covers = COVERS_CPU});
    energy_sum_add(step->energy.sums[SENSOR_RAPL], (struct energy_span){0, SECOND, 300e6}, 0.5,
                   NAN);
    g_array_append_vals(step->suspension.intervals, &(struct interval){3, INT64_MAX}, 1);
    cr_assert(checkpoint_save(config->node.run_dir, samples, &(GList){.data = step}, NULL));
    step_free(step);

    size_t size = 0;
    g_autofree char *bytes = file_read(scratch_path("checkpoint"), 1 << 20, &size, NULL);
    for (size_t cut = size % 97; cut <= size; cut += 97) {
        g_autoptr(GHashTable) steps = g_hash_table_new(g_str_hash, g_str_equal);
        struct sample loaded[SENSOR_COUNT] = {0};
        step = open_step(config);
        g_hash_table_insert(steps, "1.0.1.ticket", step);
        scratch_bytes("checkpoint", bytes, (gssize)cut);
        checkpoint_load(config->node.run_dir, loaded, steps);
        cr_assert_eq(suspension_lasts(&step->suspension), cut == size);
        if (cut == size) {
            const struct energy_sum *sum = step->energy.sums[SENSOR_RAPL];
            cr_assert(loaded[SENSOR_RAPL].values[0] == 77 && sum->step_microjoules == 150e6);
            cr_assert_str_eq(sum->facts.name, "rapl");
        }
        step_free(step);
    }
}

Test(spool, takes_back_sound_parts_that_were_set_aside_and_sees_room_that_others_made)
{
    g_autoptr(Config) config = scratch_config();
    g_autoptr(Part) part = part_new();
    part->node_count = 1;
    g_autoptr(GBytes) bytes = part_encode(part, NULL);
    scratch_bytes("good.part.damaged", g_bytes_get_data(bytes, NULL),
                  (gssize)g_bytes_get_size(bytes));
    scratch_file("bad.part.damaged", "nonsense");
    config->node.spool_most_mib = 0.008; // two blocks
    struct spool *spool = spool_open(config);
    cr_assert(access(scratch_path("good.part"), F_OK) == 0 &&
              access(scratch_path("bad.part"), F_OK) != 0);

    cr_assert(spool_store(spool, "third", bytes, NULL) &&
              access(scratch_path("third.part"), F_OK) != 0);
    unlink(scratch_path("bad.part.damaged"));
    while (access(scratch_path("third.part"), F_OK) != 0) { // until it counts again
        cr_assert(spool_store(spool, "third", bytes, NULL));
        g_usleep(10000);
    }
    spool_close(spool);
}
