// SPDX-License-Identifier: GPL-2.0-or-later
// The fields of a summary. From this table come its struct, its JSON, its columns in SQL, and the
// list in doc/formats.md, which doc/update-fields writes.
#pragma once

// X(kind, name, unit, COLUMN if the table `summary` has one for it or else DETAIL, help)
#define SUMMARY_FIELDS(X)                                                                          \
    X(NUMBER, job_id, "", DETAIL, "Slurm's id of the job")                                         \
    X(TEXT, job_label, "", DETAIL,                                                                 \
      "the job as its owner knows it, such as 6_1 or 9+1, if that is not `job_id`")                \
    X(NUMBER, attempt, "", DETAIL, "which run of a requeued job it is, from 1")                    \
    X(NUMBER, attempts, "", DETAIL, "how many runs that job had")                                  \
    X(TEXT, step_id, "", DETAIL, "as sacct writes it: 0, 0+1, batch")                              \
    X(TEXT, state, "", DETAIL, "Slurm's state of the step, or what ended its job")                 \
    X(TEXT, name, "", DETAIL, "the step's name in Slurm")                                          \
    X(TEXT, user, "", DETAIL, "the job's owner")                                                   \
    X(TEXT, account, "", COLUMN, "the job's account")                                              \
    X(TEXT, executable, "", COLUMN, "the file that the lowest rank of the largest run really ran") \
    X(STATUS, status, "", COLUMN, "`complete`, `partial` or `not_measured`")                       \
    X(TEXT, reason, "", DETAIL, "why it is not complete")                                          \
    X(FLAG, unprofiled, "", DETAIL, "it ran without the shim")                                     \
    X(FLAG, obstructed, "", DETAIL, "the shim could not follow one of its programs")               \
    X(NUMBER, start_time, "Unix time", COLUMN, "when the first node started it")                   \
    X(NUMBER, nodes, "", COLUMN, "the nodes that it ran on")                                       \
    X(NUMBER, node_hours, "node-hours", DETAIL, "its usage, as reports count it")                  \
    X(NUMBER, ranks, "", COLUMN, "the most that ran at once")                                      \
    X(NUMBER, threads, "", COLUMN, "likewise of OpenMP threads, if any were followed")             \
    X(NUMBER, runs, "", DETAIL, "how many MPI or OpenMP programs it ran")                          \
    X(NUMBER, unfinished_ranks, "", DETAIL, "ranks that did not complete `MPI_Finalize`")          \
    X(NUMBER, elapsed_seconds, "s", COLUMN, "from the first node's start to the last node's end")  \
    X(NUMBER, suspended_seconds, "s", DETAIL,                                                      \
      "time suspended, which every other figure leaves out")                                       \
    X(NUMBER, startup_seconds, "s", DETAIL, "time until the last rank left `MPI_Init`")            \
    X(NUMBER, productive_seconds, "s", DETAIL, "time in which most ranks worked")                  \
    X(NUMBER, lost_seconds, "s", COLUMN,                                                           \
      "time in which at least half of the ranks waited for the rest")                              \
    X(NUMBER, deadlock_seconds, "s", DETAIL,                                                       \
      "the part of the lost time in which all ranks were stuck")                                   \
    X(NUMBER, cpu_wait_seconds, "s", DETAIL,                                                       \
      "the part of the lost time that waits for a CPU could explain")                              \
    X(NUMBER, thread_lost_seconds, "s", DETAIL,                                                    \
      "the part of the lost time in which threads waited for their own team")                      \
    X(NUMBER, serial_seconds, "s", DETAIL, "the part of that between parallel regions")            \
    X(NUMBER, communication_seconds, "s", DETAIL, "time in which all ranks were inside MPI")       \
    X(NUMBER, unresolved_seconds, "s", DETAIL,                                                     \
      "time in which most ranks waited, but too briefly to blame a rank")                          \
    X(NUMBER, paused_seconds, "s", DETAIL,                                                         \
      "time for which `MPI_Pcontrol` stopped the measurement")                                     \
    X(NUMBER, margin_seconds, "s", DETAIL, "work this near to a wait is too short to blame")       \
    X(NUMBER, lost_fraction, "0 to 1", COLUMN, "the lost time over the elapsed time")              \
    X(NUMBER, lost_rank_seconds, "s", COLUMN, "the ranks' waiting in the lost time, summed")       \
    X(NUMBER, lost_share, "0 to 1", COLUMN, "that waiting as a share of the step's usage")         \
    X(NUMBER, stalled_share, "0 to 1", COLUMN, "the part of the lost share that was in a stall")   \
    X(NUMBER, waiting_share, "0 to 1", COLUMN,                                                     \
      "the share of the ranks' time in other waits, and in start-up")                              \
    X(NUMBER, thread_wait_share, "0 to 1", COLUMN,                                                 \
      "the part of the lost and waiting shares that is threads' waits outside MPI")                \
    X(NUMBER, role_ranks, "", DETAIL,                                                              \
      "ranks with a role of their own, which work less than the rest")                             \
    X(NUMBER, role_share, "0 to 1", COLUMN, "the part of the waiting share that is theirs")        \
    X(NUMBER, mpi_io_share, "0 to 1", COLUMN, "that in MPI-IO, outside the lost time")             \
    X(NUMBER, working_share, "0 to 1", COLUMN, "that in which they worked")                        \
    X(NUMBER, load_balance, "0 to 1", DETAIL, "the ranks' mean working time over the longest")     \
    X(NUMBER, communication_efficiency, "0 to 1", DETAIL,                                          \
      "the longest working time over the run's length")                                            \
    X(NUMBER, parallel_efficiency, "0 to 1", DETAIL, "the product of those two")                   \
    X(NUMBER, mpi_calls, "", DETAIL, "over all ranks, without queries such as `MPI_Comm_rank`")    \
    X(NUMBER, mpi_io_seconds, "s", DETAIL, "time in MPI-IO, summed over ranks")                    \
    X(TEXT, calls_left_out, "", DETAIL,                                                            \
      "the groups of calls that were not measured, with commas between")                           \
    X(NUMBER, cpus, "", DETAIL,                                                                    \
      "that Slurm gave it on those of its nodes that it has a record of")                          \
    X(NUMBER, cpu_seconds, "s", COLUMN, "the CPU time of all its processes")                       \
    X(NUMBER, blocked_seconds, "s", COLUMN,                                                        \
      "the time for which their threads were blocked on files")                                    \
    X(NUMBER, runnable_seconds, "s", COLUMN, "that for which they had a CPU, or waited for one")   \
    X(NUMBER, holder_blocked_share, "0 to 1", COLUMN,                                              \
      "the share of the lost time that the first culprit's blocked time could explain")            \
    X(NUMBER, idle_nodes, "", COLUMN, "nodes on which it did nothing")                             \
    X(NUMBER, read_bytes, "B", COLUMN, "read from storage")                                        \
    X(NUMBER, written_bytes, "B", COLUMN, "written to storage")                                    \
    X(NUMBER, peak_memory_bytes, "B", COLUMN, "the sum of its nodes' peaks")                       \
    X(NUMBER, node_memory_bytes, "B", COLUMN, "the largest of those peaks")                        \
    X(NUMBER, gpu_busy_seconds, "s", COLUMN, "the time for which GPUs worked for it, summed")      \
    X(NUMBER, gpus_used, "", COLUMN, "how many did so for 1% of its time")                         \
    X(NUMBER, gpus_simulated, "", COLUMN, "1 if they were simulated")                              \
    X(NUMBER, energy_joules, "J", COLUMN, "the step's share of its nodes' energy")                 \
    X(NUMBER, mean_node_watts, "W", COLUMN, "the mean power of one of its nodes")                  \
    X(NUMBER, peak_node_watts, "W", DETAIL, "the highest power of any of them")                    \
    X(NUMBER, lost_energy_joules, "J", DETAIL, "its energy times its lost share")                  \
    X(NUMBER, gpu_energy_joules, "J", DETAIL, "the part of its energy that GPUs drew")             \
    X(NUMBER, energy_coverage, "0 to 1", DETAIL, "the share of its time that the sensors covered") \
    X(TEXT, energy_reason, "", DETAIL, "why its energy is unknown")                                \
    X(TEXT, energy_source, "", DETAIL, "the sensors that were read, or `slurm`")                   \
    X(TEXT, energy_covers, "", DETAIL, "the parts of a node that they measure")                    \
    X(FLAG, energy_simulated, "", COLUMN, "the sensors were simulated")                            \
    X(FLAG, energy_estimated, "", DETAIL,                                                          \
      "the energy is a share of what a node drew for several steps")                               \
    X(TEXT, network_scope, "", DETAIL,                                                             \
      "`node`: the ports' counters hold the traffic of all jobs there")                            \
    X(NUMBER, rdma_sent_bytes, "B", DETAIL, "sent by its nodes over RDMA")                         \
    X(NUMBER, rdma_received_bytes, "B", DETAIL, "received by them over RDMA")                      \
    X(NUMBER, ip_sent_bytes, "B", DETAIL, "sent by its nodes over IP")                             \
    X(NUMBER, ip_received_bytes, "B", DETAIL, "received by them over IP")                          \
    X(NUMBER, port_errors, "", DETAIL, "errors on their ports")                                    \
    X(PORTS, ports, "", DETAIL,                                                                    \
      "`{node, name, kind, sent_bytes, received_bytes, sent_packets, received_packets, errors, "   \
      "error_counters}`, those with errors first, then the busiest")                               \
    X(NODES, node_use, "", DETAIL,                                                                 \
      "`{node, cpus, cpu_seconds, blocked_seconds, peak_memory_bytes, watts}`, the least busy "    \
      "first; of more than 32, an even sample")                                                    \
    X(GPUS, gpus, "", DETAIL,                                                                      \
      "likewise `{node, index, busy_share, peak_memory_bytes, memory_bytes}` of the GPUs that it " \
      "had open")                                                                                  \
    X(PROGRAMS, programs, "", DETAIL,                                                              \
      "up to 8 of `{name, script, share}`: what its usage goes to, largest first")                 \
    X(CULPRITS, culprits, "", DETAIL,                                                              \
      "up to 10 of `{rank, node, seconds, thread}`: those waited for, worst first")                \
    X(PLACES, places, "", DETAIL,                                                                  \
      "up to 10 of `{name, label, seconds}` and a site: where they were, worst first")             \
    X(PLACES, hot_functions, "", DETAIL,                                                           \
      "likewise the functions in which they used more CPU time than the others")                   \
    X(FLAG, samples_refused, "", DETAIL, "a node did not allow the samples that those need")       \
    X(FLAG, names_stored, "", DETAIL, "its nodes have looked up the names of its sites")           \
    X(CALLS, calls, "", DETAIL,                                                                    \
      "up to 10 MPI calls as `{name, count, seconds}`, summed over ranks, longest first")          \
    X(CALLS, kernels, "", DETAIL, "the same for Kokkos kernels")                                   \
    X(CALLS, regions, "", DETAIL, "the same for Kokkos and Caliper regions")                       \
    X(FINDINGS, findings, "", DETAIL,                                                              \
      "`{kind, cause, severity, core_seconds, evidence, text}` and a site")                        \
    X(SERIES, productive_timeline, "%", DETAIL,                                                    \
      "the productive part of each of 48 equal slices of the step")                                \
    X(SERIES, lost_timeline, "%", DETAIL, "the lost part of each slice")                           \
    X(SERIES, communication_timeline, "%", DETAIL, "the part of each slice in communication")      \
    X(SERIES, working_timeline, "%", DETAIL, "the ranks at work in each slice")                    \
    X(SERIES, busy_timeline, "CPUs", DETAIL, "how many were busy in each slice")                   \
    X(SERIES, blocked_timeline, "", DETAIL,                                                        \
      "how many threads were blocked on files in each slice")                                      \
    X(SERIES, watts_timeline, "W", DETAIL, "a node's mean power in each slice")
