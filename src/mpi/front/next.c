#include "mpi/front/next.h"

#include "base/log.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Since we define its functions, a linker with --as-needed may have dropped the library. */
static void *load_from_library(const struct mt_mpi_next *next)
{
    void *library = dlopen(strrchr(next->library, '/') + 1, RTLD_LAZY | RTLD_GLOBAL);
    if (!library)
        library = dlopen(next->library, RTLD_LAZY | RTLD_GLOBAL);
    return library ? dlsym(library, next->name) : NULL;
}

void *mt_mpi_next_resolve(struct mt_mpi_next *next)
{
    int saved = errno;
    void *function = dlsym(RTLD_NEXT, next->name);
    if (!function)
        function = load_from_library(next);
    if (!function) {
        mt_log("cannot find MPI's %s: %s", next->name, dlerror());
        _exit(127);
    }
    errno = saved;
    next->function = function;
    return function;
}
