/* Exact LRU stack distances of cache lines. Signal-safe.
 *
 * Each use takes the next stamp, and a line's distance is the number of later stamps that are still
 * some line's latest. One bit for each stamp says so. The newest bits are kept in two words, which
 * serve most uses; the older ones have counts above them, sixteen to a group at each level. */
#ifndef MT_MODEL_STACK_H
#define MT_MODEL_STACK_H

#include "base/random.h"
#include "model/entry.h"

#define MT_STACK_FIRST_USE UINT32_MAX

enum { MT_STACK_LEVELS = 7, MT_STACK_MOST_LINES = 1 << 29 };

struct mt_line {
    mt_entry last; /* the user may put any access of the same line here */
    uint32_t stamp;
    uint16_t user, fetcher; /* these four are the user's, and zero in a new line */
    uint64_t when, used;
};

/* What changes at every use. A hot loop works on a copy of it, which can stay in registers. */
struct mt_stack_top {
    uint64_t older, newer; /* the bits of the word before `stamp`'s, and of that word */
    uint32_t stamp;        /* the next */
};

/* A zeroed struct, with a `limit` if wanted, is an empty stack once mt_stack_clear has succeeded.
 */
struct mt_stack {
    uint32_t limit; /* the most lines, or 0 for MT_STACK_MOST_LINES */
    uint32_t count;
    struct mt_line *lines; /* 1 to count, in order of first use; an addition may move them */
    struct mt_stack_top top;

    uint32_t *slots; /* open addressing: an index of `lines`, or 0 */
    unsigned slot_shift, depth;
    uint32_t stamp_limit;
    uint64_t *words;
    uint32_t *later[MT_STACK_LEVELS]; /* live stamps in the later members of the same group */
    size_t line_bytes, slot_bytes, stamp_bytes; /* mapped */
};

/* Removes every line. False without memory. */
bool mt_stack_clear(struct mt_stack *stack);
void mt_stack_free(struct mt_stack *stack);

/* The index of the entry's line, added if it is new; 0 at the limit or without memory. Until it is
 * used, a new line counts in no distance. */
uint32_t mt_stack_search(struct mt_stack *stack, mt_entry entry);

/* The distance that the line would have if it were used now. */
uint32_t mt_stack_depth(const struct mt_stack *stack, const struct mt_line *line);

/* The slow part of mt_stack_put. */
void mt_stack_close_word(struct mt_stack *stack);

static MT_ALWAYS_INLINE size_t mt_stack_home(const struct mt_stack *stack, mt_entry entry)
{
    return mt_line_hash(entry) >> stack->slot_shift;
}

/* mt_stack_search, quicker. */
static MT_ALWAYS_INLINE uint32_t mt_stack_index(struct mt_stack *stack, mt_entry entry)
{
    uint32_t index = stack->slots[mt_stack_home(stack, entry)];
    return MT_LIKELY(index && !((stack->lines[index].last ^ entry) & MT_LINE_MASK))
               ? index
               : mt_stack_search(stack, entry);
}

/* The same as a pointer, or NULL. */
static MT_ALWAYS_INLINE struct mt_line *mt_stack_find(struct mt_stack *stack, mt_entry entry)
{
    uint32_t index = mt_stack_index(stack, entry);
    return index ? &stack->lines[index] : NULL;
}

/* Adds `amount` to the counts of all that precedes `word`, and returns the word's own. */
static MT_ALWAYS_INLINE uint32_t mt_stack_adjust(struct mt_stack *stack, size_t word, int amount)
{
    typedef uint32_t half __attribute__((vector_size(32), aligned(4), may_alias));
    static const uint32_t steps[32] = {[0 ... 15] = UINT32_MAX};
    uint32_t later = 0;
    for (unsigned level = 0; level < stack->depth; level++, word /= 16) {
        half *group = (half *)&stack->later[level][word & ~(size_t)15];
        const half *before = (const half *)&steps[16 - word % 16];
        later += stack->later[level][word];
        group[0] += before[0] & (uint32_t)amount;
        group[1] += before[1] & (uint32_t)amount;
    }
    return later;
}

/* Takes the line out, and returns its distance or MT_STACK_FIRST_USE. Until it is put back it
 * counts in no distance, and may be given to no other function. `top` is the stack's, or a copy
 * that is written back before any call that does not take it. */
static MT_ALWAYS_INLINE uint32_t mt_stack_take(struct mt_stack *stack, struct mt_stack_top *top,
                                               const struct mt_line *line)
{
    uint32_t stamp = line->stamp, distance = MT_STACK_FIRST_USE;
    uint64_t bit = UINT64_C(1) << stamp % 64, after = -bit ^ bit;
    uint32_t words_back = top->stamp / 64 - stamp / 64;
    if (MT_LIKELY(words_back < 2)) {
        uint64_t in_older = -(uint64_t)words_back;
        distance = (uint32_t)(__builtin_popcountll(top->newer & (after | in_older)) +
                              __builtin_popcountll(top->older & after & in_older));
        top->older ^= bit & in_older;
        top->newer ^= bit & ~in_older;
    } else if (stamp) {
        uint64_t word = stack->words[stamp / 64] ^= bit;
        distance = mt_stack_adjust(stack, stamp / 64, -1) +
                   (uint32_t)(__builtin_popcountll(word & after) +
                              __builtin_popcountll(top->older) + __builtin_popcountll(top->newer));
    }
    return distance;
}

/* Makes a line that was taken out the latest. */
static MT_ALWAYS_INLINE void mt_stack_put(struct mt_stack *stack, struct mt_stack_top *top,
                                          struct mt_line *line)
{
    line->stamp = top->stamp;
    top->newer |= UINT64_C(1) << top->stamp % 64;
    if (MT_UNLIKELY(++top->stamp % 64 == 0)) {
        stack->top = *top;
        mt_stack_close_word(stack);
        *top = stack->top;
    }
}

/* Makes the line the latest, and returns its distance or MT_STACK_FIRST_USE. */
static MT_ALWAYS_INLINE uint32_t mt_stack_use(struct mt_stack *stack, struct mt_stack_top *top,
                                              struct mt_line *line)
{
    uint32_t distance = mt_stack_take(stack, top, line);
    mt_stack_put(stack, top, line);
    return distance;
}

/* Both steps, for a caller that wants only the distance. False if the line could not be added. */
static inline bool mt_stack_touch(struct mt_stack *stack, mt_entry entry, uint32_t *distance)
{
    struct mt_line *line = mt_stack_find(stack, entry);
    if (line)
        *distance = mt_stack_use(stack, &stack->top, line);
    return line != NULL;
}

#endif
