// SPDX-License-Identifier: GPL-2.0-or-later
// What workviz-node makes of real processes' use, and of simulated cgroups and GPUs.
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "schema/abi/clock.h"
#include "spank/node/gpu_sharing.h"
#include "spank/node/program_name.h"
#include "tests/unit/support.h"

#define SECOND NS_PER_SECOND

TestSuite(use, .timeout = 60);

// This process stands for slurmstepd.
struct node {
    struct process_table *table;
    struct use_watch watch;
};

static struct node start_watching(void)
{
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    return (struct node){process_table_new(),
                         {.so_far.looked_ns = now_ns, .stepd = getpid(), .from_ns = now_ns}};
}

static double look(struct node *node)
{
    g_autoptr(GArray) stepds = g_array_new(false, false, sizeof(pid_t));
    cr_assert(process_table_update(node->table, g_array_append_val(stepds, node->watch.stepd)));
    use_watch_look(&node->watch, node->table, scratch_path(""), false, clock_ns(CLOCK_MONOTONIC));
    return (double)node->watch.so_far.use.cpu_ns / 1e9;
}

// Starts a child whose own child uses 0.2 s of CPU time and then sleeps; returns once it does. The
// grandchild dies with the child, which never waits for it.
static pid_t start_burner(void)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (fork() == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            while (clock_ns(CLOCK_PROCESS_CPUTIME_ID) < SECOND / 5) {
            }
            close(ends[1]);
        }
        close(ends[1]);
        pause();
        _exit(0);
    }
    close(ends[1]);
    cr_assert(read(ends[0], &(char){0}, 1) == 0 && close(ends[0]) == 0);
    return pid;
}

