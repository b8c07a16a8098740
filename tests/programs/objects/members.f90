! An allocatable array of a derived type. The subroutine is named for the members that it touches.
module cells
  implicit none
  type cell
    real(8) :: rho, p, e
    integer :: flag, level
  end type
  type mesh
    type(cell), allocatable :: interior(:)
  end type
contains
  subroutine rho_e(grid)
    type(cell), volatile :: grid(20000)
    integer :: i
    do i = 1, size(grid)
      grid(i)%e = grid(i)%rho
    end do
  end subroutine
end module

program members
  use cells
  implicit none
  type(mesh) :: block
  integer :: pass
  ALLOCATE(Block%Interior(20000))
  do pass = 1, 5
    call rho_e(block%interior)
  end do
end program
