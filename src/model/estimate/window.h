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
#include "model/estimate/page_window.h"

enum { MT_SHORTEST_WINDOW = 2 << MT_NEAR_OCTAVE, MT_UNRESOLVED_ORIGINS = 8 };

/* The unresolved accesses of a stage. */
struct mt_unresolved {
    float share;                             /* of the stage's accesses */
    uint16_t octave;                         /* their reuse times are all of later octaves */
    uint16_t origins[MT_UNRESOLVED_ORIGINS]; /* of a uniform sample of them */
};

/* A cache line that had not been used again by the window's end, and so may be worth watching. */
struct mt_candidate {
    uint64_t address;
    uint16_t origin; /* of its last use */
    unsigned group;
    double weight;     /* the accesses of the run that it stands for */
    double age, depth; /* the reuse time and the distance that it had reached at the window's end */
    double parts;      /* how many times more often the line is used than this word of it */
};

struct mt_window {
    struct mt_evidence *evidence;
    uint64_t position;
    double accesses; /* of the run, that it stands for */
    unsigned group;
    uint64_t random;
    uint64_t next_counted; /* see count_own */
    struct mt_line_sample sample;
    struct mt_stack stack;
    struct mt_unresolved unresolved, last_closed; /* of this stage, and of the last finished one */
    uint64_t unresolved_seen;                     /* in this stage, among the lines followed */
    double unresolved_accesses;                   /* the same, scaled up to all lines */
    double near_share; /* the near stage's share of unresolved accesses */

    bool follows_pages;
    struct mt_page_window pages;
    /* The caches are never emptied. Only reuses within a window are judged, and whether one of
     * those hits does not depend on what the cache held before the window. */
    struct mt_set_caches caches;
    uint64_t simulated; /* the position up to which accesses go through those */

    /* Scratch for a batch. */
    uint16_t picked[MT_PICKED_AT_ONCE];
    uint8_t misses[MT_PICKED_AT_ONCE];
};

/* Starts a window that stands for its own accesses and `accesses` more. Its first `simulated`
 * accesses, a power of two, also go through the real caches; if there are any, it follows pages
 * too. `window` must be zeroed at first. False without memory. */
bool mt_window_begin(struct mt_window *window, struct mt_evidence *evidence, double accesses,
                     uint64_t simulated, unsigned group, uint64_t seed);

/* After mt_origins_set_scene. */
void mt_window_feed(struct mt_window *window, const mt_entry *entries, size_t count);

/* Returns what its last stage left unresolved, if at least half of that stage ran, and otherwise
 * what the stage before left. The octave is 0 if there was no such stage. */
struct mt_unresolved mt_window_end(struct mt_window *window);

/* After the window's end: the cache lines that were last used in its first half are candidates for
 * a watch. This returns the number of accesses of the run that they stand for. */
double mt_window_unresolved(const struct mt_window *window);

/* One of those candidates, at random. There must be one. */
struct mt_candidate mt_window_candidate(struct mt_window *window, double weight);

#endif
