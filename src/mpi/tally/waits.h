/* The study of the waits at the end of a job (docs/internals/waits.md), and its tables. */
#ifndef MT_MPI_TALLY_WAITS_H
#define MT_MPI_TALLY_WAITS_H

/* Collective, between mt_session_end and mt_session_collect. If it is not called or fails, the
 * profile has no rows on waits, and the reports call them unknown. */
void mt_mpi_study_waits(void);

#endif
