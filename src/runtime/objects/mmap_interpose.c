/* mmap, munmap and mremap, for data objects and for the load map. */
#include "runtime/objects/allocator.h"
#include "runtime/objects/heap.h"
#include "runtime/session/next.h"
#include "runtime/session/thread.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

/* UCX and Open MPI must learn of every unmapping, or the network goes on using pages that are gone.
 * They patch the code of the munmap that dlsym gives them, which has to be the C library's: that is
 * the one that free calls. So ours are exported under the C library's version, but not as the
 * default. Calls bind to such a symbol, and dlsym passes over it. */
#if defined(__x86_64__)
#define FIRST_VERSION "GLIBC_2.2.5"
#elif defined(__riscv)
#define FIRST_VERSION "GLIBC_2.27"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif
#define HIDE_FROM_DLSYM(name) __asm__(".symver mt_" #name ", " #name "@" FIRST_VERSION)

HIDE_FROM_DLSYM(mmap);
HIDE_FROM_DLSYM(mmap64);
HIDE_FROM_DLSYM(munmap);
HIDE_FROM_DLSYM(mremap);

static size_t whole_pages(size_t size)
{
    return MT_ROUND_UP(size, (size_t)getpagesize());
}

/* What an allocator maps is not an object: its blocks are. */
static void follow(void *low, size_t size, uintptr_t caller)
{
    struct mt_thread *thread = size >= mt_heap_least_size ? mt_thread_self() : NULL;
    if (!thread)
        return;
    mt_thread_enter(thread);
    bool is_allocators = mt_allocator_owns(caller);
    mt_thread_leave(thread);
    if (!is_allocators)
        mt_heap_add(low, size, caller);
}

static void note_gone(void *low, size_t size)
{
    int saved = errno;
    struct mt_thread *thread = mt_thread_current;
    if (thread)
        mt_thread_enter(thread);
    mt_loadmap_changed((uintptr_t)low, whole_pages(size));
    if (thread)
        mt_thread_leave(thread);
    errno = saved;
}

MT_EXPORT void *mt_mmap(void *wanted, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (flags & MAP_FIXED)
        mt_heap_remove_range(wanted, whole_pages(size));
    void *low = MT_NEXT(mmap)(wanted, size, protection, flags, fd, offset);
    if (low == MAP_FAILED)
        return low;
    if (flags & MAP_FIXED)
        note_gone(low, size);
    follow(low, size, MT_CALLER);
    return low;
}

MT_EXPORT __typeof__(mmap64) mt_mmap64 __attribute__((alias("mt_mmap")));

MT_EXPORT int mt_munmap(void *low, size_t size)
{
    mt_heap_remove_range(low, whole_pages(size));
    int result = MT_NEXT(munmap)(low, size);
    if (result == 0)
        note_gone(low, size);
    return result;
}

MT_EXPORT void *mt_mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
    va_end(rest);
    mt_heap_remove_range(old, whole_pages(old_size));
    if (flags & MREMAP_FIXED)
        mt_heap_remove_range(wanted, whole_pages(size));
    void *low = MT_NEXT(mremap)(old, old_size, size, flags, wanted);
    if (low == MAP_FAILED)
        return low;
    note_gone(old, old_size);
    if (flags & MREMAP_FIXED)
        note_gone(low, size);
    follow(low, size, MT_CALLER);
    return low;
}