static void end(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

Test(use, keeps_the_cpu_time_of_children_that_nobody_waited_for_and_adds_what_follows)
{
    struct node node = start_watching();
    for (int round = 1; round <= 2; round++) {
        pid_t pid = start_burner();
        look(&node);
        end(pid);
        assert_near(look(&node), 0.2 * round, 0.04 * round);
    }
    cr_assert_eq(node.watch.so_far.use.program_count, 1);
    cr_assert(g_str_has_prefix(node.watch.so_far.use.programs[0].name.executable, "unit-tests"));
    process_table_free(node.table);
}

Test(use, counts_nothing_twice_after_a_restart)
{
    struct node node = start_watching();
    pid_t pid = start_burner();
    double before = look(&node);
    struct node restarted = start_watching();
    restarted.watch.so_far = node.watch.so_far;
    assert_near(before, 0.2, 0.04);
    assert_near(look(&restarted), before, 0.02);
    end(pid);
    process_table_free(node.table);
    process_table_free(restarted.table);
}

Test(use, is_unknown_for_a_step_that_was_not_watched)
{
    struct use_watch watch = {.stepd = 1};
    struct ticket ticket = {.waited.cpu_ns = SECOND};
    cr_assert_eq(use_watch_finish(&watch, &ticket, 60 * SECOND).known, 0);
    struct use brief = use_watch_finish(&watch, &ticket, SECOND / 2);
    cr_assert(brief.known == (USE_TOTALS | USE_STATES) && brief.cpu_ns == SECOND);
}

Test(use, bins_keep_the_total_as_they_widen)
{
    struct use use = {0};
    for (int i = 0; i < 100; i++)
        use_add_to_bins(&use, i * SECOND, (i + 1) * SECOND,
                        (struct use_bin){i < 48 ? SECOND : 0, 0});
    cr_assert(use.bin_ns == 4 * SECOND && use.bin_count == 25);
    cr_assert(use.bins[11].cpu_ns == 4 * SECOND && use.bins[12].cpu_ns == 0);
}

Test(cgroup, of_either_version_gives_the_whole_step_without_its_page_cache)
{
    const char *root = scratch_path("");
    scratch_file("fs/cgroup/s/job_7/step_0/user/cpu.stat", "usage_usec 2500000\nuser_usec 1\n");
    scratch_file("fs/cgroup/s/job_7/step_0/user/memory.stat",
                 "inactive_anon 9\nanon 1000\nfile 50000\nshmem 24\nshmem_thp 9\n");
    struct cgroup two = cgroup_find(root, "0::/s/job_7/step_0/user/task_3\n", "0::/own\n");
    cr_assert(cgroup_cpu_ns(&two) == 5 * SECOND / 2 && cgroup_memory_bytes(&two) == 1024);
    cgroup_clear(&two);

    scratch_file("fs/cgroup/cpuacct/slurm/job_7/step_batch/cpuacct.usage", "3000000000\n");
    scratch_file("fs/cgroup/memory/slurm/job_7/step_batch/memory.stat",
                 "rss 1\ntotal_cache 50000\ntotal_rss 2000\ntotal_rss_huge 9\ntotal_shmem 48\n");
    const char *groups = "4:memory:/slurm/job_7/step_batch/task_0\n"
                         "2:cpu,cpuacct:/slurm/job_7/step_batch/task_0\n0::/\n";
    struct cgroup one = cgroup_find(root, groups, "0::/\n");
    cr_assert(cgroup_cpu_ns(&one) == 3 * SECOND && cgroup_memory_bytes(&one) == 2048);
    cgroup_clear(&one);

    one = cgroup_find(root, groups, groups);
    cr_assert(!one.cpu && !one.memory, "a step that this daemon is in holds other work too");
}

Test(program_script, is_the_first_argument_that_is_no_option_and_never_code)
{
    static const char *const cases[][3] = {
        {"python3.11", "python -u -W ignore /a/train.py --key secret", "/a/train.py"},
        {"python3", "python3 -m mpi4py -m gpaw run", "gpaw"},
        {"python3", "python3 -c secret", ""},
        {"python3", "python3 - secret", ""},
        {"R", "R --no-echo --file=fit.R --args secret", "fit.R"},
        {"java", "java -cp lib -Xmx4g -jar tool.jar", "tool.jar"},
        {"lmp", "lmp secret", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) argv = g_strsplit(cases[i][1], " ", 0);
        cr_assert_str_eq(program_script(cases[i][0], (const char *const *)argv), cases[i][2]);
    }
}

Test(gpus, of_amd_are_read_from_sysfs_with_their_processes)
{
    scratch_file("class/kfd/kfd/topology/nodes/0/gpu_id", "0\n");
    scratch_file("class/kfd/kfd/topology/nodes/0/properties", "drm_render_minor 0\n");
    scratch_file("class/kfd/kfd/topology/nodes/1/gpu_id", "4242\n");
    scratch_file("class/kfd/kfd/topology/nodes/1/properties",
                 "simd_count 4\ndrm_render_minor 129\n");
    const char *busy = scratch_file("class/drm/renderD129/device/gpu_busy_percent", "73\n");
    scratch_file("class/drm/renderD129/device/mem_info_vram_used", "100\n");
    scratch_file("class/kfd/kfd/proc/55/vram_4242", "4096\n");
    scratch_file("class/kfd/kfd/proc/56/vram_4242", "0\n");
    struct gpus *gpus = gpus_open(scratch_path(""), "");
    struct gpu_reading reading;
    cr_assert(gpus && gpus_read(gpus, &reading) && reading.count == 1);
    cr_assert(reading.gpus->busy_share == 0.73 && reading.gpus->used_bytes == 100);
    cr_assert(reading.gpus->process_count == 1 && reading.gpus->processes[0] == 55);
    unlink(busy);
    cr_assert_not(gpus_read(gpus, &reading));
    gpus_close(gpus);
}

Test(gpus, work_of_an_ended_process_is_its_gpus_last_users_and_no_doubt_to_a_job_that_has_its_own)
{
    struct step steps[3] = {{.ticket = {.job_id = 1, .gpus = 1}, .energy.to_ns = 10 * SECOND},
                            {.ticket = {.job_id = 2, .gpus = 1}, .energy.to_ns = 10 * SECOND},
                            {.ticket = {.job_id = 3, .gpus = 1}, .energy.to_ns = 10 * SECOND}};
    struct gpu_reading first = {0, 2 * SECOND, 2, {{.busy_share = 1}, {.busy_share = 0}}};
    struct gpu_reading rest = {
        2 * SECOND, 10 * SECOND, 2, {{.busy_share = 0.5}, {.busy_share = 1}}};
    struct process_table *table = process_table_new();
    GList others = {.data = steps + 1, .next = &(GList){.data = steps + 2}};
    gpu_sharing_book(&(GList){.data = steps}, table, &first);
    gpu_sharing_book(&(GList){.data = steps, .next = &others}, table, &rest);
    struct use use = steps->use.so_far.use;
    gpu_sharing_finish(steps, &rest, &use);
    cr_assert(use.known == USE_GPUS && use.gpu_count == 1 && use.gpus->busy_ns == 6 * SECOND);
    process_table_free(table);
}

Test(gpus, work_of_no_known_process_is_the_only_holders_or_leaves_all_unknown)
{
    struct step steps[2] = {{.ticket = {.job_id = 1, .gpus = 1}, .energy.to_ns = 10 * SECOND},
                            {.ticket = {.job_id = 2, .gpus = 1}, .energy.to_ns = 10 * SECOND}};
    struct gpu_reading reading = {0, 10 * SECOND, 2, {{.busy_share = 0}, {.busy_share = 0.5}}};
    struct process_table *table = process_table_new();
    gpu_sharing_book(&(GList){.data = steps, .next = &(GList){.data = steps + 1}}, table, &reading);
    struct use use = steps->use.so_far.use;
    gpu_sharing_finish(steps, &reading, &use);
    cr_assert_eq(use.known, 0);

    gpu_sharing_book(&(GList){.data = steps}, table, &reading);
    use = steps->use.so_far.use;
    gpu_sharing_finish(steps, &reading, &use);
    cr_assert(use.known == USE_GPUS && use.gpu_count == 1 && use.gpus->busy_ns == 5 * SECOND);
    process_table_free(table);
}
