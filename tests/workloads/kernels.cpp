// SPDX-License-Identifier: GPL-2.0-or-later
// Kokkos kernels in a region. Rank 1 is late by SECONDS in all in one of them, over 10 rounds.
// Usage: kernels SECONDS [COUNT]. COUNT kernels more have a name each. It prints a checksum, and
// the fences that Kokkos made while they ran.
#include <Kokkos_Core.hpp>
#include <mpi.h>
#include <unistd.h>

#include "work_log.h"

static int fences;

#if KOKKOS_VERSION < 30500
// This Kokkos tells no tool of its fences, which do nothing on the serial back end.
void Kokkos::fence()
{
    fences++;
}
#endif

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;
    long total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    work_log_start(rank, size);
    Kokkos::initialize(argc, argv);
    Kokkos::Tools::Experimental::set_begin_fence_callback(
        [](const char *, uint32_t, uint64_t *) { fences++; });

    const auto late = static_cast<useconds_t>(rank == 1 ? strtod(argv[1], nullptr) * 1e5 : 0);
    for (int round = 0; round < 10; round++) {
        long sum = 0;
        Kokkos::Profiling::pushRegion("step");
        Kokkos::parallel_for(
            "even <work>", 1, KOKKOS_LAMBDA(int) { usleep(10000); });
        Kokkos::parallel_for(
            "slow_kernel", 1, KOKKOS_LAMBDA(int) { usleep(late); });
        Kokkos::parallel_reduce(
            "sum", 100, KOKKOS_LAMBDA(int i, long &part) { part += i; }, sum);
        WAITING(MPI_Allreduce(&sum, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD));
        Kokkos::Profiling::popRegion();
    }
    for (long i = argc > 2 ? strtol(argv[2], nullptr, 10) : 0; i > 0; i--)
        Kokkos::parallel_for("kernel " + std::to_string(i), 1, KOKKOS_LAMBDA(int){});

    if (rank == 0)
        printf("checksum %ld, %d fences\n", total, fences);
    Kokkos::finalize();
    WAITING(MPI_Finalize());
    return 0;
}
