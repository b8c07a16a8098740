/* One recorded access: the address in the low 48 bits, and a site number, never 0, above it. */
#ifndef MT_MODEL_ENTRY_H
#define MT_MODEL_ENTRY_H

#include "base/compiler.h"

typedef uint64_t mt_entry;

enum { MT_ADDRESS_BITS = 48, MT_LINE_BITS = 6, MT_MOST_SITES = 32768 };

#define MT_LINE_MASK ((UINT64_C(1) << MT_ADDRESS_BITS) - (UINT64_C(1) << MT_LINE_BITS))

/* The two sizes of page: 4 KiB and 2 MiB. */
enum { MT_PAGE_BITS = 12, MT_HUGE_PAGE_BITS = 21 };

/* One memory operand of one instruction. */
struct mt_site {
    uintptr_t pc;
    uint64_t place; /* an mt_place */
    uint16_t size;  /* bytes */
    bool load, store;
    bool fixed; /* addressed by the stack pointer, the instruction pointer or no register at all */
};

static inline uint64_t mt_entry_address(mt_entry entry)
{
    return entry & ((UINT64_C(1) << MT_ADDRESS_BITS) - 1);
}

static inline uint32_t mt_entry_site(mt_entry entry)
{
    return (uint32_t)(entry >> MT_ADDRESS_BITS);
}

static inline mt_entry mt_entry_make(uint64_t address, uint32_t site)
{
    return mt_entry_address(address) | (uint64_t)site << MT_ADDRESS_BITS;
}

/* A hash of the entry's cache line, whose high bits are the good ones. */
static inline uint64_t mt_line_hash(mt_entry entry)
{
    /* (sqrt(13) - 3) / 2: it differs from the factors of line_sample.c, or the cache lines of a
     * sample would all fall into the same few slots. */
    const uint64_t factor = UINT64_C(0x4d82b446159f360f);
    return (entry & MT_LINE_MASK) * (factor >> MT_LINE_BITS);
}

/* An entry whose cache line has the number of this entry's page, so that the tools for cache lines
 * serve for pages. A huge page has the number of its first small one. */
static inline mt_entry mt_page_as_line(mt_entry entry, bool huge)
{
    unsigned bits = huge ? MT_HUGE_PAGE_BITS : MT_PAGE_BITS;
    return mt_entry_address(entry) >> bits << (bits - MT_PAGE_BITS + MT_LINE_BITS);
}

#endif
