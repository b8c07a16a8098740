! A ring of ranks in which rank 1 is late, through mpi_f08 or, with -DOLD, through `use mpi`.
program waits
#ifdef OLD
    use mpi
    implicit none
    integer :: requests(2), ring
#else
    use mpi_f08
    implicit none
    type(MPI_Request) :: requests(2)
    type(MPI_Comm) :: ring
#endif
    interface
        subroutine usleep(microseconds) bind(c)
            integer, value :: microseconds
        end subroutine
    end interface
    integer :: rank, ranks, step, error
    integer, asynchronous :: got, sent

    call MPI_Init(error)
    call MPI_Comm_dup(MPI_COMM_WORLD, ring, error)
    call MPI_Comm_rank(ring, rank, error)
    call MPI_Comm_size(ring, ranks, error)
    sent = rank
    do step = 1, 4
        call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, step, ring, requests(1), error)
        if (rank == 1) call usleep(70000) ! late:ring
        call MPI_Isend(sent, 1, MPI_INTEGER, mod(rank + 1, ranks), step, ring, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error) ! wait:ring
    end do
    call MPI_Finalize(error)
end program
