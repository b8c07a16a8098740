/* What we can tell of a program from its name. */
#ifndef MT_BASE_PROGRAMS_H
#define MT_BASE_PROGRAMS_H

#include "base/compiler.h"

/* Whether users start MPI jobs with it, as with mpirun and srun. `name` has no folder. */
bool mt_program_is_launcher(const char *name);

/* Whether it is one of the helpers that a launcher starts on each node. */
bool mt_program_is_launch_daemon(const char *name);

/* Whether it forks mainly to start other programs, as a shell or make does. */
bool mt_program_is_shell(const char *name);

#endif
