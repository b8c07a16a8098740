/* dlsym, for programs that call MPI through a handle, as with Python's ctypes or from Julia. Such a
 * lookup passes by a preloaded library, so ours returns the wrapper of the function that was found.
 *
 * What dlsym finds may depend on who calls it. So the stub jumps to the next dlsym, which then sees
 * the real caller, for every lookup but that of an entry's name. */
#include "mpi/front/entries.h"
#include "mpi/front/route.h"

#include <dlfcn.h>
#include <errno.h>

static void *look_up_entry(void *handle, const char *name)
{
    unsigned entry = (unsigned)mt_mpi_entry_named(name);
    struct mt_mpi_definition next = mt_mpi_next_definition(name, NULL);
    void *found = mt_next_dlsym()(handle, name), *stub = mt_mpi_stub(entry);
    /* A program that asks whether MPI has a routine must not be misled by our stub. The second
     * lookup fails, and leaves its message for dlerror. */
    if (found == stub && !next.address) {
        void *volatile missing = mt_next_dlsym()(RTLD_NEXT, name); /* volatile: no tail call */
        return missing;
    }
    /* The caller may see a library that we, having made the lookup for it, do not. */
    if (!found && handle == RTLD_DEFAULT && next.address) {
        dlerror();
        return stub;
    }
    /* Were there a tool between us and what was found, the caller might be that tool. */
    if (!found || found != next.address || mt_mpi_behind_tool[entry])
        return found;
    int saved = errno;
    void *target = mt_mpi_target(entry, &next, NULL);
    errno = saved;
    return target == (void *)mt_mpi_enter_fortran ? stub : target;
}

/* Sanitizers call this before they have started, so it uses nothing that they intercept. */
void *mt_mpi_route_dlsym(unsigned unused, const void *return_address, void *const arguments[2])
{
    (void)unused, (void)return_address;
    return arguments[0] == RTLD_NEXT || !arguments[1] || mt_mpi_entry_named(arguments[1]) < 0
               ? (void *)mt_next_dlsym()
               : (void *)look_up_entry;
}
