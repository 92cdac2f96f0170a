// SPDX-License-Identifier: GPL-2.0-or-later
#include "reporter/model/finding_kinds.h"

#include "reporter/model/finding.h"

#define RANK "rank {rank}[ on {node}]"
#define CPU_USE                                           \
    "[{?stopped}, stopped by a signal or a debugger"      \
    "|{?idle}, [{?in_io}blocked in I/O and ]using no CPU" \
    "|, using {cpu_share} of a CPU]"

const struct finding_list finding_lists[] = {
    {"late", RANK, ", "},
    {"waiting", "[" RANK "[{?more_ranks} and {more_ranks} more]|{ranks} rank{s}] in {call}", ", "},
    {"outside", RANK "[, last seen {place}]" CPU_USE, "; "},
    {0},
};

// Each of these three gives a row's first sentence and the rest.
#define WAS "[{?ongoing}is|was]"
#define STALL(advice)                                                                              \
    "No rank [{?nodes_missing}on the nodes that reported ][{?ongoing}has ]completed an MPI call "  \
    "[{?until_end}in the last|for] {seconds}"                                                      \
    "[{?ongoing}|{?until_end} before the ranks were ended|, from {start_seconds} into the run].",  \
        "[{?all_in_mpi} All ranks [{?ongoing}are|were] inside MPI"                                 \
        "[{?like_deadlock}, as in a deadlock].]"                                                   \
        "[{?waiting_ranks} Waiting:[ {waiting}][{?more_waiting}, {more_waiting} in other calls].]" \
        "[{?outside_ranks} Outside MPI: "                                                          \
        "[{outside}[{?more_outside}; and {more_outside} more]|{outside_ranks} more].]"             \
        "[ Rank {rank} [{?ongoing}waits|waited][ {place}]" CPU_USE ".]"                            \
        "[{?ended_ranks} Already ended: {ended_ranks} rank{s}.]"                                   \
        "[{?network_silent} The network " WAS " silent (at most {bytes_per_second}/s a node)"      \
        "[{?has_rdma}, active RDMA ports included]."                                               \
        "|{?rdma_silent} RDMA " WAS " silent, with up to {bytes_per_second}/s a node on other "    \
        "interfaces."                                                                              \
        "| The network " WAS " in use, at up to {bytes_per_second}/s a node.] " advice

#define CROWDED(what, advice)                                                \
    "On {node}, " what "[, and waited for a CPU {queued_share} of the time]" \
    "[{?more_nodes}; CPUs were short on {more_nodes} more node{s}].",        \
        " " advice

#define FOR_A_TIME "For {seconds} ({step_share} of the step)"
#define WRITE_TOGETHER \
    "Read and write less often, or from all ranks at once (MPI-IO, parallel HDF5)."
#define UNLESS_CPUS_LACKED(advice)                                                                 \
    " [The late ranks lacked CPUs, which could explain {cpu_wait_seconds} of the lost time. Give " \
    "each rank a CPU of its own, and check what else runs on the node."                            \
    "|One rank was blocked on files for {blocked_seconds} of the lost time. " WRITE_TOGETHER       \
    "|The late ones spent {hot_seconds} more than the others in {hot_function}. Share that work "  \
    "more "                                                                                        \
    "evenly."                                                                                      \
    "|" advice "]"
#define WAITED_FOR(whom, blame, advice)                                         \
    FOR_A_TIME " [{?half_waited}half of the ranks|most ranks] waited for " whom \
               "[, mostly {place}].",                                           \
        " " blame "." UNLESS_CPUS_LACKED(advice)

#define WHY_A_RANK_IS_LATE                                                                       \
    "Why is not measured: it may be input or output done for all, more to compute, or a slower " \
    "CPU. Look first at what runs there."
#define WAITED_FOR_MANY                                                                        \
    WAITED_FOR("[the others, mostly the same ones each time, such as {late}"                   \
               "|a few[{?late_ranks_change}, but not the same few each time]]",                \
               "Load balance over the whole run is {balance_share}",                           \
               "Why is not measured: the work may be uneven, or ranks be disturbed."           \
               "[{?late_ranks_change} Synchronising less often lets one rank's delay overlap " \
               "another's.]")
