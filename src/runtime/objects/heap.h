/* What the interposers of malloc, new and mmap call. They may do so at any time, even before any
 * constructor has run. Everything here keeps errno. */
#ifndef MT_RUNTIME_OBJECTS_HEAP_H
#define MT_RUNTIME_OBJECTS_HEAP_H

#include "runtime/objects/blocks.h"
#include "runtime/objects/choice.h"

/* The return address of the interposer that this is written in. */
#define MT_CALLER ((uintptr_t)__builtin_return_address(0))

/* Blocks below this size are sampled by bytes. SIZE_MAX if the heap is not followed. */
extern size_t mt_heap_large_size __attribute__((visibility("hidden")));

extern MT_THREAD_LOCAL struct mt_byte_sampler mt_heap_bytes;

/* Sets the sizes from mt_settings. */
void mt_heap_configure(void);

static inline bool mt_heap_is_followed(void)
{
    return mt_heap_large_size != SIZE_MAX;
}

/* Whether accesses to a block of this size are credited to its object. A user who raises
 * MEMTRACE_OBJECT_SIZE wants no smaller objects. */
bool mt_heap_may_be_object(size_t size);

/* To be called once for each allocation. Unless it returns true, mt_heap_add must follow. It is
 * false for a thread's first allocation. This is all that most calls of malloc pay. */
static MT_ALWAYS_INLINE bool mt_heap_passes_over(size_t size)
{
    return MT_LIKELY(size < mt_heap_large_size) &&
           MT_LIKELY((mt_heap_bytes.countdown -= (int64_t)size) > 0);
}

/* Follows a block from an allocator, if it is chosen. Returns it, and accepts NULL. */
void *mt_heap_add(void *block, size_t size, uintptr_t caller);

/* The same for a mapping, without mt_heap_passes_over. `traits` are of enum mt_heap_trait. */
void mt_heap_add_mapping(void *low, size_t size, uintptr_t caller, unsigned traits);

/* The followed block that starts at `block`; a range without a value if there is none. */
struct mt_range mt_heap_find(const void *block);

/* Forgets memory that has been freed or unmapped. Another thread may have obtained it again
 * already, so `newest` is mt_ranges_serial as it was before the memory was given up. */
void mt_heap_forget(uintptr_t low, uintptr_t high, uint64_t newest);

/* Forgets a block that is about to be freed, if it is followed. */
void mt_heap_remove(const void *block);

static MT_ALWAYS_INLINE bool mt_heap_may_follow(const void *block)
{
    return MT_UNLIKELY(mt_block_may_start((uintptr_t)block));
}

/* False if the application's calls of malloc reach an allocator before they reach us. */
bool mt_heap_sees_malloc(void);

#endif
