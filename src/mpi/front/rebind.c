/* Before main, sends to our stubs the calls that the loader has bound past them:
 *
 *   - A tool in front of us defines MPI_Send and calls PMPI_Send. It may be in the executable.
 *   - MPI itself is in front of us, as after `-lmpi -lmemtrace`.
 *   - The executable holds libmemtrace.a, and calls a stub that the linker does not see. */
#include "mpi/abi/library.h"
#include "mpi/front/entries.h"
#include "mpi/front/next.h"
#include "runtime/session/copies.h"

/* A tool's other calls of PMPI names are its own business, and are not the program's. */
static bool is_passed_on(const char *name, bool weak, const void *tool)
{
    (void)weak;
    int entry = name[0] == 'P' || name[0] == 'p' ? mt_mpi_entry_named(name + 1) : -1;
    void *wrapper = entry < 0 ? NULL : mt_loaded_definition(tool, name + 1);
    return wrapper && wrapper != mt_mpi_stub((unsigned)entry);
}

static void *stub_behind_tool(const char *name, void *bound, const void *tool)
{
    (void)tool, (void)bound;
    unsigned entry = (unsigned)mt_mpi_entry_named(name + 1);
    mt_mpi_behind_tool[entry] = true;
    return mt_mpi_stub(entry);
}

static bool goes_straight_to_mpi(const char *name, bool weak, const void *unused)
{
    (void)weak, (void)unused;
    struct mt_loaded definer;
    return mt_mpi_entry_named(name) >= 0 && mt_loaded_first(name, &definer) &&
           mt_mpi_owns(&definer);
}

static void *stub(const char *name, void *bound, const void *unused)
{
    (void)bound, (void)unused;
    return mt_mpi_stub((unsigned)mt_mpi_entry_named(name));
}

struct position {
    unsigned own_order;
    bool bypassed; /* some of our names may have been bound to MPI's definitions */
};

static bool rebind(const struct mt_loaded *object, void *state)
{
    const struct position *position = state;
    if (mt_mpi_owns(object))
        return false;
    if (object->order <= position->own_order)
        mt_loaded_rebind(object, is_passed_on, stub_behind_tool, object);
    if (position->bypassed)
        mt_loaded_rebind(object, goes_straight_to_mpi, stub, NULL);
    return false;
}

__attribute__((constructor(102))) static void rebind_program(void)
{
    struct mt_loaded mpi;
    unsigned own_order = mt_mpi_own_object().order;
    bool behind_mpi = mt_loaded_first(MT_MPI_LIBRARY_MARK, &mpi) && mpi.order < own_order;
    if (mt_copy_is_first())
        mt_loaded_search(rebind, &(struct position){own_order, own_order == 0 || behind_mpi}, NULL);
}
