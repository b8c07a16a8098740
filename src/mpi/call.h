/* One MPI call in progress. Every wrapper runs through these two functions, so they are the hot
 * path: two clock reads, one lookup in the thread's own table, and no lock. */
#ifndef MT_MPI_CALL_H
#define MT_MPI_CALL_H

#include "base/compiler.h"
#include "generated/routine_list.h"
#include "mpi/api.h"

#define MT_MPI_ROUTINE_ID(name) MT_##name,
enum mt_mpi_routine { MT_MPI_ROUTINES(MT_MPI_ROUTINE_ID) MT_MPI_ROUTINE_COUNT };
extern const char *const mt_mpi_routine_names[MT_MPI_ROUTINE_COUNT];

enum mt_mpi_binding {
    MT_MPI_C,
    MT_MPI_FORTRAN, /* mpif.h and use mpi */
    MT_MPI_F08,
    MT_MPI_F08_DESCRIPTORS, /* mpi_f08, with buffers passed as array descriptors */
};

enum { MT_MPI_NOBODY = -1 };

struct mt_mpi_call {
    const void *frame;            /* the wrapper's */
    struct mt_mpi_thread *thread; /* NULL inside another MPI call, which then gets the time */
    uint64_t start;               /* mt_clock_ticks */
    uint16_t routine;
    uint8_t binding;
    bool counted;

    /* What the rules found out. */
    bool sized;     /* the routine moves data, even if `bytes` is 0 */
    bool receiving; /* up to `capacity` more bytes are still to come */
    bool one_way;   /* `bytes` went to `destination`, and belong in the rank-to-rank matrix */
    uint64_t bytes, capacity;
    MPI_Comm comm;
    int source, destination;          /* in `comm` or the window; or MT_MPI_NOBODY */
    int world_destination;            /* valid if there is a destination */
    int64_t file_offset;              /* or -1 */
    struct mt_mpi_tally *deferred_to; /* the call is to be counted here until its bytes are known */
};

void mt_mpi_enter(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                  enum mt_mpi_binding binding, const void *frame, const void *caller);
void mt_mpi_leave(struct mt_mpi_call *call);

#define MT_MPI_ENTER(call, routine, binding)                                                       \
    struct mt_mpi_call call;                                                                       \
    mt_mpi_enter(&call, routine, binding, __builtin_frame_address(0), __builtin_return_address(0))

#endif
