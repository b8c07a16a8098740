/* Which job this process belongs to, and its place in it. */
#ifndef MT_RUNTIME_SESSION_IDENTITY_H
#define MT_RUNTIME_SESSION_IDENTITY_H

#include "base/compiler.h"

struct mt_identity {
    int rank, size;
    bool uses_mpi;
    /* These three are the same on all ranks. */
    char job[48];      /* J in file names */
    uint64_t token;    /* tells this job from others with the same J, and seeds the schedule */
    uint64_t epoch_ns; /* one instant, as this process's mt_clock_ns showed it */
};

/* The identity that rank 0 proposes to the others, or that of a program without MPI: J is the batch
 * system's job id or the process id, with a timestamp if files with that J exist already. */
struct mt_identity mt_identity_lead(int size, bool uses_mpi);

/* An identity on which the ranks of a job agree without talking, from what the launcher gave them.
 */
struct mt_identity mt_identity_alone(int rank, int size);

/* The number that a job id of Flux stands for, as `flux job id` prints it; 0 if it is not one. */
uint64_t mt_flux_id(const char *text);

#endif
