#include "mpi/tally/writers.h"

struct mt_mpi_writer mt_mpi_writers[MT_MPI_FILES];

void mt_mpi_write_alone(const struct mt_outcome *outcome, bool last)
{
    for (size_t i = 0; i < MT_MPI_FILES; i++)
        if (mt_mpi_writers[i].alone)
            mt_mpi_writers[i].alone(outcome, last);
}

void mt_mpi_write_together(const struct mt_mpi_job_end *end)
{
    for (size_t i = 0; i < MT_MPI_FILES; i++)
        if (mt_mpi_writers[i].together)
            mt_mpi_writers[i].together(end);
}
