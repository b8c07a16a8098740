/* Spatial affinity, as MemGaze defines it: how surely and how soon the accesses to one piece of
 * memory are followed by accesses to another, within samples. The pieces are numbered from 0. */
#ifndef MT_TOOLS_ANALYZE_AFFINITY_H
#define MT_TOOLS_ANALYZE_AFFINITY_H

#include "base/compiler.h"

/* The work for each access, and the square root of the memory, grow with the number of pieces. */
enum { MT_MOST_PIECES = 256, MT_NO_PIECE = MT_MOST_PIECES };

struct mt_affinity {
    uint64_t accesses; /* to the first piece */
    /* The share of them that are followed by one to the second piece before the next to the first.
     */
    double anticipation;
    /* The mean number of accesses between those two; NAN if there were none. */
    double gap;
    /* The second piece's share of all accesses from a sample's first access to the first piece to
     * its last, averaged over the samples that have two; NAN if none has. */
    double density;
};

struct mt_affinities *mt_affinities_open(void);
void mt_affinities_close(struct mt_affinities *affinities);

/* Takes the next access. One to MT_NO_PIECE only lengthens the gaps. */
void mt_affinities_add(struct mt_affinities *affinities, size_t piece);
void mt_affinities_end_sample(struct mt_affinities *affinities);

/* For two different pieces, over the samples that have been ended. */
struct mt_affinity mt_affinity_of(const struct mt_affinities *affinities, size_t first,
                                  size_t second);

/* MemGaze's weight for a gap: 1 below 49 accesses, and a fifth less for each 49 more, down to 0.2.
 */
double mt_gap_discount(double gap);

#endif
