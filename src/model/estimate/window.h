/* Turns a window of consecutive accesses into evidence. Signal-safe.
 *
 * Stage s is the accesses from position 2^s up to 2^(s+1). A reuse time of octave s or less can
 * always be seen there, so the stage measures those octaves free of the bias of a cold start. The
 * near stage also says which origins make the thread's accesses. Later stages follow ever fewer
 * lines, so that each takes about as much work as the one before. */
#ifndef MT_MODEL_ESTIMATE_WINDOW_H
#define MT_MODEL_ESTIMATE_WINDOW_H

#include "model/estimate/evidence.h"
#include "model/line_sample.h"

enum { MT_SHORTEST_WINDOW = 2 << MT_NEAR_OCTAVE, MT_COLD_ORIGINS = 8 };

/* The accesses of a stage whose lines had not been used for a time of its octave or less. */
struct mt_unresolved {
    float share;
    uint16_t octave;
    uint16_t origins[MT_COLD_ORIGINS]; /* a uniform sample of them */
};

/* A line that had not been used again by the window's end. */
struct mt_candidate {
    uint64_t address;
    uint16_t origin;
    unsigned group;
    double weight, age, depth;
    double parts; /* how many times more often the line is used than this word of it */
};

struct mt_window {
    struct mt_evidence *evidence;
    uint64_t position;
    /* The inverse of the chance that a window like this one is let run as far as it has. The caller
     * keeps it up to date. */
    double rarity;

    double accesses; /* of the run, that it stands for */
    /* The same for its near stage and its watches. The caller lowers it where shortest windows are
     * opened more often than elsewhere. */
    double near_accesses;
    unsigned group;
    uint64_t random, next_counted;
    struct mt_line_sample sample;
    struct mt_stack stack;
    struct mt_unresolved cold, earlier_cold;
    uint64_t cold_seen;
    double cold_accesses, near_share;
    struct mt_rarities {
        double sum, count;
    } rarities[MT_OCTAVES]; /* of all windows that have finished each stage */
    uint16_t picked[MT_PICKED_AT_ONCE];
};

/* Starts a window that stands for its own accesses and `accesses` more. `window` must be zeroed at
 * first. False without memory. */
bool mt_window_begin(struct mt_window *window, struct mt_evidence *evidence, double accesses,
                     unsigned group, uint64_t seed);

/* After mt_origins_set_scene. */
void mt_window_feed(struct mt_window *window, const mt_entry *entries, size_t count);

/* Returns the coldness of its last stage that was long enough; octave 0 if there was none. */
struct mt_unresolved mt_window_end(struct mt_window *window);

/* After its end: for how many accesses of the run the lines stand that were last used in its first
 * half. If for any, the second gives one of them at random. */
double mt_window_unresolved(const struct mt_window *window);
struct mt_candidate mt_window_candidate(struct mt_window *window, double weight);

void mt_window_free(struct mt_window *window);

#endif
