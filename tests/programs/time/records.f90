! Flushes a file after every record, and then sleeps.
program records
  use mpi
  implicit none
  integer :: ierror, unit, i
  real :: began, now
  call MPI_Init(ierror)
  open (newunit=unit, status='scratch', form='unformatted', access='stream')
  call cpu_time(began)
  now = began
  do while (now - began < 0.6)
    do i = 1, 1000
      write (unit) i
      flush (unit) ! tag:flush
    end do
    call cpu_time(now)
  end do
  call sleep(1) ! tag:sleep
  call MPI_Finalize(ierror)
end program
