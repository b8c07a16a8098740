/* The call path that is allocating, and so the object that the block belongs to. It takes no lock
 * of the loader and loads nothing, so it is safe wherever malloc is called. */
#ifndef MT_RUNTIME_OBJECTS_ORIGIN_H
#define MT_RUNTIME_OBJECTS_ORIGIN_H

#include "runtime/objects/registry.h"
#include "runtime/session/state.h"

/* Whether the thread is starting MPI or memtrace. MPI loads dozens of plug-ins then, and all that
 * it allocates is its own, so no path is needed. Call it outside mt_thread_enter. */
static inline bool mt_origin_is_start_up(const struct mt_thread *thread)
{
    return thread->depth && !(mt_session.running && mt_session.identity.uses_mpi);
}

/* The heap object with these traits for the calling thread's path, from the return address `caller`
 * outward. A `caller` of 0 gives the object of the start-up. NULL only without memory. Call it
 * within mt_thread_enter and without mt_objects_lock. A path that the thread has met lately costs
 * tens of nanoseconds, and a new one microseconds. */
struct mt_object *mt_origin(uintptr_t caller, unsigned traits);

#endif
