/* The malloc family, which Fortran's allocate and most implementations of C++'s new also use. */
#include "runtime/objects/allocator.h"
#include "runtime/objects/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

// clang-format off
#define FAMILY(F)                                                                                  \
    F(free) F(calloc) F(realloc) F(posix_memalign) F(aligned_alloc) F(memalign) F(valloc)    \
    F(pvalloc) F(malloc)
// clang-format on

static void free_after_look_up(void *block);

#define POINTER(name) __typeof__(name) *_Atomic name;
static struct {
    FAMILY(POINTER)
} next = {.free = free_after_look_up};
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
#define LOOK_UP(name) __typeof__(name) *found_##name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);
#define PUBLISH(name) next.name = found_##name;
    FAMILY(LOOK_UP)
    FAMILY(PUBLISH) /* only now, since the quick paths take one for a sign of all */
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

static void free_after_look_up(void *block)
{
    if (look_up())
        next.free(block);
}

/* A block that is passed over costs a few instructions and a jump. All else is in a function of its
 * own, so that this path needs no stack frame. A thread's first allocation is never passed over,
 * so by then the family has been looked up. */
#define DEFINE_ALLOCATOR(name, parameters, arguments, size)                                        \
    static __attribute__((noinline)) void *name##_and_add(MT_LIST_OF parameters, uintptr_t caller) \
    {                                                                                              \
        return mt_heap_add(HAVE(name) ? next.name arguments : NULL, size, caller);                 \
    }                                                                                              \
    MT_REPLACEABLE void *name parameters                                                           \
    {                                                                                              \
        if (mt_heap_passes_over(size))                                                             \
            return next.name arguments;                                                            \
        return name##_and_add(MT_LIST_OF arguments, MT_CALLER);                                    \
    }

DEFINE_ALLOCATOR(malloc, (size_t size), (size), size)
/* If the product overflows, the call fails. */
DEFINE_ALLOCATOR(calloc, (size_t count, size_t size), (count, size), (count * size))
DEFINE_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
DEFINE_ALLOCATOR(memalign, (size_t alignment, size_t size), (alignment, size), size)
DEFINE_ALLOCATOR(valloc, (size_t size), (size), size)
DEFINE_ALLOCATOR(pvalloc, (size_t size), (size), size)

static __attribute__((noinline)) void remove_and_free(void *block)
{
    mt_heap_remove(block);
    next.free(block);
}

MT_REPLACEABLE void free(void *block)
{
    if (mt_heap_may_follow(block))
        remove_and_free(block);
    else
        next.free(block);
}

/* The old block is forgotten only afterwards, since a call that fails leaves it as it was. A null
 * result for a size of 0 is no failure: the block has been freed. */
static __attribute__((noinline)) void *realloc_and_add(void *block, size_t size, bool passed_over,
                                                       uintptr_t caller)
{
    struct mt_range old = mt_heap_may_follow(block) ? mt_heap_find(block) : (struct mt_range){0};
    uint64_t newest = mt_ranges_serial;
    void *moved = HAVE(realloc) ? next.realloc(block, size) : NULL;
    if (old.value && (moved || !size))
        mt_heap_forget(old.low, old.high, newest);
    return passed_over ? moved : mt_heap_add(moved, size, caller);
}

MT_REPLACEABLE void *realloc(void *block, size_t size)
{
    bool passed_over = mt_heap_passes_over(size);
    if (passed_over && !mt_heap_may_follow(block))
        return next.realloc(block, size);
    return realloc_and_add(block, size, passed_over, MT_CALLER);
}

MT_REPLACEABLE int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (mt_heap_passes_over(size))
        return next.posix_memalign(block, alignment, size);
    int error = HAVE(posix_memalign) ? next.posix_memalign(block, alignment, size) : ENOMEM;
    mt_heap_add(error ? NULL : *block, size, MT_CALLER);
    return error;
}
