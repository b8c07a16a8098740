#include "mpi/front/next.h"

#include "arch/cpu.h"
#include "base/format.h"
#include "generated/built_with.h"
#include "mpi/abi/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>

/* Each copy of the library exports this, for the others to know it by. */
MT_EXPORT const char memtrace_mpi_entry_points = 1;

mt_dlsym *mt_next_dlsym(void)
{
    static mt_dlsym *_Atomic next;
    if (!next) {
        /* A request for a version finds the C library's. Another tool may have one in between. */
        mt_dlsym *libc = (mt_dlsym *)dlvsym(RTLD_NEXT, "dlsym", MT_FIRST_GLIBC_VERSION);
        next = (mt_dlsym *)libc(RTLD_NEXT, "dlsym");
    }
    return next;
}

struct mt_loaded mt_mpi_own_object(void)
{
    struct mt_loaded own = {0};
    mt_loaded_at((const void *)mt_mpi_own_object, &own);
    return own;
}

bool mt_mpi_is_memtrace(const struct mt_loaded *object)
{
    uintptr_t own = (uintptr_t)mt_mpi_is_memtrace; /* an executable does not export the symbol */
    return (own >= object->low && own < object->high) ||
           mt_loaded_definition(object, "memtrace_mpi_entry_points");
}

/* How many objects were loaded when our constructors ran. Until then, all are of the program. */
static unsigned loaded_at_start = UINT_MAX;

static bool count_object(const struct mt_loaded *object, void *count)
{
    *(unsigned *)count = object->order + 1;
    return false;
}

__attribute__((constructor(101))) static void count_objects(void)
{
    mt_loaded_search(count_object, &loaded_at_start, NULL);
}

struct candidates {
    const char *name;
    unsigned own_order, count;
    struct mt_mpi_definition first;
};

/* An object in front of us has already had the call, and passed it on, unless it is MPI itself. */
static bool consider(const struct mt_loaded *object, void *state)
{
    struct candidates *candidates = state;
    void *address = mt_loaded_definition(object, candidates->name);
    if (!address || mt_mpi_is_memtrace(object) ||
        (object->order <= candidates->own_order && !mt_mpi_owns(object)))
        return false;
    if (!candidates->count++)
        candidates->first =
            (struct mt_mpi_definition){address, *object, object->order < loaded_at_start};
    return candidates->first.for_all;
}

/* The loader looks first in the libraries that were global when it loaded the caller, and then in
 * the caller's own dependencies. That an MPI is global now says nothing of then, since Open MPI
 * makes itself so in MPI_Init. */
static void *as_loader_would(const char *name, const struct mt_loaded *caller)
{
    struct mt_loaded object;
    void *global = mt_next_dlsym()(RTLD_NEXT, name), *local = NULL;
    if (global && mt_loaded_at(global, &object) && object.order <= caller->order &&
        !mt_mpi_owns(&object))
        return global;
    void *handle = dlopen(caller->path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle) {
        local = mt_next_dlsym()(handle, name);
        dlclose(handle);
    }
    dlerror(); /* a failure here is not the application's to find */
    bool usable = local && mt_loaded_at(local, &object) && !mt_mpi_is_memtrace(&object);
    return usable ? local : global;
}

struct mt_mpi_definition mt_mpi_next_definition(const char *name, const struct mt_loaded *caller)
{
    struct candidates candidates = {.name = name, .own_order = mt_mpi_own_object().order};
    mt_loaded_search(consider, &candidates, NULL);
    struct mt_mpi_definition chosen = {
        .address = candidates.count > 1 && caller ? as_loader_would(name, caller) : NULL};
    return chosen.address && mt_loaded_at(chosen.address, &chosen.object) ? chosen
                                                                          : candidates.first;
}

void mt_mpi_keep_loaded(const struct mt_mpi_definition *definition)
{
    static _Atomic uintptr_t latest;
    if (!definition->for_all && latest != definition->object.low &&
        dlopen(definition->object.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        latest = definition->object.low;
}

/* A program that was linked with an earlier release, which brought its MPI along, may name no MPI
 * library at all. One linked with this release names it if it calls MPI_Finalize. */
static bool finalizes(const struct mt_loaded *object, void *unused)
{
    (void)unused;
    return mt_loaded_imports(object, "MPI_Finalize") ||
           mt_loaded_imports(object, "mpi_finalize_") ||
           mt_loaded_imports(object, "mpi_finalize_f08_");
}

/* A C program with Fortran parts may have kept only the C library. The bindings lie beside that one
 * and have its version, as libmpi_mpifh.so.40 has that of libmpi.so.40. */
static void load_bindings(const char *library)
{
    static const char *const endings[] = {"_mpifh", "_usempif08", "fort"};
    const char *slash = strrchr(library, '/'), *version = strstr(slash ? slash : library, ".so");
    for (size_t i = 0; version && i < MT_LENGTH(endings); i++) {
        char path[PATH_MAX];
        mt_format(path, sizeof path, "%.*s%s%s", (int)(version - library), library, endings[i],
                  version);
        dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    }
}

void mt_mpi_load_dropped(void)
{
    struct mt_loaded library;
    if (!mt_loaded_first(MT_MPI_LIBRARY_MARK, NULL) && strlen(MT_MPI_BUILT_WITH) > 0 &&
        mt_loaded_search(finalizes, NULL, NULL))
        dlopen(MT_MPI_BUILT_WITH, RTLD_LAZY | RTLD_GLOBAL);
    if (mt_loaded_first(MT_MPI_LIBRARY_MARK, &library))
        load_bindings(library.path);
    dlerror();
}

/* The variables by whose addresses MPI knows MPI_IN_PLACE and its kin in Fortran. An executable
 * exports its copy of one only if a library that it links refers to it, and the library that does
 * may have been dropped. */
extern MT_EXPORT __attribute__((weak)) char mpipriv1_, mpipriv2_, mpiprivc_, mpifcmb5_, mpifcmb9_,
    mpifcmba_, MPIR_F08_MPI_IN_PLACE, MPIR_F08_MPI_BOTTOM;
__attribute__((used)) static const void *const shared_variables[] = {&mpipriv1_,
                                                                     &mpipriv2_,
                                                                     &mpiprivc_,
                                                                     &mpifcmb5_,
                                                                     &mpifcmb9_,
                                                                     &mpifcmba_,
                                                                     &MPIR_F08_MPI_IN_PLACE,
                                                                     &MPIR_F08_MPI_BOTTOM};
