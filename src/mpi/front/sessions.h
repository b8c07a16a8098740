/* Programs that use MPI sessions and never call MPI_Init.
 *
 * Opening a session is no collective call, so a rank sends nothing then: it begins its profile
 * alone. The ranks become a team when the program itself makes a communicator of them all, since
 * all are known to be there. They gather at exit, because more sessions may be opened until then. A
 * job that never makes such a communicator saves one part for each rank. */
#ifndef MT_MPI_FRONT_SESSIONS_H
#define MT_MPI_FRONT_SESSIONS_H

#include "mpi/tally/arguments.h"

/* Ahead of MPI_Session_init, and after one that succeeded. */
void mt_mpi_session_opening(struct mt_mpi_call *call);
void mt_mpi_session_opened(const struct mt_mpi_call *call, const void *session);

/* The program has made a communicator from `group`. */
void mt_mpi_session_joined(MPI_Group group);

/* After an MPI_Session_finalize that succeeded. */
void mt_mpi_session_closed(const struct mt_mpi_call *call);

/* After MPI_Init and MPI_Finalize, which a program with sessions may call too. */
void mt_mpi_world_is_open(bool open);

#endif
