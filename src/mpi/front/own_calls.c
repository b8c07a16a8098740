#include "mpi/front/own_calls.h"

#include "mpi/front/entries.h"
#include "mpi/front/next.h"

#include <stdatomic.h>

static void *past_our_stub(const char *name, void *bound, const void *mpi)
{
    struct mt_loaded first;
    if (mt_mpi_entry_named(name) < 0 || !mt_loaded_first(name, &first) ||
        !mt_mpi_is_memtrace(&first))
        return bound;
    struct mt_mpi_definition next = mt_mpi_next_definition(name, NULL);
    return next.for_all ? next.address : mt_loaded_definition(mpi, name);
}

void mt_mpi_release_own_calls(const struct mt_loaded *library)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&done))
        mt_loaded_rebind_own(library, past_our_stub, library);
}
