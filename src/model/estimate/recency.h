/* The cache lines that a window has seen, with the position of each one's last use. A line's reuse
 * distance is the number of lines that were used later. Counting those takes a pass over all lines,
 * but a window needs it for few of its accesses, and in return a use costs only a store.
 * Signal-safe. */
#ifndef MT_MODEL_ESTIMATE_RECENCY_H
#define MT_MODEL_ESTIMATE_RECENCY_H

#include "model/line_sample.h"
#include "model/origins.h"

enum { MT_RECENT_LINES = 4096, MT_RECENCY_SLOT_BITS = 13, MT_RECENCY_LANES = 8 };

/* Positions count a window's accesses from 1, so that 0 can mean "never". */
typedef int32_t mt_position;

struct mt_recent_line {
    mt_entry last;
    uint64_t used;          /* a bit for each byte that has been used since `fetcher` fetched it */
    uint16_t user, fetcher; /* origins; there is no fetcher unless a miss was seen */
};

struct mt_recency {
    uint32_t count;                            /* the lines are numbered from 1 to this */
    uint16_t slots[1 << MT_RECENCY_SLOT_BITS]; /* open addressing: a line's number, or 0 */
    mt_position when[MT_RECENT_LINES + MT_RECENCY_LANES]; /* 0 past `count` */
    struct mt_recent_line lines[MT_RECENT_LINES];
};

/* It must be zeroed at first. */
void mt_recency_clear(struct mt_recency *recency);

/* How many more lines fit. */
static inline size_t mt_recency_room(const struct mt_recency *recency)
{
    return MT_RECENT_LINES - 1 - recency->count;
}

/* The slot that holds the entry's cache line, or the empty one where it belongs. */
static MT_ALWAYS_INLINE uint16_t *mt_recency_slot(struct mt_recency *recency, mt_entry entry)
{
    for (size_t at = mt_line_hash(entry) >> (64 - MT_RECENCY_SLOT_BITS);; at++) {
        uint16_t *slot = &recency->slots[at % MT_LENGTH(recency->slots)];
        if (!*slot || MT_LIKELY(!((recency->lines[*slot].last ^ entry) & MT_LINE_MASK)))
            return slot;
    }
}

/* The number of the entry's cache line, which is added if it is new. There must be room. */
static MT_ALWAYS_INLINE uint32_t mt_recency_find(struct mt_recency *recency, mt_entry entry)
{
    uint16_t *slot = mt_recency_slot(recency, entry);
    if (!*slot) {
        *slot = (uint16_t)++recency->count;
        recency->lines[*slot] = (struct mt_recent_line){.last = entry};
    }
    return *slot;
}

/* The number of cache lines whose last use came after `position`. */
uint32_t mt_recency_since(const struct mt_recency *recency, mt_position position);

/* Removes the cache lines that the sample does not keep. */
void mt_recency_retain(struct mt_recency *recency, const struct mt_line_sample *sample);

/* Notes a use of the line. `fetches` says that it missed in a 32 KiB cache, so that the line's last
 * stay there has ended and another begins. */
static MT_ALWAYS_INLINE void mt_recent_line_use(struct mt_recent_line *line, mt_entry entry,
                                                const struct mt_site_origin *site, bool fetches,
                                                struct mt_origins *origins)
{
    if (MT_UNLIKELY(fetches)) {
        mt_origins_evict(origins, line->fetcher, line->used);
        line->fetcher = site->origin;
        line->used = 0;
    }
    line->used |= site->bytes << entry % MT_LINE_BYTES;
    line->last = entry;
    line->user = site->origin;
}

/* Ends the stay of each cache line after which `far` or more others have been used. */
void mt_recency_evict(struct mt_recency *recency, uint32_t far, struct mt_origins *origins);

#endif
