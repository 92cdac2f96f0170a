# SPDX-License-Identifier: GPL-2.0-or-later
# The MPIs that conda-forge has and Debian 12 lacks.
load ../cluster/helpers
load ../cluster/delays

export FI_PROVIDER=tcp FI_TCP_IFACE=lo

# passes_with MPI: the tests of languages.bats that take each MPI do.
passes_with() {
    FC=$(conda_prefix gfortran gfortran)/bin/gfortran # Debian's cannot read newer modules
    FC=$FC WORKVIZ_TEST_MPIS=$1 "$BATS_ROOT/bin/bats" --filter-tags each-mpi "$top/tests/cluster/languages.bats"
}

@test "MVAPICH 4.1" {
    prefix=$(conda_prefix mvapich mvapich=4.1)
    passes_with "$prefix"
}

@test "MVAPICH 4.1 on two nodes" {
    prefix=$(conda_prefix mvapich mvapich=4.1)
    MPICH_CC=cc "$prefix/bin/mpicc" -o program "$workloads/imbalanced.c"
    batch --workviz -N2 --ntasks-per-node=2 <<<"$prefix/bin/mpirun ./program once 3 1"
    summarise 2
    json=$(jq '.steps |= map(select(.step_id == "0"))' <<<"$json")
    step_holds '.status == "complete" and .ranks == 4'
    finds_delay 3
}

@test "MPICH 5" {
    prefix=$(conda_prefix mpich5 mpich=5)
    passes_with "$prefix"
}

@test "MPICH 5 with the standard ABI" {
    prefix=$(conda_prefix mpich5 mpich=5)
    passes_with "$prefix:abi"
}

@test "Open MPI 5" {
    prefix=$(conda_prefix openmpi5 openmpi=5)
    passes_with "$prefix"
}
