#include "mpi/front/weak.h"

#include "mpi/front/entries.h"
#include "mpi/front/next.h"
#include "runtime/session/copies.h"

#include <stdatomic.h>

static bool is_weak_and_missing(const char *name, bool weak, const void *unused)
{
    (void)unused;
    return weak && mt_mpi_entry_named(name) >= 0 && !mt_mpi_next_definition(name, NULL).address;
}

static void *null_if_ours(const char *name, void *bound, const void *unused)
{
    (void)name, (void)unused;
    struct mt_loaded definer;
    return mt_loaded_at(bound, &definer) && mt_mpi_is_memtrace(&definer) ? NULL : bound;
}

void mt_mpi_clear_weak_references(const struct mt_loaded *object)
{
    static _Atomic uintptr_t latest;
    if (latest != object->low)
        mt_loaded_rebind(object, is_weak_and_missing, null_if_ours, NULL);
    latest = object->low;
}

static bool clear(const struct mt_loaded *object, void *unused)
{
    (void)unused;
    mt_mpi_clear_weak_references(object);
    return false;
}

__attribute__((constructor(102))) static void clear_at_start(void)
{
    if (mt_copy_is_first())
        mt_loaded_search(clear, NULL, NULL);
}
