/* The end of a job: the merge of the ranks' profiles, and the choice of ranks that write files. */
#ifndef MT_MPI_TALLY_GATHER_H
#define MT_MPI_TALLY_GATHER_H

/* Call it after mt_session_end. Collective if the team was formed; otherwise, or if the merge
 * fails, each rank saves its own part. */
void mt_mpi_conclude(void);

#endif
