/* Which of the application's allocations are followed, and by which call path they are known. The
 * interposers call this at any time, before any constructor too. It keeps errno. */
#ifndef MT_RUNTIME_OBJECTS_HEAP_H
#define MT_RUNTIME_OBJECTS_HEAP_H

#include "runtime/objects/blocks.h"

/* The return address of the interposer that this is written in. */
#define MT_CALLER ((uintptr_t)__builtin_return_address(0))

/* Smaller blocks are not followed. SIZE_MAX if nothing will sample accesses. */
extern size_t mt_heap_least_size;

/* Sets that from mt_settings. */
void mt_heap_configure(void);

static inline bool mt_heap_is_followed(void)
{
    return mt_heap_least_size != SIZE_MAX;
}

/* Follows a block, if the time that this takes can be afforded. Returns it; accepts NULL. */
void *mt_heap_add(void *block, size_t size, uintptr_t caller);

/* False if the application's calls of malloc reach an allocator before they reach us. */
bool mt_heap_sees_malloc(void);

/* To be called before a block is freed; before memory is unmapped. */
void mt_heap_remove(const void *block);
void mt_heap_remove_range(const void *low, size_t size);

/* The value of `allocation`, which is a tail call unless the block is large. */
#define MT_HEAP_ALLOCATE(size, allocation)                                                         \
    (MT_LIKELY((size) < mt_heap_least_size) ? (allocation)                                         \
                                            : mt_heap_add(allocation, size, MT_CALLER))

static MT_ALWAYS_INLINE void mt_heap_release(const void *block)
{
    if (MT_UNLIKELY(mt_block_may_start((uintptr_t)block)))
        mt_heap_remove(block);
}

#endif
