# SPDX-License-Identifier: GPL-2.0-or-later
# Each finding, planted in a real job; stalls.bats has the rest. RDMA ports are simulated.
load readings

setup_file() {
    build_troubled
}

one_cpu() {
    taskset -pc $$ | grep -o '[0-9]*$'
}

@test "a healthy run raises no finding" {
    measure -N2 --ntasks-per-node=2 troubled healthy
    step_holds '.status == "complete" and .findings == []'
}

@test "the same rank or node each time is a straggler, and one that moves is imbalance" {
    measure -N2 --ntasks-per-node=2 troubled late 2
    finds_only straggler 'waited for rank 2 on n2, mostly before MPI_Barrier in iterate'
    measure -N2 --ntasks-per-node=2 troubled late 2 3
    finds_only straggler 'waited for ranks on node n2.*--exclude=n2'
    measure -N2 -n6 -m plane=5 troubled rotating
    step_holds '.culprits | map(.node) | sort == ["n1", "n1", "n1", "n1", "n1", "n2"]'
    step_holds 'all(.findings[]; .kind != "straggler") and any(.findings[]; .text | contains("not the same few"))'
}

@test "checkpoints are one rank's work, and ranks that share a CPU lack CPUs: neither is imbalance" {
    measure -N2 --ntasks-per-node=2 troubled checkpoints
    finds_only serial_phase 'in [4-8] stretches.* only rank 0 on n1 worked'
    measure_here -- taskset -c "$(one_cpu)" mpirun.openmpi --oversubscribe --bind-to none -n 4 troubled spinning
    step_holds '.cpu_wait_seconds > .lost_seconds / 2 and all(.findings[]; .kind != "imbalance")'
    run -0 workviz show copy
    [[ $output == *"ranks lacked CPUs"* && ${output,,} != *imbalanc* ]]
}

@test "messages over TCP beside an idle RDMA port are a slow transport, and bound by communication" {
    plant_rdma_port n1
    plant_rdma_port n2
    measure -N2 -n2 troubled exchange
    finds slow_transport 'over TCP/IP .lo on n1. while active RDMA ports .mlx5_0/1. carried 0 B'
    finds communication_bound 'all ranks were inside MPI at once'
}

@test "more ranks or threads than their CPUs are oversubscribed" {
    local cpu
    cpu=$(one_cpu)
    measure -w n1 -n9 --overcommit troubled healthy
    finds oversubscribed 'On n1, 9 ranks ran on the [0-9] CPUs? that Slurm gave'
    (($(env -u OMP_NUM_THREADS nproc) > 1)) || skip "nothing can be bound on one CPU"
    measure -w n1 -n2 taskset -c "$cpu" troubled healthy
    finds oversubscribed 'On n1, 2 ranks were bound to 1 CPU'
    measure -w n1 -n1 taskset -c "$cpu" troubled threads
    finds_only oversubscribed 'threads kept each other off its 1 CPU, and waited for a CPU'
}
