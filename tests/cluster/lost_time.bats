# SPDX-License-Identifier: GPL-2.0-or-later
# From srun --workviz to a summary.
load helpers
load delays

@test "a planted delay is found, with its rank, node and place" {
    profile -N2 --ntasks-per-node=2 imbalanced fixed 2 1.5
    step_holds '.status == "complete" and .ranks == 4 and .nodes == 2 and .step_id == "0"'
    finds_delay 2
    step_holds '.culprits[0].node == "n2"'
    step_holds '.places[0].name | startswith("before MPI_Allreduce in iterate (imbalanced.c:")'
    step_holds '(.lost_fraction - .lost_seconds / .elapsed_seconds | fabs) < 1e-6'
    step_holds '.mpi_calls == 4 * 14 and .unfinished_ranks == 0'

    run -0 workviz job "$job.0"
    [[ $output == *"Lost "[1-9]"."*"rank 2 on n2"* ]]
}

@test "a straggler that rotates is found, and each rank gets its share" {
    measure -N2 -n4 imbalanced rotating 1.5
    take_delay
    step_holds ".lost_seconds | near($delay)"
    for rank in 0 1 2 3; do
        step_holds ".culprits[] | select(.rank == $rank).seconds | about(${delays[rank]})"
    done
    step_holds '.load_balance > 0.8'
}

@test "the same shim measures MPICH" {
    measure --mpi=pmi2 -N2 -n4 imbalanced-mpich once 1 1
    finds_delay 1
}

@test "a balanced program that only communicates reads under 5% lost" {
    measure -N2 -n4 imbalanced balanced 2
    step_holds '.status == "complete" and .lost_fraction < 0.05 and .communication_seconds > 1'
}

@test "calls of every kind give their results and are each counted once" {
    measure -N2 -n4 "$programs/call-kinds"
    step_holds ".mpi_calls == $output"
    measure --mpi=pmi2 -N2 -n4 "$programs/call-kinds-mpich"
    step_holds ".mpi_calls == $output"
}

@test "a step killed by scancel has its summary" {
    srun --workviz -N2 -n4 imbalanced hang 3 >out 2>/dev/null 3>&- &
    eventually grep hanging out
    sleep 1
    scancel --signal=KILL "$(last_job)"
    summarise
    step_holds '.status == "complete" and .unfinished_ranks == 4 and .lost_seconds > 0.9'
    step_holds '.culprits[0].rank == 3 and (.places[0].name | startswith("after MPI_Barrier in hang (imbalanced.c:"))'
}

@test "a program without MPI is not measured, and nothing unknown reads as zero" {
    profile -N2 sleep 1
    step_holds '.status == "not_measured" and .elapsed_seconds >= 1 and .culprits == []'
    step_holds 'unknown("ranks", "lost_seconds", "lost_fraction", "communication_seconds", "mpi_calls")'
}

@test "output and exit status are unchanged" {
    export EXIT_STATUS=3
    run -3 --separate-stderr srun --quiet -N2 -n4 imbalanced fixed 0 0.1
    local plain=$output
    run -3 --separate-stderr srun --quiet --workviz --workviz-wait=0 -N2 -n4 imbalanced fixed 0 0.1
    [[ $output == "$plain" && $output == "4 ranks, checksum 336" && $stderr != *workviz* ]]
}

@test "energy comes from Cray's counter on n1 and RAPL on n2, and is labelled simulated" {
    profile -w n1 sleep 2
    step_holds '(.mean_node_watts | near(400)) and .energy_source == "pm_counters" and .energy_simulated'
    profile -w n2 sleep 2
    step_holds '(.mean_node_watts | near(300)) and .energy_source == "rapl"'
    step_holds '.energy_joules / .elapsed_seconds | near(300)'
    run -0 workviz job "$job"
    [[ $output == *"simulated rapl"* ]]
}

@test "a step beside an unprofiled one gets its share of the energy, as an estimate" {
    srun -w n1 -c6 sh -c 'echo started; sleep 120' >out 2>/dev/null 3>&- &
    eventually grep started out
    profile -w n1 -c2 sleep 2
    step_holds '.energy_estimated and (.mean_node_watts | near(400))'
    step_holds '.energy_joules / .elapsed_seconds | near(100)'
}

@test "with no sensor, power is unknown" {
    "$top/etc/sandbox" stop "$SANDBOX" workviz-node-n1
    srun --workviz -w n1 -n2 imbalanced fixed 0 0.6
    workviz-node --node n1 --once --config "$(conf_with 's|sysfs_root:.*|sysfs_root: /nonexistent|')"
    summarise
    step_holds '.status == "complete" and unknown("energy_joules") and unknown("mean_node_watts")'
}
