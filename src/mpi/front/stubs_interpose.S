/* The exported MPI names. Each is a stub that jumps to its entry's target, or asks route.c. */
#include "arch/entry_stubs.h"

/* The symbols are weak, so that a program linked with libmemtrace.a may define some itself. */
.macro stub number, name
    .org mt_mpi_stubs + \number * MT_STUB_BYTES
    .weak \name
    .type \name, %function
\name:
    mark_entry \name
    jump_through mt_mpi_targets, \number, enter_unrouted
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

begin_function enter_unrouted
    jump_asking mt_mpi_route
end_function enter_unrouted

    .balign 64
    .globl mt_mpi_stubs
    .hidden mt_mpi_stubs
mt_mpi_stubs:
    .cfi_startproc
#include "generated/stub_list.h"
    .cfi_endproc
