/* The calls that take code away, and those that end the process without its exit handlers. */
#include "core/loadmap.h"
#include "core/next.h"
#include "core/parts.h"
#include "core/session.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

MT_EXPORT int dlclose(void *handle)
{
    int result = MT_NEXT(dlclose)(handle);
    if (mt_session.running)
        mt_loadmap_changed(0, SIZE_MAX);
    return result;
}

MT_EXPORT int mprotect(void *address, size_t size, int protection)
{
    /* No dlsym here: allocators and signal handlers call this. */
    int result = (int)syscall(SYS_mprotect, address, size, protection);
    if (mt_session.running)
        mt_loadmap_changed((uintptr_t)address, size);
    return result;
}

MT_EXPORT void _exit(int status)
{
    struct mt_thread *thread = mt_session.running && mt_session_is_ours() ? mt_thread_self() : NULL;
    if (thread) {
        mt_thread_enter(thread);
        mt_part_save(mt_session.identity.uses_mpi ? MT_ENDING_EXIT : MT_ENDING_NORMAL);
    }
    for (;;)
        syscall(SYS_exit_group, status);
}

MT_EXPORT void _Exit(int status)
{
    _exit(status);
}
