#include "model/sampler/coverage.h"

#include "base/random.h"
#include "model/tuning.h"

enum { PIECE_BYTES = 256 };

struct mt_code_piece *mt_coverage_piece(struct mt_code_coverage *coverage, uint64_t place,
                                        uint32_t context)
{
    uint64_t hash = mt_hash(mt_hash(place / PIECE_BYTES) + context);
    return &coverage->pieces[hash % MT_LENGTH(coverage->pieces)];
}

bool mt_piece_needs_window(const struct mt_code_piece *piece)
{
    return piece->unweighted_ns * mt_tuning.fewest_windows >= piece->sampled_ns;
}

/* It doubles whenever the run's length has grown fourfold. So the number of windows grows with the
 * square root of the length, and a longer run still has narrower intervals. */
unsigned mt_coverage_sparseness(const struct mt_code_coverage *coverage)
{
    unsigned sparseness = 1;
    while (sparseness < mt_tuning.most_sparseness &&
           coverage->sampled_ns >= mt_tuning.young_ns * sparseness * sparseness)
        sparseness *= 2;
    return sparseness;
}
