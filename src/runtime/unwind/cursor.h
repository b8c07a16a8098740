/* Reads DWARF's numbers from a bounded stretch of memory. Signal-safe.
 *
 * After a failure every read gives 0, so `failed` needs checking only before a result is used. */
#ifndef MT_RUNTIME_UNWIND_CURSOR_H
#define MT_RUNTIME_UNWIND_CURSOR_H

#include "runtime/unwind/peek.h"

struct mt_cursor {
    struct mt_peek *peek;
    uintptr_t at, end;
    bool failed;
};

static inline bool mt_cursor_more(const struct mt_cursor *cursor)
{
    return !cursor->failed && cursor->at < cursor->end;
}

/* Little-endian integers of 1 to 8 bytes. Signed numbers come back in two's complement, so that
 * arithmetic on nonsense wraps and is never undefined. */
uint64_t mt_cursor_unsigned(struct mt_cursor *cursor, size_t size);
uint64_t mt_cursor_signed(struct mt_cursor *cursor, size_t size);

uint64_t mt_cursor_uleb(struct mt_cursor *cursor);
uint64_t mt_cursor_sleb(struct mt_cursor *cursor);

/* A number in the format that a DW_EH_PE encoding names, whatever it is relative to. */
uint64_t mt_cursor_encoded(struct mt_cursor *cursor, uint8_t encoding);

/* An address that is absolute or relative to its own place. Any other kind is a failure. */
uintptr_t mt_cursor_address(struct mt_cursor *cursor, uint8_t encoding);

/* Steps over the next `size` bytes, and returns a cursor for just those. */
struct mt_cursor mt_cursor_part(struct mt_cursor *cursor, uint64_t size);

#endif
