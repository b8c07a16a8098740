/* The hooks through which the layer above writes a rank's files in mpitrace's formats. */
#ifndef MT_MPI_TALLY_WRITERS_H
#define MT_MPI_TALLY_WRITERS_H

#include "profile/balance.h"
#include "runtime/session/module.h"

/* What the ranks know once their profiles are merged. */
struct mt_mpi_job_end {
    const struct mt_outcome *outcome;
    const struct mt_standing *standing; /* NULL if rank 0 could not work it out */
    bool send_pattern;                  /* rank 0's setting, which all must follow */
};

/* Both hooks are optional. */
struct mt_mpi_writer {
    /* Writes this rank's files without the help of other ranks. `last` is false if the job goes
     * on, as it does when a profiling period closes. */
    void (*alone)(const struct mt_outcome *outcome, bool last);
    /* Called on every rank, so it may send messages through team.h. */
    void (*together)(const struct mt_mpi_job_end *end);
};

/* Writers run in this order, which is the same on all ranks. */
enum mt_mpi_file { MT_MPI_PROFILE_FILE, MT_MPI_PATTERN_FILE, MT_MPI_EVENT_FILE, MT_MPI_FILES };

/* Each writer sets its entry when the session starts. */
extern struct mt_mpi_writer mt_mpi_writers[MT_MPI_FILES];

void mt_mpi_write_alone(const struct mt_outcome *outcome, bool last);
void mt_mpi_write_together(const struct mt_mpi_job_end *end);

#endif
