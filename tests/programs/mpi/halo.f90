! A ring of ranks that smooth a vector, in calls that IBM's mpitrace also counts.
program halo
  use mpi
  implicit none
  integer, parameter :: n = 100
  integer :: rank, size, left, right, step, ierror, requests(2), status(MPI_STATUS_SIZE)
  double precision :: u(0:n + 1), total, totals(64)

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, size, ierror)
  left = mod(rank + size - 1, size)
  right = mod(rank + 1, size)
  u = rank
  do step = 1, 20
    call MPI_Irecv(u(0), 1, MPI_DOUBLE_PRECISION, left, 0, MPI_COMM_WORLD, requests(1), ierror)
    call MPI_Isend(u(n), 1, MPI_DOUBLE_PRECISION, right, 0, MPI_COMM_WORLD, requests(2), ierror)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
    call MPI_Sendrecv(u(1), 1, MPI_DOUBLE_PRECISION, left, 1, u(n + 1), 1, MPI_DOUBLE_PRECISION, &
                      right, 1, MPI_COMM_WORLD, status, ierror)
    u(1:n) = (u(0:n - 1) + u(2:n + 1)) / 2
    call MPI_Allreduce(sum(u), total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
    call MPI_Bcast(u, step, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, ierror)
  end do
  call MPI_Gather(total, 1, MPI_DOUBLE_PRECISION, totals, 1, MPI_DOUBLE_PRECISION, 0, &
                  MPI_COMM_WORLD, ierror)
  call MPI_Finalize(ierror)
end program
