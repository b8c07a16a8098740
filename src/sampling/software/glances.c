#include "sampling/software/glances.h"

#include "base/random.h"

enum { BLOCK_BYTES = 1024, FEWEST_PLACED = 16, MEMORY = 1024 };
static const double RARE = 0.03;        /* a block with this share of the time, or less */
static const double MOST_OPENED = 0.12; /* of the glances, when all code is rare */

static size_t block_of(uintptr_t pc)
{
    return pc / BLOCK_BYTES * MT_GOLDEN_RATIO_64 >> (64 - MT_GLANCE_BLOCK_BITS);
}

static double wanted_at(const struct mt_glances *glances, uintptr_t pc)
{
    double rarity = (RARE * glances->placed + 1) / (glances->by_block[block_of(pc)] + 1);
    return glances->placed < FEWEST_PLACED ? 0 : MT_MIN(rarity * rarity, 1);
}

double mt_glance_chance(const struct mt_glances *glances, uintptr_t pc)
{
    return wanted_at(glances, pc) *
           MT_MIN(MOST_OPENED * glances->placed / (glances->wanted + 1), 1);
}

double mt_glance_thinning(const struct mt_glances *glances, double chance)
{
    return 1 / (1 + chance * glances->glances / (glances->ticks - glances->unpaid + 1));
}

double mt_glances_ticks_per_window(const struct mt_glances *glances)
{
    return (glances->ticks + 1) / (glances->ticks - glances->unpaid + 1);
}

void mt_glances_add(struct mt_glances *glances, uintptr_t pc)
{
    if (pc) {
        glances->wanted += wanted_at(glances, pc);
        glances->by_block[block_of(pc)]++;
        glances->placed++;
    }
    if (++glances->glances < MEMORY)
        return;
    for (size_t i = 0; i < MT_LENGTH(glances->by_block); i++)
        glances->by_block[i] /= 2;
    glances->placed /= 2;
    glances->wanted /= 2;
    glances->glances /= 2;
    glances->ticks /= 2;
    glances->unpaid /= 2;
}
