/* The call paths of ticks, for the `frame` table, and of the other samples of time. */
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

/* A call path that was seen in this session, in a form that fits small records; 0 for none. All of
 * these functions are signal-safe. */
typedef uint32_t mt_path;

/* The path of the calling thread's latest tick. */
mt_path mt_paths_latest(const struct mt_thread *thread);

/* The path at which the calling thread was interrupted. It is not counted as a sample. */
mt_path mt_paths_take(struct mt_thread *thread, const ucontext_t *context);

/* The path of another thread, which is asleep in the kernel. Only one thread may call this. */
mt_path mt_paths_take_asleep(uintptr_t pc, uintptr_t sp);

/* Stores the places of up to `most` of the path's frames, innermost first, and returns how many. */
size_t mt_paths_places(mt_path path, mt_place *places, size_t most);

/* Adds the path's frames to the profile, and returns the id of the innermost; 0 for no path. */
uint64_t mt_paths_export(struct mt_profile *profile, mt_path path);

#endif