#define ALL_IN_MPI                                                                         \
    FOR_A_TIME " all ranks were inside MPI at once[; {call} took the longest, in {calls} " \
               "call{s}]."

#define IN_MPI(what) \
    "Ranks spent {waiting_share} of the CPU time that counts " what ", most of it in step {step}."

#define SCRIPTS_CPUS "[{?first_node}the {cpus} CPU{s} on its first node|its {cpus} CPU{s}]"
#define SIMULATED "[{?simulated}simulated ]"
#define FASTER_FILES                                                                              \
    "Read and write in larger pieces and less often, without syncing each; or use a faster file " \
    "system, such as the node's own disk."
#define WHY_IDLE                                                                                   \
    " [{?queued}Its threads often waited for a CPU: check how they are bound (--cpu-bind, "        \
    "OMP_PROC_BIND), and what else runs on the node.|It used too few threads or ranks, or slept, " \
    "or waited for [{?files_seen}|files or ]the network.]"

// Most rows have no line to paste.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
static const struct finding_kind kinds[] = {
    {"stall", "went_on", SEVERITY_WARNING,
     STALL("The run then went on. If that work, input or output is meant to take so long, there "
           "is no fault.")},
    {"stall", "outside_mpi", SEVERITY_CRITICAL,
     STALL("Look at the code that follows that place, or take a backtrace there with gdb -p.")},
    {"stall", "computing", SEVERITY_CRITICAL,
     STALL("That may be a long computation, or a loop that does not end; gdb -p or perf top -p "
           "will show which.")},
    {"stall", "blocked", SEVERITY_CRITICAL,
     STALL("[{?rdma_silent}Find what it blocks on (gdb -p). If that is a stream or staging "
           "library, its RDMA transport may only look available: try its TCP transport."
           "|Find what it blocks on, such as a file, a lock or a stream (gdb -p).]")},
    {"stall", "start_up", SEVERITY_CRITICAL,
     STALL("Check that every task starts, and that srun's --mpi suits this MPI.")},
    {"stall", "nodes_missing", SEVERITY_CRITICAL,
     STALL("Look at the other nodes first: these ranks may wait for them.")},
    {"stall", "ranks_ended", SEVERITY_CRITICAL,
     STALL("Find out why those ended: the others may wait for them.")},
    {"stall", "file_io", SEVERITY_CRITICAL,
     STALL("Check the file system, and that all ranks make the same calls on the file.")},
    {"stall", "transfer", SEVERITY_CRITICAL,
     STALL("It may be a very large transfer, or a link that is slow.")},
    {"stall", "deadlock", SEVERITY_CRITICAL,
     STALL("Check that each receive has its send, and that all ranks call the same collectives in "
           "the same order; if they do, try another transport.")},

    {"oversubscribed", "overcommitted", SEVERITY_WARNING,
     CROWDED("{ranks} ranks ran on the {cpus} CPU{s} that Slurm gave the step",
             "Ask for a CPU for each rank, and leave out --overcommit or --oversubscribe.")},
    {"oversubscribed", "binding", SEVERITY_WARNING,
     CROWDED("{ranks} ranks were bound to {cpus} CPU{s} between them",
             "Check --cpu-bind, and any taskset or numactl in front of the program.")},
    {"oversubscribed", "small_node", SEVERITY_WARNING,
     CROWDED("{ranks} ranks shared the node's {cpus} CPU{s}",
             "Run no more ranks on a node than it has CPUs.")},
    {"oversubscribed", "threads", SEVERITY_WARNING,
     CROWDED("a process's {threads} threads kept each other off its {cpus} CPU{s}",
             "Give srun a --cpus-per-task that matches OMP_NUM_THREADS.")},
    {"oversubscribed", "late_ranks", SEVERITY_WARNING, WAITED_FOR_MANY},

    {"slow_transport", "tcp_beside_rdma", SEVERITY_WARNING,
     "The nodes sent {ip_bytes} over TCP/IP ({ip_port} on {node}) while active RDMA ports "
     "({rdma_port}) carried {rdma_bytes} of RDMA traffic.",
     " The counters are node-wide. Check UCX_TLS, FI_PROVIDER and OMPI_MCA_btl, and that this MPI, "
     "or its container, has RDMA support."},
    {"slow_transport", "port_errors", SEVERITY_WARNING,
     "Errors rose on port {port} of {node} during the step ([{counters}|not named])"
     "[{?more_ports}, and on {more_ports} more].",
     " The counters are node-wide, and retries can slow messages there. Report the port to the "
     "site, and meanwhile run with --exclude={node}."},
    {"slow_transport", "saturated_counter", SEVERITY_NOTE,
     "An error counter of port {port} of {node} has stopped at its maximum ({counters}), so the "
     "port's errors during the step cannot be counted.",
     " Ask the site to check the link and reset its counters."},

    {"serial_phase", "one_rank", SEVERITY_WARNING,
     FOR_A_TIME ", in [{?recurring}{stretches} stretches, the first|one stretch from] "
                "{start_seconds} into the run, only [" RANK "|one rank] worked[, mostly {place}].",
     UNLESS_CPUS_LACKED("What it did is not measured; often it is input, a checkpoint or "
                        "partitioning. See whether that can be shared among the ranks, or overlap "
                        "their work.")},
    {"straggler", "rank", SEVERITY_WARNING,
     WAITED_FOR("{late}", "That rank has {blame_share} of the blame", WHY_A_RANK_IS_LATE)},
    {"straggler", "ranks", SEVERITY_WARNING,
     WAITED_FOR("{late}[{?more_late} and {more_late} more]",
                "Those ranks have {blame_share} of the blame", WHY_A_RANK_IS_LATE)},
    {"straggler", "node", SEVERITY_WARNING,
     WAITED_FOR("ranks on node {node}",
                "That node has {blame_share} of the blame, with {rank_share} of the ranks",
                "Run again with --exclude={node}: if the delay goes, report the node; if it moves, "
                "it is in what those ranks do.")},
    {"imbalance", "late_ranks", SEVERITY_WARNING, WAITED_FOR_MANY},

    {"thread_imbalance", "late_threads", SEVERITY_WARNING,
     FOR_A_TIME " threads waited for [thread {thread}[ of rank {rank}]|a few of their own team]"
                "[, mostly {place}].",
     " [Threads lacked CPUs, which could explain {cpu_wait_seconds} of the lost time. Give each a "
     "CPU of its own.|If the work is uneven, try schedule(dynamic), or smaller tasks; if they "
     "queue "
     "for a lock, hold it for less.]"},
    {"serial_share", "one_thread", SEVERITY_WARNING,
     FOR_A_TIME
     " one of [{?in_ranks}a rank's ]{threads} threads worked alone, outside any parallel "
     "region[, mostly {place}].",
     " Make that code parallel too, or use fewer threads[{?in_ranks} and more ranks]."},

    {"communication_bound", "cpu_waits", SEVERITY_WARNING, ALL_IN_MPI,
     " The ranks waited for a CPU {queued_share} of the time, which may be why."},
    {"communication_bound", "file_io", SEVERITY_WARNING, ALL_IN_MPI,
     " That is input or output, so look at the file system and at how much is written or read."},
    {"communication_bound", "messages", SEVERITY_WARNING, ALL_IN_MPI,
     " It may help to use fewer ranks or a larger problem, to send fewer and larger messages, or "
     "to overlap them with work."},
    {"communication_bound", "set_up", SEVERITY_WARNING, ALL_IN_MPI, ""},

    {"unmeasured", "obstacle", SEVERITY_NOTE,
     FOR_A_TIME " no MPI program was seen, but one could have been missed: {reason}.", ""},
    {"subset", "asked_for", SEVERITY_NOTE,
     "Only {traced_ranks} of the run's {ranks} ranks are analysed.", ""},
    {"clocks_unaligned", "no_collective", SEVERITY_NOTE,
     "The ranks share no collective call, so their clocks could not be aligned.",
     " They are taken to have started within {margin_ms} ms of each other."},

    // Those of a whole job.
    {"out_of_memory", "killed", SEVERITY_CRITICAL, "It ran out of memory.",
     " Ask for more, or spread the problem over more nodes. How much more it needs is not known.",
     "#SBATCH --mem={memory}"},
    {"timed_out", "limit", SEVERITY_CRITICAL, "It timed out after {seconds}.",
     " Unless it restarts from a checkpoint, its work is lost: give it a longer --time, or have it "
     "write checkpoints."},
    {"timed_out", "hung", SEVERITY_CRITICAL, "It hung, and timed out after {seconds}.",
     " A longer --time would not help."},
    {"failed_at_once", "exit", SEVERITY_CRITICAL, "It failed within {seconds} of its start.",
     " Look in its output for a missing module, file or option."},
    {"unused_nodes", "no_step", SEVERITY_WARNING,
     "Its script ran on the first of its {nodes} nodes, and Slurm started nothing on the others.",
     " Start an MPI program with srun or mpirun. Any other program can use only one node:",
     "#SBATCH --nodes=1"},
    {"unused_nodes", "small_steps", SEVERITY_WARNING,
     "It never ran on more than {used_nodes} of its {nodes} nodes at once.",
     " Give srun all of the nodes, or ask for fewer:", "#SBATCH --nodes={used_nodes}"},
    {"unused_nodes", "idle_tasks", SEVERITY_WARNING,
     "It never had work on more than {used_nodes} of its {nodes} nodes at once: its tasks on the "
     "others did nothing.",
     " Check that the program spreads its work over its tasks, or ask for fewer nodes:",
     "#SBATCH --nodes={used_nodes}"},
    {"unused_gpus", "none", SEVERITY_WARNING, "It did not use its {gpus} " SIMULATED "GPU{s}.",
     " Check that the program is built for GPUs and told to use them. Otherwise leave out --gpus "
     "and --gres, and run on nodes without."},
    {"unused_gpus", "some", SEVERITY_WARNING,
     "It never used more than {used_gpus} of its {gpus} " SIMULATED "GPU{s} at once.",
     " Give each task a GPU of its own (--gpus-per-task=1), or ask for fewer:",
     "#SBATCH --gpus={used_gpus}"},
    {"starved_gpus", "seldom_busy", SEVERITY_WARNING,
     "The {used_gpus} " SIMULATED "GPU{s} that it used had work {busy_share} of the time.",
     " [{?cpu_bound}Its CPUs were all busy, so more of them may keep the GPUs fed."
     "|{?io_bound}It spent much of its time blocked on files; try reading from a local disk."
     "|Give them larger batches or a larger problem, or run several cases on each.]"},
    {"too_many_threads", "step", SEVERITY_WARNING,
     "Step {step} had {runnable_mean} threads ready to run on average, on {cpus} CPU{s}.",
     " They take turns, which slows any that wait for each other. Ask for more CPUs, or run fewer "
     "processes or threads:",
     "export OMP_NUM_THREADS={task_cpus}"},
    {"io_bound", "files", SEVERITY_WARNING,
     "Step {step} was blocked on files for {blocked_share} of the time in which it was active"
     "[, and read {read_bytes} and wrote {written_bytes}].",
     " " FASTER_FILES},
    {"io_bound", "many_steps", SEVERITY_WARNING,
     "Its steps were blocked on files for {blocked_share} of the CPU time that counts.",
     " " FASTER_FILES},
    {"io_bound", "one_rank", SEVERITY_WARNING,
     IN_MPI("waiting in MPI, mainly for one rank that was blocked on files"), " " WRITE_TOGETHER},
    {"serial_script", "script", SEVERITY_WARNING,
     "Its script started no step, and kept one of " SCRIPTS_CPUS " busy.",
     " If the program uses MPI, put srun in front of it. If it has threads, tell it to use them. "
     "Otherwise ask for one CPU:",
     "#SBATCH --ntasks=1 --cpus-per-task=1"},
    {"idle_cpus", "script", SEVERITY_WARNING,
     "Its script started no step, and kept {busy_mean} of " SCRIPTS_CPUS " busy on average.",
     WHY_IDLE},
    {"idle_cpus", "whole_job", SEVERITY_WARNING,
     "It kept {busy_mean} of its {cpus} CPU{s} busy on average.",
     " Without its steps, the reason is not known."},
    {"idle_cpus", "one_thread", SEVERITY_WARNING,
     "Each task of step {step} had {task_cpus} CPUs, and kept about one busy.",
     " If the program has no threads, ask for --cpus-per-task=1. If it uses OpenMP:",
     "export OMP_NUM_THREADS={task_cpus}"},
    {"idle_cpus", "small_step", SEVERITY_WARNING,
     "Step {step} took {cpus} of the job's {job_cpus} CPUs, and the others stood idle.",
     " Give srun more tasks, or ask for fewer CPUs. From Slurm 22.05, srun may need its own "
     "--cpus-per-task."},
    {"idle_cpus", "asleep", SEVERITY_WARNING,
     "Step {step} kept {busy_mean} of its {cpus} CPU{s} busy on average.", WHY_IDLE},
    {"idle_cpus", "between_steps", SEVERITY_WARNING, "Its CPUs stood idle while no step ran.",
     " Move what the script does between its steps to a small job of its own, or run more steps "
     "side by side."},
    {"idle_tail", "farm", SEVERITY_WARNING,
     "After the last of its {steps} steps had started, most CPUs stood idle for {seconds}.",
     " Start the longest tasks first, or run them as a job array."},
    {"mpi_waits", "late_ranks", SEVERITY_WARNING,
     IN_MPI("waiting in MPI, mainly for a few late ranks"),
     " Share the work more evenly: that step's findings name the ranks and the code."},
    {"mpi_waits", "messages", SEVERITY_WARNING, IN_MPI("waiting in MPI"),
     " Fewer ranks, or a more even load, may take little longer."},
    {"mpi_waits", "stall", SEVERITY_CRITICAL,
     IN_MPI("waiting in MPI, mainly while none of them got on"), ""},
    {"mpi_waits", "file_io", SEVERITY_WARNING, IN_MPI("in MPI, mainly for input and output"),
     " Write less, or less often."},
    {"thread_waits", "team", SEVERITY_WARNING,
     "Threads waited for {waiting_share} of the CPU time that counts, mainly for each other, and "
     "most of all in step {step}.",
     " Fewer threads may take little longer. That step's findings name the code."},
    {"memory_request", "over_need", SEVERITY_NOTE,
     "It used {used_share} of the memory that it asked for.",
     " With less it may start sooner, and leaves room for others:", "#SBATCH --mem={memory}"},
    {"memory_request", "nearly_full", SEVERITY_NOTE,
     "It used {used_share} of the memory that it asked for.",
     " A slightly larger run could run out:", "#SBATCH --mem={memory}"},
    {"time_limit", "over_need", SEVERITY_NOTE, "It used {used_share} of its time limit.",
     " With a shorter one it may start sooner:", "#SBATCH --time={limit}"},
    {"time_limit", "nearly_reached", SEVERITY_NOTE, "It used {used_share} of its time limit.",
     " Unless it stops by the clock, a slightly slower run would time out."},
    {0},
};

const struct finding_kind *finding_kinds_of_jobs(void)
{
    return finding_kind_named("out_of_memory", "killed");
}

bool finding_kind_exists(const char *kind)
{
    for (const struct finding_kind *row = kinds; row->kind; row++)
        if (strcmp(kind, row->kind) == 0)
            return true;
    return false;
}

const struct finding_kind *finding_kind_named(const char *kind, const char *cause)
{
    for (const struct finding_kind *row = kinds; row->kind; row++)
        if (g_strcmp0(kind, row->kind) == 0 && g_strcmp0(cause, row->cause) == 0)
            return row;
    return NULL;
}
