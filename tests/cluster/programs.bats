# SPDX-License-Identifier: GPL-2.0-or-later
# The shim inside programs of many kinds.
# shellcheck disable=SC2016 # single quotes are for other shells
load helpers
load delays

setup_file() {
    mpicc.openmpi -o "$BATS_FILE_TMPDIR/ways" "$workloads/ways.c"
}
ways=$BATS_FILE_TMPDIR/ways

@test "Python, which loads MPI late and with local scope, is measured" {
    measure -N2 -n2 /usr/bin/python3 -c '
import time
from mpi4py import MPI
MPI.COMM_WORLD.Barrier()
time.sleep(MPI.COMM_WORLD.rank)
began = time.monotonic()
MPI.COMM_WORLD.Barrier()
if MPI.COMM_WORLD.rank == 0: print(time.monotonic() - began)'
    step_holds ".culprits[0] | .rank == 1 and (.seconds | about($output))"
    step_holds '.executable | contains("python")'
}

@test "threads' calls are counted, children stay inert, and no signal handler is added" {
    mpicc.mpich -pthread -o awkward "$workloads/awkward.c"
    local plain
    plain=$(srun --mpi=pmi2 ./awkward)
    measure --mpi=pmi2 ./awkward
    [[ $output == "$plain" && $output == "child 0,"* ]]
    step_holds '.mpi_calls == 2002 and .unfinished_ranks == 0 and .parallel_efficiency >= 0'
}

@test "a program that probes for MPI, or has a serial stub of it, runs unchanged" {
    cc -xc -o probe - <<<'extern int MPI_Init() __attribute__((weak)); int main(void) { return MPI_Init != 0; }'
    cc -xc -shared -fPIC -o libstub.so - <<<'int MPI_Barrier(void) { return 42; }'
    cc -xc -shared -fPIC -o libsolver.so - -L. -lstub -Wl,-rpath,"$PWD" <<<'int MPI_Barrier(void); int solve(void) { return MPI_Barrier(); }'
    srun --workviz ./probe
    run -0 --separate-stderr srun --workviz /usr/bin/python3 -c '
import ctypes
solver = ctypes.CDLL("./libsolver.so")
from mpi4py import MPI
MPI.COMM_WORLD.Barrier()
print(solver.solve())'
    [[ $output == 42 ]]
}

@test "with the shim in only some ranks, the program runs and the step is partial" {
    measure -N2 -n4 sh -c '[ "$SLURM_PROCID" != 1 ] || unset LD_PRELOAD; exec imbalanced fixed 0 0'
    [[ $output == "4 ranks, checksum 336" ]]
    step_holds '.status == "partial" and (.reason | startswith("3 of 4 ranks were recorded")) and unknown("lost_seconds")'
}

@test "a program is measured though a library starts before libc, as valgrind's does" {
    cc -xc -shared -fPIC -Wl,-z,initfirst -o first.so /dev/null
    LD_PRELOAD=$PWD/first.so measure -n1 imbalanced once 0 0
    step_holds '.mpi_calls == 3'
}

@test "a task whose own program cannot take the shim runs without it, and the step says why" {
    local teller='char *getenv(const char *); int puts(const char *);
        int main(void) { puts(getenv("LD_PRELOAD") ? "shim" : "none"); return 5; }'
    cc -xc -o plain - <<<"$teller"
    cc -xc -static -o static - <<<"$teller"
    musl-gcc -xc -o musl - <<<"$teller"
    cc -xc -fsanitize=address -o asan - <<<"$teller"'const char *__asan_default_options(void) { return ""; }'
    measure -5 ./static
    [[ $output == none ]]
    step_holds '.status == "not_measured" and unknown("lost_seconds") and (.reason | startswith("static is linked statically"))'
    PATH=$PWD:$PATH measure -5 asan
    [[ $output == none ]]
    step_holds '.reason | startswith("asan runs under a sanitizer")'
    measure -5 --bcast="$PWD/" ./musl
    [[ $output == none ]]

    job=$(sbatch --parsable --workviz --workviz-wait=0 -o batch.out <<<"#!$PWD/musl")
    eventually job_ended "$job"
    [[ $(<batch.out) == none ]]

    printf '%s\n' '# ranks' '0,3 ./plain' "1-2 './musl' word" >programs
    measure -5 --label -N2 -n4 --multi-prog programs
    [[ $(sort <<<"$output" | xargs) == "0: shim 1: none 2: none 3: shim" ]]
    step_holds '.reason | startswith("musl uses a C library")'
}

@test "a rank that exits, aborts or is killed leaves a summary up to that moment" {
    for way in exit abort kill; do
        measure ! --kill-on-bad-exit -N2 -n2 "$ways" "$way" 1
        step_holds '.status == "complete" and .unfinished_ranks == 2'
        step_holds '.culprits[] | select(.rank == 1).seconds > 0.75'
    done
}

@test "a board that is missing, damaged, foreign, full or of another version is passed by" {
    local faults=('rm $board' 'truncate -s 100 $board' 'poke 0' 'poke 8' 'poke 24')
    ((EUID != 0)) || faults+=('chown 12345 $board')
    for fault in "${faults[@]}"; do
        # Byte 0 is in the magic, 8 in the version, and 24 in the count of claimed slots.
        measure_here -- bash -c '
            board=$(env | sed -n "s/^WORKVIZ_BOARD_[0-9]*=//p")
            poke() { printf "\177\177" | dd of="$board" bs=1 seek="$1" conv=notrunc status=none; }
            '"$fault && exec mpirun.mpich -n 2 imbalanced-mpich fixed 0 0"
        [[ $output == "2 ranks, checksum 144" ]]
        step_holds '.status == "not_measured" and unknown("lost_seconds")'
    done
}

@test "where the kernel does not trust the counter, the clock gives the same figures" {
    unshare -rm true || skip "there are no user namespaces"
    echo hpet >clocksource
    measure_here -- unshare -rm sh -c '
        mount --bind clocksource /sys/devices/system/clocksource/clocksource0/current_clocksource &&
        exec mpirun.mpich -n 2 imbalanced-mpich once 1 1'
    finds_delay 1
    step_holds ".calls[0] | .name == \"MPI_Allreduce\" and (.seconds | about($delay))"
}

@test "a container does not get the shim, however it is asked for, and the step says so" {
    printf '%s\n' '#!/bin/sh' 'echo "${LD_PRELOAD:+shim}."' >other
    chmod +x other
    cp other apptainer
    batch --workviz <<'X'
srun ./apptainer
WORKVIZ_SKIP=this,other srun ./other
_SLURM_SPANK_OPTION_pyxis_container_image=x srun ./other
PYXIS_CONTAINER_NAME=x srun ./other
srun --workviz=off ./other
srun ./other
X
    [[ $(xargs <batch.out) == ". . . . . shim." ]]

    PYXIS_CONTAINER_IMAGE=x measure ./other
    [[ $output == . ]]
    step_holds '.reason | startswith("pyxis starts a container")'

    plugin_arguments default=on skip=other
    run -0 srun sh -c ./other
    [[ $output == . ]]
}
