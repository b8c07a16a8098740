/* Reads memory that may not be there, or may vanish at any moment. The kernel makes the copy, a
 * page at a time, so a bad address is an error and never a fault. Signal-safe.
 *
 * With cold caches such a copy costs more than all the rest of a walk. So the part of its stack
 * that the thread is using, which nobody can unmap, is read in place once the kernel has found the
 * page readable. */
#ifndef MT_RUNTIME_UNWIND_PEEK_H
#define MT_RUNTIME_UNWIND_PEEK_H

#include "base/compiler.h"

enum { MT_PEEK_PAGE = 4096 };

struct mt_peek {
    int tid;
    int refusal;                   /* the errno, once the kernel has forbidden such copies */
    uintptr_t live_low, live_high; /* the stack in use; empty if it is not known */
    uintptr_t own_page;            /* one that the reader itself is running on, or 0 */
    uintptr_t page;                /* the one that `view` shows, or 0 */
    const volatile uint8_t *view;
    uint8_t copy[MT_PEEK_PAGE];
};

/* Forgets what was read. `tid` is any live thread of this process; the first may have ended. */
static inline void mt_peek_begin(struct mt_peek *peek, int tid)
{
    peek->tid = tid;
    peek->live_low = peek->live_high = peek->own_page = peek->page = 0;
}

/* False unless all of it could be read. Keeps errno. */
bool mt_peek(struct mt_peek *peek, uintptr_t address, void *to, size_t size);

#endif
