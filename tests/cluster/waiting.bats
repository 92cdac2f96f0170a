# SPDX-License-Identifier: GPL-2.0-or-later
# Ways of waiting, and of not being measured.
load helpers
load delays

setup_file() {
    mpicc.openmpi -o "$BATS_FILE_TMPDIR/ways" "$workloads/ways.c"
    mpicc.mpich -o "$BATS_FILE_TMPDIR/ways-mpich" "$workloads/ways.c"
}
ways=$BATS_FILE_TMPDIR/ways

@test "waiting by polling is waiting, and polling between work is work" {
    measure -N2 -n4 imbalanced polling 2 1.5
    finds_delay 2
    step_holds '.productive_seconds > 0.3 and .load_balance < 0.7'
}

@test "each kind of poll loses the time that a blocking wait does" {
    # Were one of the nine to count as work, 0.3 s would be missing.
    measure --mpi=pmi2 -n2 "$ways-mpich" polls 0.3
    take_delay
    step_holds ".culprits[0] | .rank == 1 and (.seconds - ${delays[1]} | fabs) < 0.2"
}

@test "MPI-IO is work, and is timed apart" {
    measure --mpi=pmi2 -n2 "$ways-mpich" io 1
    step_holds '.mpi_io_seconds > 1 and .mpi_io_seconds < 1.5 and .mpi_calls == 2 * 8'
    step_holds '.culprits[0] | .rank == 1 and (.seconds | about(1))'
}

@test "time paused by MPI_Pcontrol is neither work nor lost" {
    measure -n2 "$ways" paused 0.7
    finds_delay 1
    step_holds '.paused_seconds > 0.65 and .paused_seconds < 1.4 and .unfinished_ranks == 0'
    step_holds '.calls[] | select(.name == "MPI_Barrier").count == 4'
    step_holds '.load_balance | about(0.5)'
    step_holds 'unknown("lost_share")'
}

@test "a user or a site can leave out groups of calls, and the summary says so" {
    WORKVIZ_LEAVE_OUT=io,nonblocking measure --mpi=pmi2 -n2 "$ways-mpich" io 0.1
    step_holds '.calls_left_out == "nonblocking,io" and .mpi_calls == 2 * 3 and unknown("mpi_io_seconds") and .lost_share > 0'

    plugin_arguments leave_out=collective
    measure -n2 imbalanced fixed 0 0
    step_holds '.calls_left_out == "collective" and .mpi_calls == 2 * 2 and unknown("lost_share")'

    WORKVIZ_LEAVE_OUT=colective measure true
    [[ $stderr == *"no group of calls"* ]]
}

@test "frequent short calls that do not block are all counted, though only some are timed" {
    measure -n1 "$ways" frequent 0
    step_holds '.calls[] | select(.name == "MPI_Irecv") | .count == 100000 and .seconds > 100000 * 5e-9'
}
