#include "model/stack.h"

#include "base/pages.h"

#include <string.h>

enum {
    FIRST_SLOT_BITS = 12,
    FIRST_STAMP = 128, /* 0 marks a line that has not been used, and is in no open word */
    FEWEST_STAMPS = 1 << 14,
    STAMPS_PER_LINE = 6, /* at least; more make renumbering rarer */
};

/* Makes `*pages` at least `size` bytes, keeping what it holds. */
static bool reserve(void *pages, size_t *mapped, size_t size)
{
    if (size <= *mapped)
        return true;
    void *grown = mt_pages_resize(*(void **)pages, *mapped, size);
    if (!grown)
        return false;
    *(void **)pages = grown;
    *mapped = size;
    mt_pages_prefer_huge(grown, size);
    return true;
}

static size_t slot_count(const struct mt_stack *stack)
{
    return (size_t)1 << (64 - stack->slot_shift);
}

/* The slot of the entry's line, or the empty one where it belongs. */
static MT_ALWAYS_INLINE uint32_t *slot_for(const struct mt_stack *stack, mt_entry entry)
{
    for (size_t at = mt_stack_home(stack, entry);; at = (at + 1) & (slot_count(stack) - 1))
        if (!stack->slots[at] || !((stack->lines[stack->slots[at]].last ^ entry) & MT_LINE_MASK))
            return &stack->slots[at];
}

static void index_lines(struct mt_stack *stack)
{
    memset(stack->slots, 0, slot_count(stack) * sizeof *stack->slots);
    for (uint32_t i = 1; i <= stack->count; i++)
        *slot_for(stack, stack->lines[i].last) = i;
}

static size_t stamps_for(size_t lines)
{
    return MT_ROUND_UP(MT_MAX(lines * STAMPS_PER_LINE, (size_t)FEWEST_STAMPS), 1024);
}

/* Makes room for half as many lines as 2^bits slots, so that renumbering them cannot fail. */
static bool resize(struct mt_stack *stack, unsigned bits)
{
    size_t lines = (size_t)1 << (bits - 1), counts_at[MT_STACK_LEVELS];
    const char *old = (const char *)stack->words;
    for (unsigned level = 0; level < stack->depth; level++)
        counts_at[level] = (size_t)((const char *)stack->later[level] - old);
    /* A word takes 8 bytes and 4 for its count; the higher levels take less than the rest. */
    if (!reserve(&stack->lines, &stack->line_bytes, (lines + 1) * sizeof *stack->lines) ||
        !reserve(&stack->slots, &stack->slot_bytes, 2 * lines * sizeof *stack->slots) ||
        !reserve(&stack->words, &stack->stamp_bytes, stamps_for(lines) / 64 * 13 + 1024))
        return false;
    for (unsigned level = 0; level < stack->depth; level++)
        stack->later[level] = (uint32_t *)((char *)stack->words + counts_at[level]);
    stack->slot_shift = 64 - bits;
    index_lines(stack);
    return true;
}

/* Sets up the bits and counts for lines that hold the stamps from FIRST_STAMP up to `next`. */
static void lay_out_stamps(struct mt_stack *stack, uint32_t next)
{
    stack->stamp_limit = (uint32_t)stamps_for(slot_count(stack) / 2);
    size_t words = stack->stamp_limit / 64;
    uint32_t *counts = (uint32_t *)(stack->words + words);
    stack->depth = 0;
    for (size_t members = words; members > 1; members = (members + 15) / 16) {
        stack->later[stack->depth++] = counts;
        counts += MT_ROUND_UP(members, 16);
    }
    memset(stack->words, 0, (size_t)((char *)counts - (char *)stack->words));

    stack->top = (struct mt_stack_top){.older = next >= FIRST_STAMP + 64 ? UINT64_MAX : 0,
                                       .newer = (UINT64_C(1) << next % 64) - 1,
                                       .stamp = next};
    for (size_t word = FIRST_STAMP / 64; word + 1 < next / 64; word++) {
        stack->words[word] = UINT64_MAX;
        mt_stack_adjust(stack, word, 64);
    }
}

/* Gives the lines consecutive stamps in the same order. The two open words must be in `words`. */
static void renumber(struct mt_stack *stack, size_t word_count)
{
    uint32_t *before = stack->later[0], total = FIRST_STAMP;
    for (size_t word = 0; word < word_count; word++) {
        before[word] = total;
        total += (uint32_t)__builtin_popcountll(stack->words[word]);
    }
    for (struct mt_line *line = stack->lines + 1; line <= stack->lines + stack->count; line++) {
        uint64_t earlier = stack->words[line->stamp / 64] & ((UINT64_C(1) << line->stamp % 64) - 1);
        if (line->stamp)
            line->stamp = before[line->stamp / 64] + (uint32_t)__builtin_popcountll(earlier);
    }
    lay_out_stamps(stack, total);
}

void mt_stack_close_word(struct mt_stack *stack)
{
    struct mt_stack_top *top = &stack->top;
    size_t next = top->stamp / 64;
    stack->words[next - 2] = top->older;
    if (top->stamp == stack->stamp_limit) {
        stack->words[next - 1] = top->newer;
        renumber(stack, next);
        return;
    }
    mt_stack_adjust(stack, next - 2, __builtin_popcountll(top->older));
    top->older = top->newer;
    top->newer = 0;
}

uint32_t mt_stack_search(struct mt_stack *stack, mt_entry entry)
{
    uint32_t *slot = slot_for(stack, entry);
    if (!*slot) {
        if (stack->count == (stack->limit ? stack->limit : MT_STACK_MOST_LINES))
            return 0;
        if (stack->count == slot_count(stack) / 2) {
            if (!resize(stack, 65 - stack->slot_shift))
                return 0;
            slot = slot_for(stack, entry);
        }
        *slot = ++stack->count;
        stack->lines[*slot] = (struct mt_line){.last = entry};
    }
    /* The line moves to its home slot, since it is likely to be wanted again soon. */
    uint32_t *home = &stack->slots[mt_stack_home(stack, entry)], index = *slot;
    *slot = *home;
    *home = index;
    return index;
}

uint32_t mt_stack_depth(const struct mt_stack *stack, const struct mt_line *line)
{
    size_t word = line->stamp / 64, open = stack->top.stamp / 64;
    uint64_t after = ~UINT64_C(1) << line->stamp % 64;
    if (word == open)
        return (uint32_t)__builtin_popcountll(stack->top.newer & after);
    int depth = __builtin_popcountll(stack->top.newer);
    if (word + 1 == open)
        return (uint32_t)(depth + __builtin_popcountll(stack->top.older & after));
    depth +=
        __builtin_popcountll(stack->top.older) + __builtin_popcountll(stack->words[word] & after);
    for (unsigned level = 0; level < stack->depth; level++, word /= 16)
        depth += (int)stack->later[level][word];
    return (uint32_t)depth;
}

bool mt_stack_clear(struct mt_stack *stack)
{
    stack->count = 0;
    if (!resize(stack, FIRST_SLOT_BITS))
        return false;
    lay_out_stamps(stack, FIRST_STAMP);
    return true;
}

void mt_stack_free(struct mt_stack *stack)
{
    mt_pages_put(stack->lines, stack->line_bytes);
    mt_pages_put(stack->slots, stack->slot_bytes);
    mt_pages_put(stack->words, stack->stamp_bytes);
    *stack = (struct mt_stack){.limit = stack->limit};
}
