/* Call stacks on standard error, in mpitrace's layout. */
#ifndef MT_MPI_TALLY_TRACEBACK_H
#define MT_MPI_TALLY_TRACEBACK_H

/* Installs the error handler of TRACEBACK_ERRORS, if that is on. */
void mt_mpi_traceback_start(void);

/* `caller` is as for mt_callpath. */
void mt_mpi_traceback(int rank, const void *caller);

#endif
