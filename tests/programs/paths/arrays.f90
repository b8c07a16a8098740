! Spends half a second of CPU time in automatic arrays, intrinsics, recursion and formatted I/O.
module work
  implicit none
contains
  recursive function coarsen(grid) result(total)
    real(8), intent(in) :: grid(:, :)
    real(8) :: total, half(size(grid, 1) / 2, size(grid, 2) / 2)
    if (size(half) < 4) then
      total = sum(sin(grid))
    else
      half = grid(1::2, 1::2) + cshift(grid(2::2, 2::2), 1)
      total = coarsen(matmul(half, transpose(half)) / size(half)) + maxval(half)
    end if
  end function

  subroutine round_trip(value)
    real(8), intent(inout) :: value
    character(40) :: text
    write (text, '(es30.15)') value
    read (text, *) value
  end subroutine
end module

program arrays
  use work
  implicit none
  real(8), allocatable :: grid(:, :)
  real(8) :: total, seconds
  seconds = 0
  do while (seconds < 0.5)
    allocate (grid(32, 32))
    call random_number(grid)
    total = coarsen(grid)
    call round_trip(total)
    deallocate (grid)
    call cpu_time(seconds)
  end do
end program
