/* The calls that take code away, and those that end the process without its exit handlers. */
#include "base/clock.h"
#include "runtime/session/loadmap.h"
#include "runtime/session/next.h"
#include "runtime/session/parts.h"
#include "runtime/session/session.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

MT_EXPORT int dlclose(void *handle)
{
    struct mt_thread *thread = mt_session.running ? mt_thread_self() : NULL;
    if (!mt_session.running)
        return MT_NEXT(dlclose)(handle);
    uint64_t began_ns = mt_clock_ns();
    struct mt_unloading before = mt_loadmap_unloading_begins();
    uint64_t spent_ns = mt_clock_ns() - began_ns;
    int result = MT_NEXT(dlclose)(handle);
    if (thread)
        mt_thread_enter(thread);
    began_ns = mt_clock_ns();
    mt_loadmap_unloading_ends(before);
    if (thread) {
        mt_thread_charge(thread, spent_ns + mt_clock_ns() - began_ns);
        mt_thread_leave(thread);
    }
    return result;
}

static int after_protecting(long result, void *address, size_t size)
{
    if (mt_session.running)
        mt_loadmap_changed((uintptr_t)address, size);
    return (int)result;
}

/* No dlsym here: allocators call this before any constructor has run. */
MT_EXPORT int mprotect(void *address, size_t size, int protection)
{
    return after_protecting(syscall(SYS_mprotect, address, size, protection), address, size);
}

MT_EXPORT int pkey_mprotect(void *address, size_t size, int protection, int key)
{
    if (key == -1)
        return mprotect(address, size, protection);
    return after_protecting(syscall(SYS_pkey_mprotect, address, size, protection, key), address,
                            size);
}

static void save_before_exit(void)
{
    struct mt_thread *thread = mt_session.running && mt_session_is_ours() ? mt_thread_self() : NULL;
    if (thread) {
        mt_thread_enter(thread);
        mt_part_save(mt_session.identity.uses_mpi ? MT_ENDING_EXIT : MT_ENDING_NORMAL);
    }
}

MT_EXPORT void _exit(int status)
{
    save_before_exit();
    for (;;)
        syscall(SYS_exit_group, status);
}

MT_EXPORT void _Exit(int status)
{
    _exit(status);
}

__attribute__((constructor)) static void save_at_quick_exit(void)
{
    at_quick_exit(save_before_exit);
}
