! memtrace's subroutines for Fortran; memtrace.h says what they do. Link with -lmemtrace.
!
! The module holds only interfaces, so `use memtrace` is optional. For a compiler other than the one
! that built memtrace, compile this file to get its memtrace.mod.
module memtrace
  implicit none

  abstract interface
    subroutine plain()
    end subroutine
    subroutine named(name)
      character(len=*), intent(in) :: name
    end subroutine
    subroutine ranked(rank)
      integer, intent(in) :: rank
    end subroutine
  end interface
  private :: plain, named, ranked

  procedure(named) :: HPM_Start, HPM_Stop, HPM_Reset
  procedure(plain) :: HPM_Enable, HPM_Disable, HPM_Prof_start, HPM_Prof_stop
  procedure(plain) :: HPM_Init, HPM_Print, HPM_Prof_init, HPM_Prof_write
  procedure(plain) :: mpitrace_summary_start, mpitrace_summary_stop
  procedure(plain) :: mpitrace_trace_start, mpitrace_trace_stop
  procedure(plain) :: mpitrace_vprof_start, mpitrace_vprof_stop
  procedure(named) :: mpitrace_Context_start, mpitrace_Context_stop
  procedure(ranked) :: mpitrace_traceback
end module
