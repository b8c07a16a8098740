/* One thread's cache of what the unwind tables say about addresses in the code. Signal-safe. */
#ifndef MT_RUNTIME_UNWIND_CACHE_H
#define MT_RUNTIME_UNWIND_CACHE_H

#include "runtime/session/loadmap.h"
#include "runtime/unwind/rule.h"

enum { MT_UNWIND_SETS = 256, MT_UNWIND_WAYS = 4 };

struct mt_unwind_site {
    struct mt_rule rule; /* with an unknown CFA where the tables say nothing */
    uintptr_t to_place;  /* added to an address, this gives its mt_place */
    mt_place function;   /* its first instruction; 0 if not known */
    uint32_t function_size;
    bool in_module, signal_frame;
};

/* Zeroed, it is empty. */
struct mt_unwind_cache {
    unsigned generation, victim;
    uint64_t keys[MT_UNWIND_SETS][MT_UNWIND_WAYS];
    struct mt_unwind_site sites[MT_UNWIND_SETS][MT_UNWIND_WAYS];
    struct mt_peek peek;
};

/* To be called before each walk, by the thread `tid`. Forgets all if code has been unloaded. */
void mt_unwind_cache_begin(struct mt_unwind_cache *cache, int tid);

/* The site of an interrupted instruction. Like the next, it is valid until the next lookup. */
const struct mt_unwind_site *mt_unwind_cache_interrupted(struct mt_unwind_cache *cache,
                                                         uintptr_t pc);

/* The site of the call before `return_address`; NULL if no module has a call there. */
const struct mt_unwind_site *mt_unwind_cache_caller(struct mt_unwind_cache *cache,
                                                    uintptr_t return_address);

#endif
