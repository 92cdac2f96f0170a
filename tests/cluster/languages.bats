# SPDX-License-Identifier: GPL-2.0-or-later
# One shim for every language and MPI, under workviz run. $WORKVIZ_TEST_MPIS may name the prefixes
# of further MPIs, with spaces between; "PREFIX:abi" takes an MPICH's library for the standard ABI.
load helpers
load calls
load delays

# each_mpi FUNCTION: calls it with $cc, $fortran and $mpirun set for each MPI.
each_mpi() {
    local mpi prefix
    for mpi in openmpi mpich ${WORKVIZ_TEST_MPIS-}; do
        echo "with $mpi"
        prefix=${mpi%:abi}
        cc=("mpicc.$mpi") fortran=("mpif90.$mpi") mpirun=("mpirun.$mpi")
        [[ $mpi != /* ]] || cc=("$prefix/bin/mpicc" "-Wl,-rpath,$prefix/lib") fortran=("$prefix/bin/mpif90" "-Wl,-rpath,$prefix/lib") mpirun=("$prefix/bin/mpirun")
        [[ $mpi != *:abi ]] || cc+=(-mpi-abi) fortran=()
        [[ $mpi != /* ]] || unset OMPI_MCA_osc # Open MPI 5 has no pt2pt
        "$1"
    done
}

# finds_rank_1 CALLS PROGRAM...: it is late.
finds_rank_1() {
    measure_here -- "${mpirun[@]}" -n 2 "${@:2}"
    step_holds ".ranks == 2 and .mpi_calls == $1 and .unfinished_ranks == 0"
    [[ -e $WORK_LOG ]] || grep '^[01] 2 ' <<<"$stderr" >"$WORK_LOG" # from Fortran
    take_delay
    step_holds ".culprits[0] | .rank == 1 and (.seconds | near(${delays[1]}))"
}

@test "C, with each call counted once" {
    in_c() {
        "${cc[@]}" -o program "$workloads/imbalanced.c"
        finds_rank_1 6 ./program once 1 0.7
    }
    each_mpi in_c
}

@test "Fortran's mpif.h, use mpi and use mpi_f08, with each call counted once" {
    in_fortran() {
        ((${#fortran[@]})) || return 0
        for binding in 0 1 2; do
            "${fortran[@]}" -DBINDING=$binding -o program "$workloads/late.F90"
            finds_rank_1 6 ./program
            [[ $output == 1 ]]
        done
    }
    each_mpi in_fortran
}

@test "the names that other Fortran compilers give" {
    cat >names.c <<'X'
void MPI_INIT(int *), mpi_pcontrol(int *, int *), mpi_pcontrol__(int *, int *), mpi_finalize__(int *);
int main(void) { int error; MPI_INIT(&error); mpi_pcontrol(&(int){0}, &error); usleep(500000); mpi_pcontrol__(&(int){1}, &error); mpi_finalize__(&error); }
X
    cc -include unistd.h -c names.c
    for mpi in openmpi mpich; do
        "mpif90.$mpi" -o program names.o
        measure_here -- "mpirun.$mpi" -n 1 ./program
        step_holds '.mpi_calls == 2 and .unfinished_ranks == 0 and .paused_seconds > 0.45'
    done
}

@test "large-count, persistent and partitioned calls and Sessions, in each MPI that has them" {
    ways_run=0
    in_mpi_4() {
        "${cc[@]}" -o ways "$workloads/ways.c"
        nm -D ways >imports
        for row in large:Allreduce_c:8 persistent:Pready:17 session:Session_init:10; do
            IFS=: read -r way call calls <<<"$row"
            grep -q "MPI_$call" imports || continue
            finds_rank_1 "$calls" ./ways "$way" 0.5
            ways_run=$((ways_run + 1))
        done
    }
    each_mpi in_mpi_4
    ((ways_run >= 3))
}

@test "the table has each call that an MPI exports and that is not local, with its arguments" {
    in_table() {
        table_fits "${cc[@]}"
    }
    each_mpi in_table
}

@test "workviz run exits as its command does, and keeps the user's preloads" {
    # shellcheck disable=SC2016 # for the other shell
    LD_PRELOAD=libm.so.6 run -3 --separate-stderr workviz run sh -c 'echo "$LD_PRELOAD"; exit 3'
    [[ $output == /*/libworkviz-shim.so:libm.so.6 && $stderr == *"Not measured"* ]]
    show workviz-*
    step_holds '.status == "not_measured" and .job_id == null'

    # shellcheck disable=SC2016
    run -137 workviz run --quiet -- sh -c 'kill -KILL $$'
    [[ -z $output ]]
    fails_with 2 "give a command" workviz run --trace
    run -127 workviz run -- ./absent
    [[ $output == *"./absent: No such file"* ]]
    run -3 workviz run --output /proc/x -- sh -c 'exit 3'
    [[ $output == *"/proc/x: "* ]]
}
