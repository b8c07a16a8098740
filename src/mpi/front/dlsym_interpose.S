/* See lookup.c. */
#include "arch/entry_stubs.h"

    .weak dlsym
begin_function dlsym
    jump_asking mt_mpi_route_dlsym
end_function dlsym
