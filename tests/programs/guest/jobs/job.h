/* The programs of this folder are MPI jobs of two ranks that print one line. */
#ifndef MT_TESTS_GUEST_JOB_H
#define MT_TESTS_GUEST_JOB_H

#include "../check.h"

#include <mpi.h>

static inline int finish_job(unsigned long sum)
{
    int rank;
    unsigned long total = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Reduce(&sum, &total, 1, MPI_UNSIGNED_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank == 0)
        printf("ok %lu\n", total);
    return 0;
}

#endif
