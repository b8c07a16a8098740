! The same calls through each binding: -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08. With -DANNOTATED it also
! uses our module. Like expect.h, it writes what the profile must hold. 2 ranks.
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#define IERROR
#else
#define HANDLE(kind) integer
#define IERROR , ierror
#endif

program bindings
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
#ifdef ANNOTATED
  use memtrace
#endif
  implicit none
#ifdef MPIF_H
  include 'mpif.h'
#endif
  integer :: rank, peer, ierror, i, which, done, length, unit
  integer :: sent(100), received(400), indices(3), counts(2), places(2)
  HANDLE(MPI_Request) :: requests(3)
  HANDLE(MPI_Datatype) :: types(2)
#ifdef USE_MPI_F08
  type(MPI_Status) :: statuses(3)
#else
  integer :: statuses(MPI_STATUS_SIZE, 3)
#endif
  character(len=MPI_MAX_OBJECT_NAME) :: name
  character(len=20) :: padded = 'padded'
  logical :: flag

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank IERROR)
  write (name, '(a, i0)') 'expected.', rank
  open (newunit=unit, file=name)
  call expect('Comm_rank', 0)
  peer = 1 - rank
  sent = rank + 1

  call MPI_Sendrecv(sent, 2, MPI_INTEGER, peer, 0, received, 99, MPI_INTEGER, peer, 0, &
                    MPI_COMM_WORLD, MPI_STATUS_IGNORE IERROR)
  call expect('Sendrecv', 16)

  call exchange()
  call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE IERROR)
  call expect('Waitall', 0)
  call exchange()
  call MPI_Waitall(3, requests, statuses IERROR)
  call expect('Waitall', 0)
  call exchange()
  do i = 1, 3
    call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE IERROR)
    call expect('Waitany', 0)
  end do
  call exchange()
  done = 0
  do while (done /= MPI_UNDEFINED)
    call MPI_Waitsome(3, requests, done, indices, MPI_STATUSES_IGNORE IERROR)
    call expect('Waitsome', 0)
  end do
  call exchange()
  flag = .false.
  do while (.not. flag)
    call MPI_Testall(3, requests, flag, MPI_STATUSES_IGNORE IERROR)
    call expect('Testall', 0)
  end do

#ifdef ANNOTATED
  call HPM_Start(padded)
  call mpitrace_Context_start('collectives')
#endif
  received(1) = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, received, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD IERROR)
  call expect('Allreduce', 4)
  if (received(1) /= 3) error stop 'MPI_IN_PLACE was not recognised'
  call MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, 5, MPI_INTEGER, &
                    MPI_COMM_WORLD IERROR)
  call expect('Alltoall', 20)
  counts = [3, 3]
  places = [0, 40]
  types = MPI_INTEGER
  call MPI_Alltoallw(sent, counts, places, types, received, counts, places, types, &
                     MPI_COMM_WORLD IERROR)
  call expect('Alltoallw', 12)
#ifdef ANNOTATED
  call mpitrace_Context_stop('collectives')
  call HPM_Stop('padded')
  call mpitrace_summary_stop()
  call MPI_Barrier(MPI_COMM_WORLD IERROR)
#else

  ! Strings have a hidden length.
  call MPI_Comm_set_name(MPI_COMM_WORLD, padded IERROR)
  call expect('Comm_set_name', 0)
  call MPI_Comm_get_name(MPI_COMM_WORLD, name, length IERROR)
  call expect('Comm_get_name', 0)
  if (name /= 'padded' .or. length /= 6) error stop 'a string was damaged'
  if (MPI_Wtick() <= 0) error stop 'a result was lost'
  call MPI_Pcontrol(0)
  call MPI_Barrier(MPI_COMM_WORLD IERROR)
#endif
  close (unit)
  call MPI_Finalize(ierror)

contains

  subroutine expect(routine, bytes)
    character(len=*), intent(in) :: routine
    integer, intent(in) :: bytes
    write (unit, '(i0, 3a, i0)') rank, ' MPI_', routine, ' 1 ', bytes
  end subroutine

  subroutine exchange()
    integer :: k
    do k = 1, 3
      call MPI_Irecv(received(100 * k), 100, MPI_INTEGER, peer, k, MPI_COMM_WORLD, requests(k) IERROR)
      call expect('Irecv', 4 * k)
    end do
    do k = 3, 1, -1
      call MPI_Send(sent, k, MPI_INTEGER, peer, k, MPI_COMM_WORLD IERROR)
      call expect('Send', 4 * k)
    end do
  end subroutine
end program
