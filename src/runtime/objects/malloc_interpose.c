/* The malloc family, which Fortran's allocate and most implementations of C++'s new also use. */
#include "runtime/objects/allocator.h"
#include "runtime/objects/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

// clang-format off
#define FAMILY(F)                                                                                  \
    F(free) F(calloc) F(realloc) F(posix_memalign) F(aligned_alloc) F(memalign) F(valloc) F(malloc)
// clang-format on

#define POINTER(name) __typeof__(name) *_Atomic name;
static struct {
    FAMILY(POINTER)
} next;
static uintptr_t foremost_malloc; /* the executable's own, if it has one */

/* Looks up the whole family. Before glibc 2.34 dlsym calls calloc, and does without if that fails,
 * so such a call is refused. */
static __attribute__((noinline)) bool look_up(void)
{
    static MT_THREAD_LOCAL volatile bool looking;
    if (looking)
        return false;
    int saved = errno;
    looking = true;
    foremost_malloc = (uintptr_t)dlsym(RTLD_DEFAULT, "malloc");
#define LOOK_UP(name) next.name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);
    FAMILY(LOOK_UP)
    looking = false;
    errno = saved;
    return true;
}

#define HAVE(name) (MT_LIKELY(next.name) || look_up())

bool mt_allocator_owns(uintptr_t pc)
{
    if (!HAVE(malloc))
        return true;
    uint32_t module = mt_place_module(mt_loadmap_place(pc));
    return module == mt_place_module(mt_loadmap_place((uintptr_t)next.malloc)) ||
           (module == mt_place_module(mt_loadmap_place(foremost_malloc)) &&
            module != mt_place_module(mt_loadmap_place((uintptr_t)look_up)));
}

MT_REPLACEABLE void *malloc(size_t size)
{
    return HAVE(malloc) ? MT_HEAP_ALLOCATE(size, next.malloc(size)) : NULL;
}

MT_REPLACEABLE void free(void *block)
{
    mt_heap_release(block);
    if (HAVE(free))
        next.free(block);
}

/* If the product overflows, the call fails. */
MT_REPLACEABLE void *calloc(size_t count, size_t size)
{
    return HAVE(calloc) ? MT_HEAP_ALLOCATE(count * size, next.calloc(count, size)) : NULL;
}

MT_REPLACEABLE void *realloc(void *block, size_t size)
{
    mt_heap_release(block);
    return HAVE(realloc) ? MT_HEAP_ALLOCATE(size, next.realloc(block, size)) : NULL;
}

MT_REPLACEABLE int posix_memalign(void **block, size_t alignment, size_t size)
{
    int error = HAVE(posix_memalign) ? next.posix_memalign(block, alignment, size) : ENOMEM;
    if (!error && size >= mt_heap_least_size)
        mt_heap_add(*block, size, MT_CALLER);
    return error;
}

MT_REPLACEABLE void *aligned_alloc(size_t alignment, size_t size)
{
    return HAVE(aligned_alloc) ? MT_HEAP_ALLOCATE(size, next.aligned_alloc(alignment, size)) : NULL;
}

MT_REPLACEABLE void *memalign(size_t alignment, size_t size)
{
    return HAVE(memalign) ? MT_HEAP_ALLOCATE(size, next.memalign(alignment, size)) : NULL;
}

MT_REPLACEABLE void *valloc(size_t size)
{
    return HAVE(valloc) ? MT_HEAP_ALLOCATE(size, next.valloc(size)) : NULL;
}
