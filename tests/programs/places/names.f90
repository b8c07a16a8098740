! Time in a main program, an external procedure, and two contained procedures of one name.
module clock
  implicit none
  real(8), volatile :: sink = 0
contains
  logical function before(limit)
    real, intent(in) :: limit
    real :: now
    call cpu_time(now)
    before = now < limit
  end function
end module

subroutine legacy()
  use clock
  implicit none
  integer :: i
  do while (before(0.2))
    do i = 1, 100000
      sink = 1 / (sink + 2)
    end do
  end do
  call relax()
contains
  subroutine relax()
    integer :: j
    do while (before(0.3))
      do j = 1, 100000
        sink = 1 / (sink + 3)
      end do
    end do
  end subroutine
end subroutine

program solver
  use clock
  implicit none
  integer :: i
  do while (before(0.1))
    do i = 1, 100000
      sink = 1 / (sink + 4)
    end do
  end do
  call legacy()
  call relax()
contains
  subroutine relax()
    integer :: j
    do while (before(0.4))
      do j = 1, 100000
        sink = 1 / (sink + 5)
      end do
    end do
  end subroutine
end program
