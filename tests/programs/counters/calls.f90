! The counter and sampling functions, called from Fortran with no interface block.
program calls
    implicit none
    character(len=20) :: padded = 'kept'

    call hpm_init()
    call hpm_prof_init()
    call hpm_prof_stop()
    call mpitrace_vprof_start()
    call mpitrace_vprof_stop()
    call region('kept')
    call hpm_reset(padded)
    call hpm_disable()
    call region('kept')
    call hpm_enable()
    call hpm_prof_start()
    call region(padded)
    call hpm_print()
    call hpm_prof_write()
contains
    subroutine region(name)
        character(len=*), intent(in) :: name
        call hpm_start(name)
        call hpm_stop(name)
    end subroutine
end program
