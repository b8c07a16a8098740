! Fortran's allocate, and a module's array.
module fields
  implicit none
  real(8), volatile :: fixed(4096)
end module

program allocatable
  use fields
  implicit none
  real(8), allocatable, volatile :: grid(:, :)
  integer :: i, j
  allocate(grid(4096, 3)) ! /* grid */
  do j = 1, 3
    do i = 1, 4096
      grid(i, j) = i
    end do
  end do
  do i = 1, 4096
    fixed(i) = i
  end do
end program
