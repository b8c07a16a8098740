/* mmap, shmat and their kin, for data objects and for the load map. */
#include "arch/symbol_version.h"
#include "runtime/objects/allocator.h"
#include "runtime/objects/heap.h"
#include "runtime/objects/origin.h"
#include "runtime/session/next.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/vfs.h>
#include <unistd.h>

/* UCX and Open MPI must learn of every unmapping, or the network goes on using pages that are gone.
 * They patch the code of the munmap that dlsym gives them, which has to be the C library's: that is
 * the one that free calls. So dlsym must not find ours. */
MT_EXPORT_EXCEPT_TO_DLSYM(mmap);
MT_EXPORT_EXCEPT_TO_DLSYM(mmap64);
MT_EXPORT_EXCEPT_TO_DLSYM(munmap);
MT_EXPORT_EXCEPT_TO_DLSYM(mremap);
MT_EXPORT_EXCEPT_TO_DLSYM(shmat);
MT_EXPORT_EXCEPT_TO_DLSYM(shmdt);

static size_t whole_pages(size_t size)
{
    return MT_ROUND_UP(size, (size_t)getpagesize());
}

/* While MPI starts, each rank maps the message buffers of all the others on its host. To count them
 * on every rank would add up to far more memory than there is. */
static unsigned shared_traits(void)
{
    const struct mt_thread *thread = mt_thread_current;
    return thread && mt_origin_is_start_up(thread) ? MT_HEAP_NOT_MEMORY : 0;
}

/* The kernel can drop the pages of a file on disk, so only files that live in memory count. */
static unsigned traits_of(int protection, int flags, int fd)
{
    if (!mt_heap_is_followed() || !(protection & PROT_WRITE))
        return MT_HEAP_NOT_MEMORY;
    if (flags & MAP_ANONYMOUS)
        return 0;
    int saved = errno;
    struct statfs system;
    bool in_memory = fstatfs(fd, &system) == 0 &&
                     (system.f_type == TMPFS_MAGIC || system.f_type == HUGETLBFS_MAGIC);
    errno = saved;
    return in_memory ? shared_traits() : MT_HEAP_NOT_MEMORY;
}

/* What an allocator maps is not an object: its blocks are. */
static void follow(void *low, size_t size, uintptr_t caller, unsigned traits)
{
    struct mt_thread *thread = size >= mt_heap_large_size ? mt_thread_self() : NULL;
    if (!thread)
        return;
    int saved = errno;
    mt_thread_enter(thread);
    bool is_allocators = mt_allocator_owns(caller);
    mt_thread_leave(thread);
    errno = saved;
    if (!is_allocators)
        mt_heap_add_mapping(low, size, caller, traits);
}

/* The pages were unmapped or replaced by a call that succeeded; one that fails changes nothing.
 * `newest` is mt_ranges_serial from before that call. */
static void note_gone(const void *pages, size_t size, uint64_t newest)
{
    int saved = errno;
    uintptr_t low = (uintptr_t)pages, high = low + whole_pages(size);
    struct mt_thread *thread = mt_thread_current;
    if (thread)
        mt_thread_enter(thread);
    if (low < high && mt_blocks_overlap(low, high))
        mt_heap_forget(low, high, newest);
    mt_loadmap_changed(low, high - low);
    if (thread)
        mt_thread_leave(thread);
    errno = saved;
}

MT_EXPORT void *mt_mmap(void *wanted, size_t size, int protection, int flags, int fd, off_t offset)
{
    uint64_t newest = mt_ranges_serial;
    void *low = MT_NEXT(mmap)(wanted, size, protection, flags, fd, offset);
    if (low == MAP_FAILED)
        return low;
    if (flags & MAP_FIXED)
        note_gone(low, size, newest);
    follow(low, size, MT_CALLER, traits_of(protection, flags, fd));
    return low;
}

MT_EXPORT __typeof__(mmap64) mt_mmap64 __attribute__((alias("mt_mmap")));

MT_EXPORT int mt_munmap(void *low, size_t size)
{
    uint64_t newest = mt_ranges_serial;
    int result = MT_NEXT(munmap)(low, size);
    if (result == 0)
        note_gone(low, size, newest);
    return result;
}

/* The followed mapping around `address`, or a range without a value. */
static struct mt_range mapping_at(const void *address)
{
    struct mt_range found = mt_block_find(MT_BLOCKS_WHOLE, (uintptr_t)address);
    return found.value ? found : mt_block_find(MT_BLOCKS_SAMPLED, (uintptr_t)address);
}

MT_EXPORT void *mt_mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
    va_end(rest);
    const struct mt_object *object = mapping_at(old).value;
    uint64_t newest = mt_ranges_serial;
    void *low = MT_NEXT(mremap)(old, old_size, size, flags, wanted);
    if (low == MAP_FAILED)
        return low;
    note_gone(old, old_size, newest);
    if (flags & MREMAP_FIXED)
        note_gone(low, size, newest);
    follow(low, size, MT_CALLER, object ? object->traits & MT_HEAP_NOT_MEMORY : 0);
    return low;
}

MT_EXPORT void *mt_shmat(int segment, const void *wanted, int flags)
{
    uint64_t newest = mt_ranges_serial;
    void *low = MT_NEXT(shmat)(segment, wanted, flags);
    int saved = errno;
    struct shmid_ds status;
    if (low != (void *)-1 && shmctl(segment, IPC_STAT, &status) == 0) {
        if (flags & SHM_REMAP)
            note_gone(low, status.shm_segsz, newest);
        follow(low, status.shm_segsz, MT_CALLER, shared_traits());
    }
    errno = saved;
    return low;
}

MT_EXPORT int mt_shmdt(const void *low)
{
    struct mt_range segment = mt_heap_find(low);
    uint64_t newest = mt_ranges_serial;
    int result = MT_NEXT(shmdt)(low);
    if (result == 0 && segment.value)
        note_gone(low, segment.high - segment.low, newest);
    return result;
}
