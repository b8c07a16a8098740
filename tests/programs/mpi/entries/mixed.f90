! The Fortran part of a program that is otherwise work.c. It does not call MPI_Finalize.
subroutine start(argc, argv) bind(C, name='start')
    use iso_c_binding
    implicit none
    include 'mpif.h'
    type(c_ptr), value :: argc, argv
    integer :: error, total

    total = 1
    call MPI_Init(error)
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    print '(a, i0)', 'total ', total
end subroutine
