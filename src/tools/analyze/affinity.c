#include "tools/analyze/affinity.h"

#include "tools/cli/cli.h"

#include <math.h>
#include <stdlib.h>

struct piece_pair {
    uint64_t followed, gaps;
    double densities;
    /* In this sample: accesses to the second piece since the first piece's latest, and before that.
     */
    uint64_t pending, enclosed;
};

struct piece {
    uint64_t accesses, samples_with_reuse;
    uint64_t first, latest; /* positions in this sample, from 1; 0 if it has not been touched */
    struct piece_pair pairs[MT_MOST_PIECES];
};

struct mt_affinities {
    uint64_t position;
    size_t touched[MT_MOST_PIECES], touched_count; /* in this sample */
    struct piece pieces[MT_MOST_PIECES];
};

struct mt_affinities *mt_affinities_open(void)
{
    return mt_allocate(1, sizeof(struct mt_affinities));
}

void mt_affinities_close(struct mt_affinities *affinities)
{
    free(affinities);
}

void mt_affinities_add(struct mt_affinities *affinities, size_t piece)
{
    uint64_t now = ++affinities->position;
    if (piece == MT_NO_PIECE)
        return;
    struct piece *own = &affinities->pieces[piece];
    if (!own->first) {
        own->first = now;
        affinities->touched[affinities->touched_count++] = piece;
    }
    for (size_t i = 0; i < affinities->touched_count; i++) {
        size_t other = affinities->touched[i];
        if (other == piece)
            continue;
        struct piece *earlier = &affinities->pieces[other];
        struct piece_pair *towards = &earlier->pairs[piece], *from = &own->pairs[other];
        if (!towards->pending++) {
            towards->followed++;
            towards->gaps += now - earlier->latest - 1;
        }
        from->enclosed += from->pending;
        from->pending = 0;
    }
    own->accesses++;
    own->latest = now;
}

void mt_affinities_end_sample(struct mt_affinities *affinities)
{
    for (size_t i = 0; i < affinities->touched_count; i++) {
        struct piece *piece = &affinities->pieces[affinities->touched[i]];
        double lifetime = (double)(piece->latest - piece->first + 1);
        piece->samples_with_reuse += piece->latest > piece->first;
        for (size_t j = 0; j < affinities->touched_count; j++) {
            struct piece_pair *pair = &piece->pairs[affinities->touched[j]];
            pair->densities += (double)pair->enclosed / lifetime;
            pair->pending = pair->enclosed = 0;
        }
        piece->first = piece->latest = 0;
    }
    affinities->touched_count = affinities->position = 0;
}

static double mean(double sum, uint64_t count)
{
    return count ? sum / (double)count : NAN;
}

struct mt_affinity mt_affinity_of(const struct mt_affinities *affinities, size_t first,
                                  size_t second)
{
    const struct piece *piece = &affinities->pieces[first];
    const struct piece_pair *pair = &piece->pairs[second];
    return (struct mt_affinity){piece->accesses, mean((double)pair->followed, piece->accesses),
                                mean((double)pair->gaps, pair->followed),
                                mean(pair->densities, piece->samples_with_reuse)};
}

double mt_gap_discount(double gap)
{
    enum { STEP = 49, STEPS = 5 };
    return (STEPS - fmin(floor(gap / STEP), STEPS - 1)) / STEPS;
}
