#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0-or-later
# What the shim adds to a call, a kernel, a process's start and its memory, and to LAMMPS.
# shellcheck source=tests/bench/common.sh
source "$(dirname "$0")/common.sh"

need_packages g++ libtrilinos-kokkos-dev lammps lammps-examples linux-perf gromacs gromacs-data
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader
export OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo OMP_NUM_THREADS=1
bench=$top/tests/bench
shim=$build/.libs/libworkviz-shim.so
measured=("$build/workviz" run --quiet --output parts --)

# figures COMMAND...: keeps the NAME=NUMBER lines that it prints.
declare -A ns
figures() {
    local name number
    while IFS='=' read -r name number; do ns[$name]=$number; done < <("$@")
}

# must_count FILTER: what the last run recorded shows that the shim was at work.
must_count() {
    "$build/workviz" show parts --format json | jq -e ".steps[-1] | $1" >/dev/null || die "not measured: $1"
    rm -r parts
}

# The shim measures a program's PMPI calls too, but not those of what looks like MPI's own binding.
mpicc.openmpi -xc -shared -fPIC -include mpi.h -o direct.so - <<<'void pmpi_init_(void) {}
    void *direct_Barrier = PMPI_Barrier, *direct_Irecv = PMPI_Irecv;'
mpicc.openmpi -O2 -pthread -o call-cost "$bench/call-cost.c" "$PWD/direct.so"
figures "${measured[@]}" ./call-cost
must_count '.mpi_calls == 2 + 2 * 1001 * 5000'
printf 'Two counter reads: %s ns. MPI_Barrier: %s, with the shim %s. MPI_Irecv: %s, with it %s.\n' \
    "${ns[reads]}" "${ns[plain_barrier]}" "${ns[barrier]}" "${ns[plain_irecv]}" "${ns[irecv]}"
verdict "Added to a blocking call, over two reads" "(${ns[barrier]} - ${ns[plain_barrier]}) / ${ns[reads]}" "<=" 1.3
verdict "Added to a short non-blocking call, over two reads" "(${ns[irecv]} - ${ns[plain_irecv]}) / ${ns[reads]}" "<" 1

figures "${measured[@]}" ./call-cost threads
must_count '.mpi_calls == 3 + 2 * 1001 * 5000'
printf 'Once a second thread has waited: MPI_Barrier %s ns, MPI_Irecv %s.\n' "${ns[barrier]}" "${ns[irecv]}"

mpicxx.openmpi -O2 -isystem /usr/include/trilinos -o kernel-cost "$bench/kernel-cost.cpp" -ltrilinos_kokkoscore
figures "${measured[@]}" ./kernel-cost
must_count '[.kernels[].count] | add == 1001 * 2000'
printf 'Two counter reads: %s ns. A kernel: %s, with an idle tool %s, with the shim %s.\n' \
    "${ns[reads]}" "${ns[plain_kernel]}" "${ns[idle_kernel]}" "${ns[kernel]}"
verdict "Added to a Kokkos kernel, over two reads" "(${ns[kernel]} - ${ns[plain_kernel]}) / ${ns[reads]}" "<=" 2

cc -O2 -D_GNU_SOURCE -fopenmp -o team-cost "$bench/team-cost.c"
OMP_WAIT_POLICY=active OMP_PROC_BIND=true figures "${measured[@]}" ./team-cost
must_count '.threads == 2'
printf 'Two counter reads: %s ns. A parallel region: %s, with the shim %s. A barrier: %s, with it %s.\n' \
    "${ns[reads]}" "${ns[plain_region]}" "${ns[region]}" "${ns[plain_barrier]}" "${ns[barrier]}"
verdict "Added to a region of two threads, over two reads for each" "(${ns[region]} - ${ns[plain_region]}) / 2 / ${ns[reads]}" "<=" 1
verdict "Added to their barrier, in percent" "100 * (${ns[barrier]} / ${ns[plain_barrier]} - 1)" "<" 5

# A sample's cost is an interrupt, which only the clock shows.
cc -O2 -D_GNU_SOURCE -o sample-cost "$bench/sample-cost.c"
figures ./sample-cost
printf 'A sample takes %s ns.\n' "${ns[sample]}"
sampling="100 * ${ns[sample]} / 10e6"

