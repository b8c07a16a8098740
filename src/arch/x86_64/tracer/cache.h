/* One thread's code cache: translated code, the data that it uses, and what is needed to turn any
 * point in it back into the application's own state. No page is writable and executable at once:
 * the code is mapped twice. Signal-safe. */
#ifndef MT_ARCH_X86_64_TRACER_CACHE_H
#define MT_ARCH_X86_64_TRACER_CACHE_H

#include "arch/x86_64/tracer/assembler.h"
#include "arch/x86_64/tracer/blocks.h"
#include "arch/x86_64/tracer/client.h"
#include "base/table.h"
#include "runtime/session/accesses.h"

enum {
    MT_BUFFER_ENTRIES = 8192,
    MT_BUFFER_SLACK = 1024, /* the most that is written between two checks */
    MT_LOOKUP_SLOTS = 1 << 16,
    MT_XSAVE_BYTES = 2688, /* up to and including AVX-512 */
    MT_COUNT_SHIFT = 22,   /* a counting cursor has accesses from this bit up, and detours below */
    MT_LANE_WORDS = 10,    /* a gather is recorded as its base, its mask and its indices */
};

/* What translated code reads and writes. It lies within its reach. */
struct mt_cache_data {
    /* The application's registers and flags, while the runtime has the thread. */
    uint64_t registers[MT_REGISTERS], flags;
    uint64_t spills[3]; /* see enum mt_held */
    /* The stretch ends when the cursor reaches the limit. While recording, both point into
     * `buffer`. While counting, the cursor is a negative number and the limit is 0. */
    uint64_t cursor, limit;
    uint64_t target; /* of an indirect branch, or where the runtime is sending the thread */
    uint64_t jump;   /* where the code for `target` is */
    uint64_t all_signals, signal_mask;
    void *stack; /* the runtime's */
    void (*runtime)(struct mt_cache_data *);
    uint32_t exit; /* the index of the mark at which the cache was left */
    uint32_t kept_counter;
    bool gathered; /* the buffer may hold a gather */
    _Alignas(64) uint8_t vectors[MT_XSAVE_BYTES];
    mt_entry buffer[MT_BUFFER_ENTRIES + MT_BUFFER_SLACK];
    /* An indirect branch looks up the low bits of its target here, and jumps to that offset. The
     * code there compares the rest of the target with each address that has those low bits. */
    uint32_t lookup[MT_TRACE_MODES][MT_LOOKUP_SLOTS];
    uint64_t block_counters[];
};

/* Where the application's state is, if not in the CPU. */
enum mt_held {
    MT_HELD_PAIR = 1,     /* the values of `cursor` and `scratch` are in spills 0 and 1 */
    MT_HELD_CURSOR = 2,   /* that register is the cursor; the one in memory is stale */
    MT_HELD_RCX = 4,      /* in spill 2 */
    MT_HELD_ALL = 8,      /* every register is in `registers` */
    MT_HELD_TARGET = 16,  /* the program counter is `target` */
    MT_HELD_EXIT = 32,    /* the program counter is that of the mark `exit` */
    MT_HELD_COUNTER = 64, /* `scratch` has the value of block counter number `kept_counter` */
    MT_MARK_LINK = 128,   /* not a state: a jump to be linked starts here */
};

/* Says how to recover the application's state in the code from `offset` up to the next mark. */
struct mt_mark {
    uintptr_t pc;
    uint32_t offset;
    uint16_t pending; /* the buffer words or accesses that are done but not yet in the cursor */
    uint8_t held;
    uint8_t cursor : 4, scratch : 4; /* the two registers taken from the application */
};

enum mt_variant {
    MT_VARIANT_WHOLE,
    MT_VARIANT_BRIEF, /* up to the first branch: for a place that a signal happened to hit */
};

struct mt_fragment {
    uint64_t key;
    uint32_t offset;
    uint8_t kind; /* MT_KIND_PLAIN, or that of its one instruction if that is left to the runtime */
};

struct mt_cache {
    struct mt_cache_data *data;
    struct mt_assembler code;
    uint32_t code_size;
    struct mt_mark *marks; /* by offset */
    uint32_t mark_count;
    struct mt_table fragments, site_numbers;
    struct mt_site *sites;
    struct mt_lanes *lanes; /* of each site */
    struct mt_block_counts blocks[MT_BLOCK_SETS];
    uint32_t gate, resume;             /* see gate.h */
    uint32_t first_offset, first_mark; /* the first that are not the gate's, which a flush keeps */
    unsigned flushes;
};

/* Returns 0 or an errno value. `code_size` is a multiple of the page size. */
int mt_cache_open(struct mt_cache *cache, uint32_t code_size);
void mt_cache_close(struct mt_cache *cache);

/* Forgets every fragment and site. */
void mt_cache_flush(struct mt_cache *cache);

/* Sends every indirect branch to the runtime. Any thread may call it. */
void mt_cache_forget_lookups(struct mt_cache *cache);

/* Whether the largest fragment would fit. */
bool mt_cache_has_room(const struct mt_cache *cache);

static inline bool mt_cache_holds(const struct mt_cache *cache, uintptr_t address)
{
    return address - cache->code.runs < cache->code_size;
}

/* Starts a state at the next byte of code, and returns its index. */
uint32_t mt_cache_mark(struct mt_cache *cache, struct mt_mark mark);
const struct mt_mark *mt_cache_mark_at(const struct mt_cache *cache, uintptr_t address);

/* The number of an instruction's operand, or 0 without memory. */
uint32_t mt_cache_site(struct mt_cache *cache, const struct mt_decoded *instruction,
                       unsigned operand, const struct mt_code_range *range);

#endif
