/* MPI's types and constants, in one form for every ABI. The library is compiled once, with no
 * mpi.h, and learns the values when the application first calls MPI (library.h). So a constant is a
 * variable here, which cannot stand in a static initialiser or a case label. */
#ifndef MT_MPI_ABI_TYPES_H
#define MT_MPI_ABI_TYPES_H

#include "base/compiler.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8,
               "an int is read from, and written to, the start of a 64-bit word");

/* A handle is an int in MPICH and a pointer elsewhere. Ours is a word that holds either, so an
 * array of them does not have MPI's layout: read the application's with tally/arguments.h. */
typedef uintptr_t MPI_Comm, MPI_Datatype, MPI_Errhandler, MPI_File, MPI_Group, MPI_Info,
    MPI_Message, MPI_Op, MPI_Request, MPI_Session, MPI_Win;

typedef int32_t MPI_Fint;
typedef int64_t MPI_Aint, MPI_Count, MPI_Offset;

/* Room for the largest status, which is the standard ABI's. As with handles, an array of these does
 * not have MPI's layout. The three public fields lie in this order in every ABI. */
typedef struct {
    int words[8];
} MPI_Status;
#define MPI_SOURCE words[mt_mpi_abi.source_at]
#define MPI_TAG words[mt_mpi_abi.source_at + 1]
#define MPI_ERROR words[mt_mpi_abi.source_at + 2]

enum { MPI_SUCCESS = 0, MPI_MAX_ERROR_STRING = 1024 /* above every MPI's own limit */ };

/* A handle that MPI passes to a callback has not been through mt_mpi_handle. */
typedef int MPI_Comm_copy_attr_function(MPI_Comm, int, void *, void *, void *, int *);
typedef int MPI_Comm_delete_attr_function(MPI_Comm, int, void *, void *);
typedef MPI_Comm_copy_attr_function MPI_Type_copy_attr_function, MPI_Win_copy_attr_function;
typedef MPI_Comm_delete_attr_function MPI_Type_delete_attr_function, MPI_Win_delete_attr_function;
typedef void MPI_Comm_errhandler_function(MPI_Comm *, int *, ...);

enum mt_mpi_family { MT_MPI_OPEN_MPI, MT_MPI_MPICH, MT_MPI_STANDARD, MT_MPI_FAMILIES };

struct mt_mpi_abi {
    uintptr_t handle_mask; /* the bits of a word that a handle other than MPI_File takes */
    uint8_t family;
    uint8_t status_words; /* the size of MPI's own MPI_Status, in ints */
    uint8_t source_at;    /* where MPI_SOURCE is among them */
};

#pragma GCC visibility push(hidden)
extern struct mt_mpi_abi mt_mpi_abi;

#define CONSTANT(type, name, open_mpi, mpich, standard) extern type name;
#include "mpi/abi/constants.def"
#undef CONSTANT

MPI_Comm_copy_attr_function mt_mpi_copy_no_attribute;
#pragma GCC visibility pop

#define MPI_COMM_NULL_COPY_FN mt_mpi_copy_no_attribute
#define MPI_TYPE_NULL_COPY_FN mt_mpi_copy_no_attribute
#define MPI_WIN_NULL_COPY_FN mt_mpi_copy_no_attribute

/* The handle in a word that came from the application or from MPI. Where a handle is an int, the
 * upper half of that word is undefined. */
static MT_ALWAYS_INLINE uintptr_t mt_mpi_handle(uintptr_t word)
{
    return word & mt_mpi_abi.handle_mask;
}

#endif
