! SPDX-License-Identifier: GPL-2.0-or-later
! Rank 1 is a second late, through the binding that BINDING picks. Each rank makes three calls.
program late
#if BINDING == 2
    use mpi_f08
#elif BINDING == 1
    use mpi
#endif
    implicit none
#if BINDING == 0
    include 'mpif.h'
#endif
    integer :: rank, total, error

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    if (rank == 1) call sleep(1)
    call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    if (rank == 0) print '(I0)', total
    call MPI_Finalize(error)
end program
