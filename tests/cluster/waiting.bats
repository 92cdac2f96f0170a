# SPDX-License-Identifier: GPL-2.0-or-later
# Ways of waiting, and of not being measured.
load helpers
load delays

setup_file() {
    for name in ways threads; do
        mpicc.openmpi -pthread -o "$BATS_FILE_TMPDIR/$name" "$workloads/$name.c"
        mpicc.mpich -pthread -o "$BATS_FILE_TMPDIR/$name-mpich" "$workloads/$name.c"
    done
}
ways=$BATS_FILE_TMPDIR/ways
threads=$BATS_FILE_TMPDIR/threads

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

@test "MPI-IO that a rank does alone is work, and what all do together is not lost" {
    measure_here mpirun.mpich -n 2 "$ways-mpich" io 0.4
    finds_delay 1
    step_holds '.mpi_io_seconds > 4 * 0.4 and .communication_seconds > 0.3 and .mpi_calls == 2 * 12'
}

@test "ranks wait inside collective MPI-IO" {
    measure_here mpirun.mpich -n 2 "$ways-mpich" collective-io 0.15
    finds_delay 1
    step_holds '[.places[].name | capture("before (?<call>MPI_File_[a-z_]*)").call] | unique | length >= 7'
}

@test "ranks wait on whichever thread calls MPI, and any thread pauses them" {
    measure_here mpirun.openmpi -n 2 "$threads" turns 0.8
    finds_delay 1
    step_holds '.load_balance < 0.7 and (.places | any(.function == "exchange") and any(.function == "meet"))'
    measure_here --trace -- mpirun.mpich -n 2 "$threads-mpich" paused 0.8
    finds_delay 1
    step_holds '.paused_seconds > 0.05 and (.calls[] | select(.name == "MPI_Barrier").count == 2 * 11)'
}

@test "a thread that only listens, or sends a heartbeat, does not make its rank wait" {
    for way in listener poller heartbeat; do
        OMPI_MCA_osc=sm measure_here mpirun.openmpi -n 2 "$threads" "$way" 1
        finds_delay 1
    done
    step_holds '.places[0].function == "meet"'
}

@test "calls of several threads at once are each counted, and later waits are seen" {
    measure_here mpirun.mpich -n 2 "$threads-mpich" crowd 1
    finds_delay 1
    step_holds '.calls[] | select(.name == "MPI_Recv").count == 2 * 4 * 20000'
}

@test "a wait ends when an error handler leaves it by longjmp or an exception" {
    mpicxx.openmpi -O1 -pthread -DOMPI_SKIP_MPICXX -o escapes "$workloads/escapes.cpp"
    measure_here mpirun.openmpi -n 2 ./escapes 0.2
    finds_delay 1
    step_holds '.mpi_calls == 2 * 10 and .unfinished_ranks == 0'
}

@test "a step whose ranks spawn others is partial, and says why" {
    measure_here mpirun.openmpi -n 1 "$ways" spawn 0
    step_holds '.status == "partial" and unknown("lost_seconds") and (.reason | contains("MPI_Comm_spawn"))'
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
