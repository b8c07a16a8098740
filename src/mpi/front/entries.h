/* The entry points: every name, in C or Fortran, under which the library stands in front of MPI.
 * They are numbered in the order of their names. docs/internals/mpi-entry-points.md explains them.
 */
#ifndef MT_MPI_FRONT_ENTRIES_H
#define MT_MPI_FRONT_ENTRIES_H

#include "arch/entry.h"
#include "base/compiler.h"
#include "generated/routine_list.h"

struct mt_mpi_entry {
    uint32_t name_at; /* in mt_mpi_entry_names; a pointer would cost a relocation at every start */
    uint16_t routine;
    uint8_t binding;
};

#pragma GCC visibility push(hidden)
/* These are generated. */
extern const struct mt_mpi_entry mt_mpi_entries[MT_MPI_ENTRY_COUNT];
extern const char mt_mpi_entry_names[];

/* The stubs of stubs_interpose.S, and where each one jumps once that is settled for all callers. */
extern const char mt_mpi_stubs[];
extern void *_Atomic mt_mpi_targets[MT_MPI_ENTRY_COUNT];

/* What an entry's wrapper calls: MPI's own function, or that of the next tool. */
extern void *_Atomic mt_mpi_next[MT_MPI_ENTRY_COUNT];

/* A routine's Fortran names share one wrapper. Their stubs reach it through mt_mpi_enter_fortran,
 * which stores the entry's number in mt_mpi_entered and jumps to mt_mpi_entered_wrappers[number].
 */
void mt_mpi_enter_fortran(void);
extern MT_THREAD_LOCAL unsigned mt_mpi_entered;
extern void *_Atomic mt_mpi_entered_wrappers[MT_MPI_ENTRY_COUNT];

/* Whether a tool in front of us has had its calls of the entry's PMPI name sent to the stub. */
extern bool mt_mpi_behind_tool[MT_MPI_ENTRY_COUNT];
#pragma GCC visibility pop

static inline const char *mt_mpi_entry_name(unsigned entry)
{
    return mt_mpi_entry_names + mt_mpi_entries[entry].name_at;
}

static inline void *mt_mpi_stub(unsigned entry)
{
    return (void *)(mt_mpi_stubs + (size_t)entry * MT_STUB_BYTES);
}

/* The entry with this name, or -1. A name that does not start like MPI's costs no library call. */
int mt_mpi_entry_named(const char *name);

#endif
