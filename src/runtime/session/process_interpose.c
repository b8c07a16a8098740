/* The calls that take code away, that copy the process, and that end it without its exit handlers.
 */
#include "base/clock.h"
#include "runtime/session/loadmap.h"
#include "runtime/session/next.h"
#include "runtime/session/parts.h"
#include "runtime/session/serial.h"
#include "runtime/session/session.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static uint64_t begin_upkeep(struct mt_thread *thread)
{
    if (thread)
        mt_thread_enter(thread);
    return mt_clock_ns();
}

static void end_upkeep(struct mt_thread *thread, uint64_t began_ns)
{
    if (thread) {
        mt_thread_charge(thread, mt_clock_ns() - began_ns);
        mt_thread_leave(thread);
    }
}

MT_EXPORT int dlclose(void *handle)
{
    if (!mt_session.running)
        return MT_NEXT(dlclose)(handle);
    struct mt_thread *thread = mt_thread_self();
    uint64_t began_ns = begin_upkeep(thread);
    struct mt_unloading before = mt_loadmap_unloading_begins();
    end_upkeep(thread, began_ns);
    int result = MT_NEXT(dlclose)(handle);
    began_ns = begin_upkeep(thread);
    mt_loadmap_unloading_ends(before);
    end_upkeep(thread, began_ns);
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

/* A pthread_atfork handler would not do: those that run after it may still hold the allocator's
 * locks. */
MT_EXPORT pid_t fork(void)
{
    /* Beginning a session is not safe in a signal handler. */
    bool profiled = mt_session.running && !(mt_thread_current && mt_thread_current->in_handler);
    pid_t child = MT_NEXT(fork)();
    if (child == 0 && profiled)
        mt_serial_follow_fork();
    return child;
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
