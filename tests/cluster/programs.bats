# SPDX-License-Identifier: GPL-2.0-or-later
# The shim inside programs of many kinds.
load helpers

workloads=$top/tests/workloads

@test "waiting by polling is waiting, and polling between work is work" {
    profile -N2 -n4 imbalanced polling 2 1.5
    step_holds '(.lost_seconds | near(1.5)) and (.culprits[0] | .rank == 2 and (.seconds | near(1.5)))'
    step_holds '.productive_seconds > 0.4 and .load_balance < 0.55'
    profile --mpi=pmi2 -N2 -n4 imbalanced-mpich polling 2 1.5
    step_holds '(.lost_seconds | near(1.5)) and (.culprits[0] | .rank == 2 and (.seconds | near(1.5)))'
}

@test "each Fortran binding of each MPI is measured, and each call counted once" {
    for binding in 0 1 2; do
        mpif90.openmpi -DBINDING=$binding -o "pmix-$binding" "$workloads/late.F90"
        mpif90.mpich -DBINDING=$binding -o "pmi2-$binding" "$workloads/late.F90"
    done
    # shellcheck disable=SC2016 # for the job's shell
    batch -N2 -n2 <<<'for program in pmi?-?; do srun --workviz --workviz-wait=0 --mpi="${program%-*}" "./$program"; done'
    [[ $(xargs <batch.out) == "1 1 1 1 1 1" ]]
    summarise 6
    holds '.steps | length == 6 and all(.mpi_calls == 6 and (.lost_seconds | near(1)) and .culprits[0].rank == 1)'
}

@test "Python, which loads MPI late and with local scope, is measured" {
    profile -N2 -n2 /usr/bin/python3 -c '
import time
from mpi4py import MPI
time.sleep(MPI.COMM_WORLD.rank)
MPI.COMM_WORLD.Barrier()'
    step_holds '(.lost_seconds | near(1)) and .culprits[0].rank == 1 and (.executable | contains("python"))'
}

@test "threads' calls are counted, children stay inert, and no signal handler is added" {
    mpicc.mpich -pthread -o awkward "$workloads/awkward.c"
    local plain
    plain=$(srun --mpi=pmi2 ./awkward)
    profile --mpi=pmi2 ./awkward
    [[ $output == "$plain" && $output == "child 0,"* ]]
    step_holds '.mpi_calls == 2002 and .unfinished_ranks == 0'
}

@test "a program that probes for MPI, has a serial stub of it, or uses AddressSanitizer runs unchanged" {
    cc -xc -o probe - <<<'extern int MPI_Init() __attribute__((weak)); int main(void) { return MPI_Init != 0; }'
    cc -xc -fsanitize=address -o sanitized - <<<'int main(void) { return 0; }'
    cc -xc -shared -fPIC -o libstub.so - <<<'int MPI_Barrier(void) { return 42; }'
    cc -xc -shared -fPIC -o libsolver.so - -L. -lstub -Wl,-rpath,"$PWD" <<<'int MPI_Barrier(void); int solve(void) { return MPI_Barrier(); }'
    srun --workviz ./probe
    srun --workviz ./sanitized
    run -0 --separate-stderr srun --workviz /usr/bin/python3 -c '
import ctypes
solver = ctypes.CDLL("./libsolver.so")
from mpi4py import MPI
MPI.COMM_WORLD.Barrier()
print(solver.solve())'
    [[ $output == 42 ]]
}

@test "a run under mpirun is counted once, though it spans the batch step and another" {
    batch --workviz -N2 --ntasks-per-node=2 <<<'mpirun imbalanced fixed 3 1.5'
    summarise 2
    holds '[.steps[] | select(.status == "complete")] | length == 1 and (.[0] | .ranks == 4 and (.lost_seconds | near(1.5)))'
}

@test "with the shim in only some ranks, the program runs and the step is partial" {
    # shellcheck disable=SC2016 # for the task's shell
    profile -N2 -n4 sh -c '[ "$SLURM_PROCID" != 1 ] || unset LD_PRELOAD; exec imbalanced fixed 0 0'
    [[ $output == "4 ranks, checksum 336" ]]
    step_holds '.status == "partial" and .reason == "3 of 4 ranks were recorded" and .lost_seconds == null'
}
