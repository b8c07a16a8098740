! Compiled with 8-byte integers, for Intel MPI's libmpi_ilp64. Two ranks; prints two sums.
program wide_integers
    implicit none
    include 'mpif.h'
    integer :: rank, error, which, total, requests(2), statuses(MPI_STATUS_SIZE, 2)
    integer :: sent(6) = 1, received(9), counts(2) = [1, 3], offsets(2) = [0, 1], back(2), starts(2)
    real(8) :: each(2), sum = 1

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Allgather(sum, 1, MPI_DOUBLE_PRECISION, each, 1, MPI_DOUBLE_PRECISION, MPI_COMM_WORLD, error)
    call MPI_Allreduce(MPI_IN_PLACE, sum, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
    call MPI_Reduce(sent, total, 1, MPI_INTEGER, MPI_SUM, 0, MPI_COMM_WORLD, error)
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, each, 1, MPI_DOUBLE_PRECISION, MPI_COMM_WORLD, error)
    back = counts(rank + 1)
    starts = [0, 3]
    call MPI_Alltoallv(sent, counts, offsets, MPI_INTEGER, received, back, starts, MPI_INTEGER, MPI_COMM_WORLD, error)
    if (rank == 0) then
        do which = 1, 5
            call MPI_Send(sent, which, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
        end do
        print '(f0.1, 1x, i0)', sum, total
    else
        call MPI_Irecv(received(1), 4, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(1), error)
        call MPI_Irecv(received(5), 4, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, statuses, error)
        call MPI_Irecv(received(1), 4, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(1), error)
        call MPI_Irecv(received(5), 5, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        call MPI_Recv(received, 9, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end if
    call MPI_Finalize(error)
end program
