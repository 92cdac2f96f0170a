# SPDX-License-Identifier: GPL-2.0-or-later
# Waits that only a quiet machine can time, other compilers and interpreters, and real programs.
load ../cluster/helpers
load ../cluster/delays

setup_file() {
    # shellcheck source=etc/lib/setup.sh
    (source "$top/etc/lib/setup.sh" && need_packages clang libomp-dev gromacs gromacs-data)
    mpicc.openmpi -O2 -g -o "$BATS_FILE_TMPDIR/computing" "$workloads/computing.c"
}
computing=$BATS_FILE_TMPDIR/computing

@test "lateness of 0.4 ms across nodes is found, also on a clock that is 5 ms off, and a balanced twin has none" {
    # A time namespace moves the second node's clock. Drift is in the unit test.
    cc -D_GNU_SOURCE -xc -o skewed - <<<'#include <sched.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            FILE *offsets = unshare(CLONE_NEWTIME) == 0 ? fopen("/proc/self/timens_offsets", "w") : NULL;
            fprintf(offsets, "monotonic 0 %d\n", atoi(getenv("SLURM_NODEID")) * atoi(argv[1]));
            fclose(offsets);
            return fork() == 0 ? execv(argv[2], argv + 2) : wait(NULL) < 0;
        }'
    for skew in 0 5000000; do
        local rank=(./skewed "$skew" "$computing" fine 3000)
        measure -N2 "${rank[@]}" 400
        jq -c '.steps[0] | [.lost_seconds, .margin_seconds]' <<<"$json"
        step_holds ".lost_seconds > 0.75 * 1.2 and .lost_seconds < 1.5 and .culprits[0].rank == 1 and (.margin_seconds > 0.005) == ($skew > 0)"
        measure -N2 "${rank[@]}" 0
        jq -c '.steps[0] | [.lost_fraction, .margin_seconds]' <<<"$json"
        step_holds '.lost_fraction < 0.05'
    done
}

@test "C, C++ and Fortran, by GCC and Clang, waiting actively or not: 1.5 s reads within 5%, and a balanced team under 2%" {
    # shellcheck disable=SC2016 # for Fortran
    printf '%s\n' 'use omp_lib' 'character(9) way' 'interface' 'subroutine usleep(n) bind(c)' 'integer, value :: n' 'end' 'end interface' \
        'call get_command_argument(2, way)' '!$omp parallel num_threads(4)' \
        'call usleep(merge(1520000, 20000, omp_get_thread_num() == 2 .or. way == "balanced"))' '!$omp end parallel' end >late.f90
    gfortran -g -fopenmp -o fortran late.f90
    gcc -O2 -g -fopenmp -o c "$workloads/teams.c"
    g++ -O2 -g -fopenmp -xc++ -o c++ "$workloads/teams.c"
    clang -O2 -g -fopenmp -o clang "$workloads/teams.c"
    for program in c:active c++:passive fortran:active clang:active clang:passive; do
        OMP_WAIT_POLICY=${program#*:} measure -c4 "./${program%:*}" 1.5 barrier
        step_holds '(.lost_seconds | within(1.5; 0.05)) and .culprits[0].thread == 2 and .places[0].line > 0'
        OMP_WAIT_POLICY=${program#*:} measure -c4 "./${program%:*}" 1.5 balanced
        step_holds '.threads == 4 and .lost_fraction < 0.02'
    done
    rm "$WORK_LOG"
    measure -c4 ./clang 0.35 region barrier loops combined sections single tasks taskloop locks nested changing
    take_delay
    step_holds "(.thread_lost_seconds - .serial_seconds - $delay | fabs) < 0.1"
}

@test "GROMACS, alone and under MPI, gives the same output with its threads measured" {
    export OMP_NUM_THREADS=2
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' '[system]' water '[molecules]' >topol.top
    printf '%s\n' nsteps=100 coulombtype=PME rcoulomb=0.9 rvdw=0.9 >grompp.mdp
    gmx -quiet solvate -cs spc216 -box 3.2 -o conf.gro -p topol.top
    gmx -quiet grompp -maxwarn 1
    local alone=(gmx -quiet mdrun -ntmpi 1 -ntomp 2 -reprod -pin off -nobackup)
    srun -c2 "${alone[@]}" -c plain.gro
    measure -c2 "${alone[@]}" -c measured.gro
    cmp plain.gro measured.gro
    step_holds '.status == "complete" and .threads == 2 and .mpi_calls == 0 and .productive_seconds > .lost_seconds'

    local mdrun=(gmx_mpi -quiet mdrun -ntomp 2 -reprod -pin off -nobackup)
    OMP_WAIT_POLICY=passive srun -n2 -c2 "${mdrun[@]}" -c plain.gro
    OMP_WAIT_POLICY=passive measure -n2 -c2 "${mdrun[@]}" -c measured.gro
    cmp plain.gro measured.gro
    step_holds '.status == "complete" and .ranks == 2 and .threads == 4 and .thread_wait_share > 0 and .mpi_calls > 100'
}

@test "the late ranks of an imbalanced LAMMPS spent their time in the pair forces" {
    printf '%s\n' 'units lj' 'processors 2 1 1' 'lattice fcc 0.8442' 'region box block 0 24 0 10 0 10' 'region part block 1 14 0 10 0 10' \
        'create_box 1 box' 'create_atoms 1 region part' 'mass 1 1' 'velocity all create 0.1 1' 'pair_style lj/cut 2.5' \
        'pair_coeff 1 1 1 1' 'fix 1 all nve' 'run 1500' >in.uneven
    measure -n2 lmp -in in.uneven -screen none
    step_holds '.hot_functions[0].name == "LAMMPS_NS::PairLJCut::compute" and .hot_functions[0].seconds > 0.4 * .lost_seconds'
}

@test "each supported CPython names its lines, and another keeps mpi4py's place" {
    for version in 3.10 3.11 3.12 3.13 3.14; do
        prefix=$(conda_prefix "python$version" "python=$version" mpi4py mpich)
        measure_here "$prefix/bin/mpiexec" -n 2 "$prefix/bin/python" "$workloads/late.py"
        if [[ $version == 3.10 ]]; then
            step_holds '.places[0].object | contains("mpi4py/MPI")'
        else
            step_holds '.places[0].name == "before MPI_Barrier in Solver.étape (late.py:12)" and .places[1].line >= 19'
        fi
    done

    # conda-forge has no mpi4py for 3.15 or for a free-threaded build, so a library at its path makes the call.
    mkdir mpi4py
    mpicc.openmpi -shared -fPIC -xc -include mpi.h -o mpi4py/MPI.so - <<<'int rank, errors;
        int start(void) { MPI_Init(0, 0); MPI_Comm_rank(MPI_COMM_WORLD, &rank); return rank; }
        void meet(void) { errors += MPI_Barrier(MPI_COMM_WORLD); }
        void end(void) { errors += MPI_Finalize(); }'
    printf '%s\n' 'import ctypes, time' 'mpi = ctypes.CDLL("./mpi4py/MPI.so", ctypes.RTLD_GLOBAL)' 'def solve(rank):' \
        '    time.sleep(rank / 2)' '    mpi.meet()' 'solve(mpi.start())' 'mpi.end()' >bare.py
    measure -n2 "$(conda_prefix python3.15 python=3.15)/bin/python" bare.py
    step_holds '.places[0].name == "before MPI_Barrier in solve (bare.py:5)"'
    measure -n2 "$(conda_prefix python3.14t python-freethreading=3.14)/bin/python" bare.py
    step_holds '.places[0].object | contains("mpi4py/MPI")'
}
