/* Works out an origin's misses in the real caches and the TLB, given its estimated distances. */
#ifndef MT_MODEL_ESTIMATE_REAL_MISSES_H
#define MT_MODEL_ESTIMATE_REAL_MISSES_H

#include "model/estimate/evidence.h"

/* What the windows' samples of pages say of one origin, as shares of its accesses. */
struct mt_page_shares {
    float missed;
    float unresolved;       /* their page had not been used for longer than any window */
    float lines_unresolved; /* the same for their cache line */
};

/* `pages_per_line` is how many new pages the thread meets for each new cache line. */
void mt_real_misses_estimate(const struct mt_evidence *evidence, size_t origin,
                             const struct mt_page_shares *pages, double pages_per_line,
                             struct mt_locality *locality);

#endif
