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

@test "a deadlock is lost time, and is told apart from a rank that computes for ever" {
    hang -N2 -n2 troubled deadlock
    sleep 2
    kill_and_look
    finds_only stall 'All ranks were inside MPI, as in a deadlock. Waiting: rank 0 on n1 and 1 more in MPI_Recv'
    step_holds '.deadlock_seconds > 1.9 and .communication_seconds < 1 and .lost_share >= 0.999 * .deadlock_seconds / .elapsed_seconds'
    summarise
    local share
    share=$(jq -e .steps[0].lost_share <<<"$json")
    json=$(workviz worst -n 10000 --format json)
    holds ".steps[] | select(.step == \"$job.0\") | .lost_percent | near(100 * $share)"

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
    finds_only stall 'for [23].[0-9] s, from .* into the run.*Outside MPI: rank 1 on n1.*then went on'
}

is_stopped() {
    [[ $(ps -o state= -p "$1") == T ]]
}

@test "a job that is suspended has the lost time and findings that it would have had otherwise" {
    local pid late stopped
    restart_node n1 'stall_seconds: 1.5' 'sample_seconds: 0.2'
    hang -N2 --ntasks-per-node=2 troubled metered "$PWD/enough"
    read -r _ pid <out
    sleep 1
    scontrol suspend "$job"
    eventually is_stopped "$pid"
    sleep 4
    scontrol resume "$job"
    sleep 1
    touch enough
    eventually copy_is_whole
    eventually grep -E '^[0-9.]+ [0-9.]+$' out
    read -r late stopped < <(tail -n 1 out)
    step_holds "(.lost_seconds - $late | fabs) < 1 and (.suspended_seconds - $stopped | fabs) < 1"
    step_holds ".elapsed_seconds - .startup_seconds < $late + 3 and .calls[0].seconds < 3 * ($late + 1)"
    finds_only straggler 'waited for rank 1 on n1'
}
