/* Turns a window of consecutive accesses into evidence. Signal-safe.
 *
 * A window knows nothing of what came before it, so early in it a long reuse looks like a first
 * touch. To avoid that bias it is cut into stages. Stage s is the accesses from position 2^s up to
 * 2^(s+1). Each of those has at least 2^s accesses before it, so the stage sees every reuse time up
 * to 2^s, and it measures only those. An access with a longer time is "unresolved".
 *
 * The first stage, which every window has, is the near stage. It also says which origins make the
 * thread's accesses. Later stages follow an ever smaller sample of the cache lines. */
#ifndef MT_MODEL_ESTIMATE_WINDOW_H
#define MT_MODEL_ESTIMATE_WINDOW_H

#include "model/cache/set_caches.h"
#include "model/estimate/near_stage.h"
#include "model/estimate/page_window.h"

/* The longest keeps a position well within its type. */
enum { MT_SHORTEST_WINDOW = 2 * MT_WARM_UP, MT_LONGEST_WINDOW = 1 << 29 };

struct mt_window {
    struct mt_evidence *evidence;
    uint64_t position;
    double accesses; /* of the run, that it stands for */
    unsigned group;
    uint64_t random;
    uint64_t next_counted; /* see count_own */
    struct mt_line_sample sample;
    struct mt_unresolved_tally unresolved; /* of this stage */
    struct mt_unresolved last_closed;      /* of the last finished one */
    double near_share;                     /* the near stage's share of unresolved accesses */
    /* The caches are never emptied. Only reuses within a window are judged, and whether one of
     * those hits does not depend on what the cache held before the window. */
    struct mt_set_caches caches;
    bool simulates; /* accesses go through those and the TLB; it may be cleared at any time */

    struct mt_near_stage near;
    struct mt_recency recency;
    struct mt_page_window pages;

    /* Scratch for a batch. */
    uint16_t picked[MT_PICKED_AT_ONCE];
    struct mt_set_miss listed_misses[MT_PICKED_AT_ONCE];
    uint8_t misses[MT_PICKED_AT_ONCE];
};

/* Starts a window that stands for its own accesses and `accesses` more. `simulates` is for both the
 * real caches and the TLB. `window` must be zeroed at first. False without memory. */
bool mt_window_begin(struct mt_window *window, struct mt_evidence *evidence, double accesses,
                     bool simulates, unsigned group, uint64_t seed);

/* After mt_origins_set_scene. Accesses past MT_LONGEST_WINDOW are ignored. */
void mt_window_feed(struct mt_window *window, const mt_entry *entries, size_t count);

/* Returns what its last stage left unresolved, if at least half of that stage ran, and otherwise
 * what the stage before left. The octave is 0 if there was no such stage. */
struct mt_unresolved mt_window_end(struct mt_window *window);

#endif
