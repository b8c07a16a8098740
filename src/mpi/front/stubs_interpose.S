/* The exported MPI names, and dlsym. Each is a stub of arch/entry_stubs.h. */
#include "arch/entry_stubs.h"
#include "generated/routine_list.h"

.macro begin_function name
    .type \name, %function
\name:
.endm

/* The symbols are weak, so that a program linked with libmemtrace.a may define some itself. */
.macro stub number, name
    .org mt_mpi_stubs + \number * MT_STUB_BYTES
    .weak \name
    begin_function \name
    jump_through mt_mpi_targets, \number
    .size \name, . - \name
.endm

/* A linker with --as-needed drops a library if another defines all that the program uses of it. To
 * keep MPI's, the routines that end MPI are exported under a version that is not the default. The
 * linker passes over such a symbol. The loader still binds calls to it, since that version is the
 * first in exports.map. */
.macro stub_unseen_by_linker number, name
    stub \number, mt_\name
    .symver mt_\name, \name@GLIBC_2.2.5
.endm

.macro begin_hidden name
    .balign 16
    .globl \name
    .hidden \name
    begin_function \name
    .cfi_startproc
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    .balign 64
    .globl mt_mpi_stubs
    .hidden mt_mpi_stubs
mt_mpi_stubs:
    .cfi_startproc
#include "generated/stub_list.h"
    .cfi_endproc

    begin_hidden mt_mpi_enter_unrouted
    jump_asking mt_mpi_route
    end_function mt_mpi_enter_unrouted

    begin_hidden mt_mpi_enter_fortran
    jump_noting mt_mpi_entered, mt_mpi_entered_wrappers
    end_function mt_mpi_enter_fortran

    .balign 16
    .weak dlsym
    begin_function dlsym
    .cfi_startproc
    jump_asking mt_mpi_route_dlsym
    end_function dlsym

    .data
    .balign 64
    .globl mt_mpi_targets
    .hidden mt_mpi_targets
mt_mpi_targets:
    .rept MT_MPI_ENTRY_COUNT
    .quad mt_mpi_enter_unrouted
    .endr

    .section .note.GNU-stack, "", %progbits
