# SPDX-License-Identifier: GPL-2.0-or-later
# Stalls and serial phases, planted in real jobs. RDMA ports are simulated.
load readings

setup_file() {
    build_troubled
}

@test "a stream reader that hangs is named, with its place and the silent network" {
    hide_loopback
    plant_rdma_port n1
    plant_rdma_port n2
    hang -N2 --ntasks-per-node=2 troubled stream
    sleep 4
    scancel "$job"
    eventually copy_is_whole
    finds_only stall 'Waiting: rank 1 on n1 and 2 more in MPI_Bcast'
    finds stall 'Outside MPI: rank 0 on n1, last seen after MPI_Bcast in open_stream .troubled.c:[0-9]+., using no CPU'
    finds stall 'The network was silent .at most 0 B/s a node., active RDMA ports included.*try its TCP transport'
    step_holds '.findings[0].text | contains("deadlock") | not'

    summarise
    finds stall 'in open_stream'
    workviz job "$job" | grep 'No rank completed an MPI call'
}

@test "a deadlock is told apart from a rank that computes for ever" {
    hang -N2 -n2 troubled deadlock
    sleep 2
    kill_and_look
    finds_only stall 'All ranks were inside MPI, as in a deadlock. Waiting: rank 0 on n1 and 1 more in MPI_Recv'

    hang -N2 -n2 troubled partition
    sleep 3.5
    kill_and_look
    finds_only stall 'Outside MPI: rank 1 on n2, last seen after MPI_Barrier.*using [0-9]+% of a CPU'
}

@test "one stretch of work is a serial phase, or a stall past the site's setting" {
    measure -N2 --ntasks-per-node=2 troubled serial 1.5
    finds_only serial_phase 'only rank 1 on n1 worked, mostly before MPI_Allreduce in main'

    restart_node n1 'stall_seconds: 1.5' 'sample_seconds: 0.2'
    measure -w n1 -n2 troubled serial 3
    finds_only stall 'for [23].[0-9] s, from .* into the run.*Outside MPI: rank 1 on n1'
}

@test "a job that is suspended for longer than the setting has no stall" {
    restart_node n1 'stall_seconds: 1.5' 'sample_seconds: 0.2'
    hang -w n1 -n2 troubled steady
    scontrol suspend "$job"
    sleep 4.5 # Slurm stops the tasks up to two seconds after it warns them
    scontrol resume "$job"
    sleep 1
    kill_and_look
    step_holds 'all(.findings[]; .kind != "stall")'
}
