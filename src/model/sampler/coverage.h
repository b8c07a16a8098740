/* Says which ticks can do without a window, so that the cost of sampling falls as evidence builds
 * up. Such a tick leaves its time to the next window that opens in the same piece of code, so the
 * weight of each piece is still known from all of its ticks. Signal-safe. */
#ifndef MT_MODEL_SAMPLER_COVERAGE_H
#define MT_MODEL_SAMPLER_COVERAGE_H

#include "base/compiler.h"

/* A piece of code is 256 bytes of instructions, about one loop, in one context. Pieces that share a
 * record count as one. */
struct mt_code_piece {
    double sampled_ns;   /* that its ticks stand for */
    float unweighted_ns; /* the part of that for which no window stands yet */
    float rate;          /* accesses in a nanosecond, as its latest window measured it */
};

struct mt_code_coverage {
    double sampled_ns; /* the thread's time outside MPI so far */
    struct mt_code_piece pieces[2048];
};

struct mt_code_piece *mt_coverage_piece(struct mt_code_coverage *coverage, uint64_t place,
                                        uint32_t context);

/* Whether a window must open now, lest the next one stand for too much of the piece's time. So new
 * code has a window at every tick, and then at ever fewer. */
bool mt_piece_needs_window(const struct mt_code_piece *piece);

/* Apart from those, one tick in this many may have a window. It is a power of two, so that ranks
 * whose figures differ still use the same instants as far as they can. */
unsigned mt_coverage_sparseness(const struct mt_code_coverage *coverage);

#endif
