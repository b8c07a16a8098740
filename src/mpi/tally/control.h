/* MPI_Pcontrol, and the mpitrace_ functions that stand for its levels. */
#ifndef MT_MPI_TALLY_CONTROL_H
#define MT_MPI_TALLY_CONTROL_H

enum mt_mpi_level { MT_LEVEL_OFF, MT_LEVEL_ON, MT_LEVEL_TRACE_OFF = 100, MT_LEVEL_TRACE_ON };

/* Call it in a running session, within mt_thread_enter. Keeps errno. */
void mt_mpi_set_level(int level);

#endif
