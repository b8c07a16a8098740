#include "mpi/tally/arguments.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

/* Fortran knows these constants by the addresses of variables that it shares with MPI. */
struct sentinels {
    const void *in_place[2];
    const void *ignore[4];
};

static const void *address_of(const char *name)
{
    const void *address = dlsym(RTLD_DEFAULT, name);
    if (!address)
        dlerror(); /* the failure is not the application's to find */
    return address;
}

static const void *pointer_in(const char *name)
{
    const void *const *variable = address_of(name);
    return variable ? *variable : NULL;
}

static struct sentinels find_sentinels(void)
{
    /* MPICH learns its own in the first Fortran call, which may be the one in progress. */
    void (*learn)(void) = (void (*)(void))address_of("mpirinitf_");
    if (learn)
        learn();
    return (struct sentinels){
        {learn ? pointer_in("MPIR_F_MPI_IN_PLACE") : address_of("mpi_fortran_in_place_"),
         address_of("MPIR_F08_MPI_IN_PLACE")},
        {pointer_in("MPI_F_STATUS_IGNORE"), pointer_in("MPI_F_STATUSES_IGNORE"),
         pointer_in("MPI_F08_STATUS_IGNORE"), pointer_in("MPI_F08_STATUSES_IGNORE")}};
}

/* A Fortran wrapper has loaded MPI's Fortran library by the time that it asks. Threads that race
 * store the same values; none waits for another, which might need the loader's lock. */
static const struct sentinels *sentinels(void)
{
    static struct sentinels known;
    static _Atomic bool found;
    if (MT_UNLIKELY(!found)) {
        int saved = errno;
        known = find_sentinels();
        errno = saved;
        found = true;
    }
    return &known;
}

static bool is_among(const void *pointer, const void *const *pointers, size_t count)
{
    for (size_t i = 0; pointer && i < count; i++)
        if (pointers[i] == pointer)
            return true;
    return false;
}

bool mt_mpi_fortran_in_place(const struct mt_mpi_call *call, const void *buffer)
{
    if (call->binding == MT_MPI_F08_DESCRIPTORS)
        buffer = *(const void *const *)buffer; /* a descriptor starts with the base address */
    return is_among(buffer, sentinels()->in_place, MT_LENGTH(sentinels()->in_place));
}

MPI_Datatype mt_mpi_type_at(const struct mt_mpi_call *call, const void *types, size_t index)
{
    return call->binding == MT_MPI_C ? ((const MPI_Datatype *)types)[index]
                                     : PMPI_Type_f2c(((const MPI_Fint *)types)[index]);
}

/* The standard says 1, but mpi_f08 in MPICH 4.0 says 0. So it is given one request to wait for. */
static int ask_first_index(bool several)
{
    typedef void wait_any(void *count, void *requests, void *index, void *status, void *error);
    typedef void wait_some(void *count, void *requests, void *done, void *indices, void *statuses,
                           void *error);
    MPI_Request request;
    int initialized = 0;
    void *wait = dlsym(RTLD_NEXT, several ? "mpi_waitsome_f08_" : "mpi_waitany_f08_");
    PMPI_Initialized(&initialized);
    if (!wait || !initialized ||
        PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &request) != MPI_SUCCESS)
        return 1;
    MPI_Fint count = 1, handle = PMPI_Request_c2f(request), done, index = 1, error;
    union mt_mpi_status status;
    if (several)
        ((wait_some *)wait)(&count, &handle, &done, &index, &status, &error);
    else
        ((wait_any *)wait)(&count, &handle, &index, &status, &error);
    return index != 0;
}

int mt_mpi_first_index(const struct mt_mpi_call *call, bool several)
{
    static _Atomic int known[2] = {-1, -1};
    if (call->binding != MT_MPI_F08)
        return call->binding != MT_MPI_C;
    if (known[several] < 0)
        known[several] = ask_first_index(several);
    return known[several];
}

bool mt_mpi_fortran_status_ignored(const void *statuses)
{
    return is_among(statuses, sentinels()->ignore, MT_LENGTH(sentinels()->ignore));
}

const MPI_Status *mt_mpi_status_at(const struct mt_mpi_call *call, const void *statuses,
                                   size_t index, MPI_Status *room)
{
    enum { FORTRAN_STATUS_SIZE = MT_LENGTH(((union mt_mpi_status *)NULL)->fortran) };
    if (call->binding == MT_MPI_C)
        return (const MPI_Status *)statuses + index;
    /* mpi_f08's type has the layout of the array. */
    PMPI_Status_f2c((const MPI_Fint *)statuses + index * FORTRAN_STATUS_SIZE, room);
    return room;
}
