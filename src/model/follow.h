/* Takes a block of accesses through the stack. It does so in passes, and leaves the counting to a
 * third: in a single loop every load would wait for the address of the last counter. */
#ifndef MT_MODEL_FOLLOW_H
#define MT_MODEL_FOLLOW_H

#include "model/origins.h"

enum { MT_FOLLOWED_AT_ONCE = 256 };

struct mt_use {
    uint64_t
        time; /* accesses since the line's last use; until then, the bytes that this one uses */
    uint32_t distance; /* in the stack, or MT_STACK_FIRST_USE; until then, the line's index */
    uint16_t origin;
    uint16_t user; /* the origin of the last use */
};

/* `time` is doubled, and odd if the line's last use was at another address. */
static inline uint64_t mt_use_time(const struct mt_use *use)
{
    return use->time / 2;
}

static inline bool mt_use_spatial(const struct mt_use *use)
{
    return use->time % 2;
}

struct mt_followed_block {
    const mt_entry *entries;
    const uint16_t *picked; /* the indices of those to follow, or NULL for all */
    size_t count;           /* of those: MT_FOLLOWED_AT_ONCE at most */
    uint64_t position;      /* of entries[0] */
    unsigned shift;         /* the stack holds one line in 2^shift */
};

/* If the use misses in a cache of `far` lines, the line's last stay there ends and another begins.
 */
static MT_ALWAYS_INLINE void mt_follow_fetch(struct mt_origins *origins, struct mt_line *line,
                                             uint32_t index, uint32_t distance, uint32_t far,
                                             uint16_t origin)
{
    /* A first use is known to miss only once that many other lines have been used. */
    if (MT_UNLIKELY(distance >= far) && index > (distance == MT_STACK_FIRST_USE ? far : 0)) {
        mt_origins_evict(origins, line);
        line->fetcher = origin;
        line->used = 0;
    }
}

/* The `time` of a use of the line at this position. */
static MT_ALWAYS_INLINE uint64_t mt_follow_time(const struct mt_line *line, mt_entry entry,
                                                uint64_t position)
{
    return 2 * (position - line->when) + ((uint8_t)line->last != (uint8_t)entry);
}

/* Makes this the line's last use. */
static MT_ALWAYS_INLINE void mt_follow_mark(struct mt_line *line, mt_entry entry, uint64_t position,
                                            uint16_t origin)
{
    line->last = entry;
    line->when = position;
    line->user = origin;
}

static MT_ALWAYS_INLINE size_t mt_follow_find(struct mt_origins *origins, struct mt_stack *stack,
                                              struct mt_followed_block block,
                                              struct mt_use *restrict uses)
{
    for (size_t i = 0; i < block.count; i++) {
        mt_entry entry = block.entries[block.picked ? block.picked[i] : i];
        const struct mt_site_origin *site = mt_origins_of(origins, entry);
        uses[i].time = site->bytes << entry % MT_LINE_BYTES;
        uses[i].origin = site->origin;
        uses[i].distance = mt_stack_index(stack, entry);
        if (MT_UNLIKELY(!uses[i].distance))
            return i;
    }
    return block.count;
}

/* Returns how many were followed: fewer than all if the next one's line found no room. */
static MT_ALWAYS_INLINE size_t mt_follow(struct mt_origins *origins, struct mt_stack *stack,
                                         struct mt_followed_block block,
                                         struct mt_use *restrict uses)
{
    size_t count = mt_follow_find(origins, stack, block, uses);
    struct mt_stack_top top = stack->top;
    struct mt_line *lines = stack->lines;
    uint32_t far = MT_MAX(MT_FAR_LINES >> block.shift, 1);
    for (size_t i = 0; i < count; i++) {
        size_t at = block.picked ? block.picked[i] : i;
        uint32_t index = uses[i].distance;
        struct mt_line *line = &lines[index];
        uint32_t distance = uses[i].distance = mt_stack_use(stack, &top, line);
        mt_follow_fetch(origins, line, index, distance, far, uses[i].origin);
        line->used |= uses[i].time;
        uses[i].time = mt_follow_time(line, block.entries[at], block.position + at);
        uses[i].user = line->user;
        mt_follow_mark(line, block.entries[at], block.position + at, uses[i].origin);
    }
    stack->top = top;
    return count;
}

#endif
