! A Fortran solver on the mpi_f08 module: typed handles, omitted error arguments, MPI_IN_PLACE,
! strided array sections as buffers, and character arguments.
program fortran_mpi_f08
  use, intrinsic :: iso_fortran_env, only: int64, error_unit
  use mpi_f08
  implicit none
  integer, parameter :: rounds = 100, n = 64, sweeps = 30
  integer(int64) :: grid(n, n), row(n), total, both
  integer :: rank, provided, round, ierr, length, count
  type(MPI_Comm) :: comm
  type(MPI_Info) :: info
  type(MPI_Status) :: status
  character(len=MPI_MAX_OBJECT_NAME) :: name
  character(len=16) :: label, text
  logical :: found

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_dup(MPI_COMM_WORLD, comm)
  call MPI_Comm_rank(comm, rank)
  call MPI_Info_create(info)
  grid = 1
  total = 0
  do round = 1, rounds
    both = relax(grid)
    ierr = -1
    call MPI_Allreduce(MPI_IN_PLACE, both, 1, MPI_INTEGER8, MPI_SUM, comm, ierr)
    call check(ierr == MPI_SUCCESS .and. both == 2*grid(n, n), 'in-place allreduce')
    total = total + both

    if (rank == 0) then
      call MPI_Send(grid(2, :), n, MPI_INTEGER8, 1, round, comm)
      call MPI_Recv(row, n, MPI_INTEGER8, 1, round, comm, MPI_STATUS_IGNORE)
      call check(all(row == grid(2, :) + 1), 'reply')
    else
      call MPI_Recv(row, n, MPI_INTEGER8, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, status)
      call MPI_Get_count(status, MPI_INTEGER8, count)
      call check(status%MPI_SOURCE == 0 .and. status%MPI_TAG == round .and. count == n, 'status')
      call check(all(row == grid(2, :)), 'strided row')
      row = row + 1
      call MPI_Send(row, n, MPI_INTEGER8, 0, round, comm)
    end if

    write (label, '(a,i0)') 'step ', round
    text = merge(label, repeat('?', len(label)), rank == 0)
    call MPI_Bcast(text, len(text), MPI_CHARACTER, 0, comm)
    call check(text == label, 'character broadcast')
    call MPI_Comm_set_name(comm, label)
    call MPI_Comm_get_name(comm, name, length)
    call check(name == label .and. length == len_trim(label), 'communicator name')
    call MPI_Info_set(info, 'phase', label)
    text = repeat('?', len(text))
    call MPI_Info_get(info, 'phase', len(text), text, found)
    call check(found .and. text == label, 'info value')
  end do
  call MPI_Info_free(info)
  call MPI_Comm_free(comm)
  call check(comm == MPI_COMM_NULL, 'freed handle')
  call MPI_Finalize()
  if (rank == 0) print '(a,i0)', 'ok ', total

contains

  integer(int64) function relax(values) result(carry)
    integer(int64), intent(inout) :: values(:, :)
    integer :: sweep, i, j
    carry = 1
    do sweep = 1, sweeps
      do j = 1, size(values, 2)
        do i = 1, size(values, 1)
          carry = modulo((values(i, j) + carry)*48271, 2147483647_int64)
          values(i, j) = carry
        end do
      end do
    end do
  end function relax

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(len=*), intent(in) :: what
    if (condition) return
    write (error_unit, '(2a)') 'check failed: ', what
    error stop 1
  end subroutine check

end program fortran_mpi_f08
