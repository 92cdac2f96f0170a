! SPDX-License-Identifier: GPL-2.0-or-later
! Rank 1 of two is half a second late, through the binding that BINDING picks. Each rank makes three calls.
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
    interface
        integer function usleep(microseconds) bind(C)
            integer, value :: microseconds
        end function
    end interface
    integer :: rank, total, error
    double precision :: begun, ready, arrived

    begun = now()
    call MPI_Init(error)
    ready = now()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    if (rank == 1) error = usleep(500000)
    arrived = now()
    call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    if (rank == 0) print '(I0)', total
    ! As work_log.h has it.
    write (0, '(I0, " 2 ", A, 2F20.6)') rank, 'starting', begun, ready, rank, 'working', ready, arrived
    call MPI_Finalize(error)
contains
    double precision function now()
        integer(8) :: ticks, rate
        call system_clock(ticks, rate)
        now = dble(ticks) / rate
    end function
end program
