! A Fortran solver on the mpi module: MPI_IN_PLACE and MPI_STATUS_IGNORE, which are recognised
! by address, character arguments with hidden lengths, and arrays reallocated every step.
program fortran_use_mpi
  use, intrinsic :: iso_fortran_env, only: int64, error_unit
  use mpi
  implicit none
  integer, parameter :: rounds = 100, cells = 4096, sweeps = 30
  integer(int64), allocatable :: field(:)
  integer(int64) :: total, both
  integer :: rank, round, ierr, info, length, pair(2), halo, requests(2)
  character(len=MPI_MAX_OBJECT_NAME) :: name
  character(len=16) :: label, text
  logical :: found

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Info_create(info, ierr)
  total = 0
  do round = 1, rounds
    allocate (field(cells + round), source=int(round, int64))
    both = relax(field)
    ierr = -1
    call MPI_Allreduce(MPI_IN_PLACE, both, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD, ierr)
    call check(ierr == MPI_SUCCESS .and. both == 2*field(size(field)), 'in-place allreduce')
    total = total + both
    deallocate (field)

    pair = round + rank
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, pair, 1, MPI_INTEGER, &
                       MPI_COMM_WORLD, ierr)
    call check(all(pair == [round, round + 1]), 'in-place allgather')
    call MPI_Sendrecv(pair(rank + 1), 1, MPI_INTEGER, 1 - rank, 0, halo, 1, MPI_INTEGER, &
                      1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr)
    call check(halo == round + 1 - rank, 'sendrecv')
    call MPI_Irecv(halo, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(1), ierr)
    call MPI_Isend(rank, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests(2), ierr)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr)
    call check(all(requests == MPI_REQUEST_NULL), 'waitall')

    write (label, '(a,i0)') 'step ', round
    text = merge(label, repeat('?', len(label)), rank == 0)
    call MPI_Bcast(text, len(text), MPI_CHARACTER, 0, MPI_COMM_WORLD, ierr)
    call check(text == label, 'character broadcast')
    call MPI_Comm_set_name(MPI_COMM_WORLD, label, ierr)
    call MPI_Comm_get_name(MPI_COMM_WORLD, name, length, ierr)
    call check(name == label .and. length == len_trim(label), 'communicator name')
    call MPI_Info_set(info, 'phase  ', label, ierr)
    text = repeat('?', len(text))
    call MPI_Info_get(info, 'phase', len(text), text, found, ierr)
    call check(found .and. text == label, 'info value')
  end do
  call MPI_Info_free(info, ierr)
  call MPI_Finalize(ierr)
  if (rank == 0) print '(a,i0)', 'ok ', total

contains

  integer(int64) function relax(values) result(carry)
    integer(int64), intent(inout) :: values(:)
    integer :: sweep, i
    carry = 1
    do sweep = 1, sweeps
      do i = 1, size(values)
        carry = modulo((values(i) + carry)*48271, 2147483647_int64)
        values(i) = carry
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

end program fortran_use_mpi
