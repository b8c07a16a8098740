/* The tallies of all threads, summed under a key of the caller's choice. Signal-safe. */
#ifndef MT_MPI_TALLY_SUMS_H
#define MT_MPI_TALLY_SUMS_H

#include "mpi/tally/tally.h"

struct mt_mpi_sum {
    struct mt_mpi_key key;
    int64_t calls, units;
    uint64_t bytes;
    int64_t ranks; /* the size of the communicator, added once for each call */
};

/* None is empty. They are ordered by `stack`, which may hold any number that names a group, then by
 * `comm_size`, `caller`, the routine's event id and `bin`. */
struct mt_mpi_sums {
    struct mt_mpi_sum *items;
    size_t count;
    bool failed; /* memory ran out */
    struct mt_table table;
};

/* Calls mt_mpi_sums_add once for each sum that the tally belongs in. */
typedef void mt_mpi_grouping(const struct mt_mpi_tally *tally, struct mt_mpi_sums *sums,
                             const void *argument);
void mt_mpi_sums_add(struct mt_mpi_sums *sums, const struct mt_mpi_tally *tally,
                     struct mt_mpi_key key);

struct mt_mpi_sums mt_mpi_sum(mt_mpi_grouping *grouping, const void *argument);
void mt_mpi_sums_free(struct mt_mpi_sums *sums);

/* A run of sums, from `first` up to but not including `end`. */
struct mt_mpi_run {
    const struct mt_mpi_sum *first, *end;
};

/* The sums of one group. */
struct mt_mpi_run mt_mpi_sums_of(const struct mt_mpi_sums *sums, uint32_t group);

#endif