cc -O2 -D_GNU_SOURCE -o start-cost "$bench/start-cost.c"
cc -xc -shared -fPIC -o empty.so /dev/null
cp "$shim" shim.so
figures ./start-cost "$PWD/empty.so" "$PWD/shim.so"
printf 'Starting /bin/true: %.0f ns, with an empty library %.0f, with the shim %.0f.\n' "${ns[bare]}" "${ns[empty]}" "${ns[shim]}"
verdict "Added to a start, over what an empty library adds" "(${ns[shim]} - ${ns[bare]}) / (${ns[empty]} - ${ns[bare]})" "<=" 1.2

# All that a rank can write in the shim, on the board and in its ring of samples, whether or not it has yet.
# shellcheck disable=SC2016 # for Python
writable=$("${measured[@]}" /usr/bin/python3 -c '
from mpi4py import MPI
for _ in range(3000000): MPI.COMM_WORLD.Barrier()
rows = [line.split() for line in open("/proc/self/maps")]
def ours(row): return "workviz" in row[-1] or "perf_event" in row[-1]
print(sum(-eval("0x" + row[0].replace("-", "-0x")) for before, row in zip(rows, rows[1:])
          if "w" in row[1] and (ours(row) or ours(before) and len(row) == 5)))')
must_count '.mpi_calls > 3000000'
verdict "KiB that a rank can write" "$writable / 1024" "<" 256
cc -fopenmp -xc -o maps - <<<$'#include <stdio.h>\n#include <stdlib.h>\nint main(void) {\n#pragma omp parallel\nrand();
    FILE *maps = fopen("/proc/self/maps", "r"); for (int c; (c = getc(maps)) > 0;) putchar(c); }'
for threads in 2 10; do
    bytes[threads]=$(OMP_NUM_THREADS=$threads "${measured[@]}" ./maps |
        awk -F'[- ]' '/\.board|perf_event/ { printf "+ 0x%s - 0x%s ", $2, $1 }')
    rm -r parts
done
# shellcheck disable=SC2004 # each is a sum
verdict "KiB for each thread more" "$((${bytes[10]} - (${bytes[2]}))) / 8 / 1024" "<" 64

bisection=(mpirun.openmpi --oversubscribe -n 2 /usr/bin/python3 "$top/tests/workloads/bisection.py" 5000)
for _ in {1..9}; do
    measure cut "${bisection[@]}"
    measure cut_with "${measured[@]}" "${bisection[@]}"
done
must_count '.mpi_calls > 4 * 5000'
printf 'Bisection, 5,000 communicators: %.2f s, and %.2f s under workviz run.\n' "$(median cut)" "$(median cut_with)"

# cost_in NAME COMMAND...: the shim's share of a run by the user's own perf, and what its samples take.
# The clock would show only this machine's noise.
cost_in() {
    quietly perf record -e cpu-clock -F 10000 -o perf.data -- "${measured[@]}" "${@:2}"
    must_count '.status == "complete" and (.samples_refused | not)'
    verdict "$1: percent added, with sampling" "$sampling + $(perf script -i perf.data -F comm,ip,dso |
        awk '$1 !~ /^(workviz|perf|mpirun)/ { all++; ours += /libworkviz-shim/ } END { print 100 * ours / all }')" "<" 0.5
}

sed 's/^run.*/run 3000/' /usr/share/lammps/examples/melt/in.melt >in.melt
cost_in "LAMMPS on two ranks" mpirun.openmpi --oversubscribe -n 2 lmp -in in.melt -log none

printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' '[system]' water '[molecules]' >topol.top
printf '%s\n' nsteps=1000 coulombtype=PME rcoulomb=0.9 rvdw=0.9 >grompp.mdp
quietly gmx solvate -cs spc216 -box 4 -o conf.gro -p topol.top
quietly gmx grompp -maxwarn 1
cost_in "GROMACS on two threads" env OMP_NUM_THREADS=2 gmx mdrun -ntmpi 1 -pin off -nobackup
