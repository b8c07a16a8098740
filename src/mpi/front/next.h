/* Finds the definition that a call would have reached without us. */
#ifndef MT_MPI_FRONT_NEXT_H
#define MT_MPI_FRONT_NEXT_H

#include "mpi/abi/loaded.h"

struct mt_mpi_definition {
    void *address; /* NULL if there is none */
    struct mt_loaded object;
    /* It was loaded with the program, so it serves every caller. One that was opened later may be
     * private to a plugin, and another plugin may bring another. */
    bool for_all;
};

/* The definition of `name` for calls from `caller`, which may be NULL if that is not known. */
struct mt_mpi_definition mt_mpi_next_definition(const char *name, const struct mt_loaded *caller);

/* Keeps a definition that we are about to remember from being unloaded. */
void mt_mpi_keep_loaded(const struct mt_mpi_definition *definition);

/* Loads MPI libraries that the linker dropped from the program because we define their names. */
void mt_mpi_load_dropped(void);

/* The object that holds this copy of the library. */
struct mt_loaded mt_mpi_own_object(void);

/* Whether the object holds this copy or another, under any of the library's names. */
bool mt_mpi_is_memtrace(const struct mt_loaded *object);

/* The dlsym that ours stands in front of. */
typedef void *mt_dlsym(void *handle, const char *name);
mt_dlsym *mt_next_dlsym(void);

#endif
