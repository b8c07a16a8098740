/* The cache lines that a window leaves for the watchpoints: those that it last saw in its first
 * half. Signal-safe. */
#ifndef MT_MODEL_ESTIMATE_CANDIDATES_H
#define MT_MODEL_ESTIMATE_CANDIDATES_H

#include "model/estimate/window.h"

struct mt_candidate {
    uint64_t address;
    uint16_t origin; /* of its last use */
    unsigned group;
    double weight;     /* the accesses of the run that it stands for */
    double age, depth; /* the reuse time and the distance that it had reached at the window's end */
    double parts;      /* how many times more often the line is used than this word of it */
};

/* The accesses of the run that the candidates of an ended window stand for. */
double mt_candidates_weight(const struct mt_window *window);

/* One of them, at random. There must be one. */
struct mt_candidate mt_candidate_draw(const struct mt_window *window, double weight,
                                      uint64_t random);

#endif
