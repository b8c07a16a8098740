/* The call paths of PC samples, for the `frame` table. */
#ifndef MT_SAMPLING_TIMER_PATHS_H
#define MT_SAMPLING_TIMER_PATHS_H

#include "runtime/session/thread.h"
#include "sampling/timer/path_tree.h"

/* The return address of the thread's latest MPI call. While that call lasts, paths end at its
 * wrapper: the ways in which MPI polls would otherwise crowd out the application's paths. */
extern MT_THREAD_LOCAL const void *volatile mt_paths_mpi_caller;

/* The tree that the calling thread adds to, or NULL without memory. Signal-safe. */
struct mt_path_tree *mt_paths_own(struct mt_thread *thread);

/* The paths that the thread has gathered, or NULL. Signal-safe, and from any thread. */
const struct mt_path_tree *mt_paths_of(const struct mt_thread *thread);

#endif
