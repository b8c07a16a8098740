#include "mpi/abi/library.h"

#include "mpi/abi/api.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define UNKNOWN MT_MPI_FAMILIES

static const struct mt_mpi_abi abis[MT_MPI_FAMILIES] = {
    {.family = MT_MPI_OPEN_MPI, .handle_mask = UINT64_MAX, .status_words = 6, .source_at = 0},
    {.family = MT_MPI_MPICH, .handle_mask = UINT32_MAX, .status_words = 5, .source_at = 2},
    {.family = MT_MPI_STANDARD, .handle_mask = UINT64_MAX, .status_words = 8, .source_at = 0},
};

bool mt_mpi_owns(const struct mt_loaded *object)
{
    static const char *const marks[] = {MT_MPI_LIBRARY_MARK, MT_MPI_ILP64_MARK, "pmpi_init_",
                                        "pmpi_init_f08_"};
    for (size_t i = 0; i < MT_LENGTH(marks); i++)
        if (mt_loaded_definition(object, marks[i]))
            return true;
    return false;
}

/* MPICH's ABI has no symbol of its own, so the library's version text must start with one of these.
 * A mention further on proves nothing: a library that translates calls names the MPI beneath it. */
static bool describes_mpich(const struct mt_loaded *library)
{
    static const char *const starts[] = {"MPICH Version", "Intel(R) MPI Library", "MVAPICH",
                                         "MPI VERSION    : CRAY MPICH", "=== ParaStation MPI"};
    /* Four times MPI_MAX_LIBRARY_VERSION_STRING of the standard ABI, which no known MPI exceeds. */
    char *text = calloc(4, 8192);
    int (*get_version)(char *, int *) = mt_loaded_definition(library, MT_MPI_LIBRARY_MARK);
    int length;
    bool found = false;
    if (text && get_version(text, &length) == MPI_SUCCESS)
        for (size_t i = 0; i < MT_LENGTH(starts); i++)
            found |= strncmp(text, starts[i], strlen(starts[i])) == 0;
    free(text);
    return found;
}

/* The standard ABI is asked for first, since each MPI may also be built with that one. Its minor
 * versions only add to it. */
static enum mt_mpi_family family_of(const struct mt_loaded *library)
{
    int (*get_abi_version)(int *, int *) = mt_loaded_definition(library, "PMPI_Abi_get_version");
    int major = -1, minor;
    if (get_abi_version && get_abi_version(&major, &minor) == MPI_SUCCESS && major > 0)
        return major == 1 ? MT_MPI_STANDARD : UNKNOWN;
    if (mt_loaded_definition(library, "ompi_mpi_comm_world"))
        return MT_MPI_OPEN_MPI;
    return describes_mpich(library) ? MT_MPI_MPICH : UNKNOWN;
}

struct constant {
    intptr_t number;
    const char *symbol;
    bool indirect;
};

static uintptr_t value_of(const struct constant *constant)
{
    const uintptr_t *variable = constant->symbol ? mt_loaded_first(constant->symbol, NULL) : NULL;
    return !variable            ? (uintptr_t)constant->number
           : constant->indirect ? *variable
                                : (uintptr_t)variable;
}

static void set_constants(enum mt_mpi_family family)
{
#define IS(value) ((struct constant){.number = (value)})
#define AT(name) ((struct constant){.symbol = #name})
#define IN(name) ((struct constant){.symbol = #name, .indirect = true})
#define CONSTANT(type, name, open_mpi, mpich, standard)                                            \
    name = (type)value_of(&(struct constant[]){open_mpi, mpich, standard}[family]);
#include "mpi/abi/constants.def"
}

static int fail_as_missing(void)
{
    return MPI_ERR_UNKNOWN;
}

static void set_functions(const struct mt_loaded *library)
{
#define PROFILING_NAME(name) "P" #name "\0"
    const char *name = MT_MPI_ROUTINES(PROFILING_NAME);
    for (size_t i = 0; *name; i++, name += strlen(name) + 1) {
        void *function = mt_loaded_definition(library, name);
        mt_mpi_profiling[i] = function ? function : (void *)fail_as_missing;
    }
}

bool mt_mpi_adopt(const struct mt_loaded *library)
{
    /* Threads that race here store the same values. None waits for another, which might need a lock
     * of the loader's that the first one holds. */
    static _Atomic uintptr_t chosen;
    static _Atomic bool ready;
    if (ready)
        return chosen == library->low;
    enum mt_mpi_family family = family_of(library);
    uintptr_t other = 0;
    if (family == UNKNOWN ||
        (!atomic_compare_exchange_strong(&chosen, &other, library->low) && other != library->low))
        return false;
    mt_mpi_abi = abis[family];
    set_constants(family);
    set_functions(library);
    ready = true;
    return true;
}
