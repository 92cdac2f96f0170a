# SPDX-License-Identifier: GPL-2.0-or-later
# One shim for every language and MPI, under workviz run. $WORKVIZ_TEST_MPIS may name the prefixes
# of other MPIs, with spaces between; "PREFIX:abi" takes an MPICH's library for the standard ABI.
load helpers
load calls
load delays
: "${WORKVIZ_TEST_MPIS=}"

# Open MPI 5 takes the loopback interface only where there is no other.
on_loopback=(unshare -rn sh -c 'ip link set lo up && exec "$@"' -)

# each_mpi FUNCTION: calls it with $cc, $fortran and $mpirun set for each MPI.
each_mpi() {
    local mpi prefix
    for mpi in ${WORKVIZ_TEST_MPIS:-openmpi mpich}; do
        echo "with $mpi"
        prefix=${mpi%:abi}
        cc=("mpicc.$mpi") fortran=("mpif90.$mpi") mpirun=("mpirun.$mpi")
        [[ $mpi != /* ]] || cc=("$prefix/bin/mpicc" "-Wl,-rpath,$prefix/lib") fortran=("$prefix/bin/mpif90" "-Wl,-rpath,$prefix/lib") mpirun=("${on_loopback[@]}" "$prefix/bin/mpirun")
        [[ $mpi != *:abi ]] || cc+=(-mpi-abi) fortran=()
        [[ $mpi != /* ]] || unset OMPI_MCA_osc # Open MPI 5 has no pt2pt
        MPICH_CC=cc MPICH_FC=${FC:-gfortran} OMPI_CC=cc OMPI_FC=${FC:-gfortran} "$1"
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

# bats test_tags=each-mpi
@test "C, with each call counted once" {
    in_c() {
        "${cc[@]}" -o program "$workloads/imbalanced.c"
        finds_rank_1 6 ./program once 1 0.7
    }
    each_mpi in_c
}

# bats test_tags=each-mpi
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

# bats test_tags=each-mpi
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
    ((ways_run >= (${#WORKVIZ_TEST_MPIS} ? 1 : 3)))
}

# bats test_tags=each-mpi
@test "the table has each call that an MPI exports and that is not local, with its arguments" {
    in_table() {
        table_fits "${cc[@]}"
    }
    each_mpi in_table
}

@test "an MPI is known by its ABI whatever it calls itself, or else is named as the reason" {
    cc -xc -shared -fPIC -o renamed.so - <<'X'
#include <stdio.h>
int PMPI_Get_library_version(char *text, int *length) { *length = sprintf(text, "Vendor MPI 7\nBuilt today"); return 0; }
X
    measure_here mpirun.mpich -n 1 sh -c "LD_PRELOAD=\$LD_PRELOAD:$PWD/renamed.so imbalanced-mpich once 0 0"
    step_holds '.status == "complete" and .ranks == 1'

    # Simulated: it aborts if it is asked about a handle.
    cc -xc -shared -fPIC -o libvendor.so - <<'X'
#include <stdlib.h>
int PMPI_Init(void) { return 0; }
int MPI_Init(void) { return 0; }
int PMPI_Initialized(int *flag) { *flag = 1; return 0; }
int PMPI_Comm_rank(void) { abort(); }
int PMPI_Get_library_version(char *text, int *length) { *length = __builtin_sprintf(text, "Vendor MPI 7\nBuilt today"); return 0; }
X
    cc -o program -xc - -xnone "$PWD/libvendor.so" <<<'int MPI_Init(void); int main(void) { return MPI_Init(); }'
    measure_here ./program
    step_holds 'unknown("lost_seconds") and (.reason | startswith("Vendor MPI 7 is an MPI whose ABI"))'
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
