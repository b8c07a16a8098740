#include "model/estimate/hazards.h"

#include <string.h>

void mt_variants_from_groups(mt_variants variants, const double weights[MT_REPLICATES])
{
    /* Summed afresh, since a difference would not come to exactly 0. */
    for (size_t variant = 0; variant < MT_VARIANTS; variant++) {
        variants[variant] = 0;
        for (size_t group = 0; group < MT_REPLICATES; group++)
            variants[variant] += group + 1 == variant ? 0 : weights[group];
    }
}

void mt_hazards_clear(struct mt_hazards *hazards)
{
    for (size_t octave = MT_NEAR_OCTAVE; octave < hazards->end; octave++)
        memset(&hazards->octaves[octave], 0, offsetof(struct mt_hazard, chances));
    hazards->end = 0;
}

static double *chances_of(struct mt_hazard *hazard, uint64_t bin)
{
    if (!(hazard->bins >> bin & 1))
        memset(hazard->chances[bin], 0, sizeof(mt_variants));
    hazard->bins |= UINT64_C(1) << bin;
    return hazard->chances[bin];
}

void mt_hazards_add(struct mt_hazards *hazards, struct mt_reuse_outcome outcome, double seen,
                    const double weights[MT_REPLICATES])
{
    mt_variants variants;
    mt_variants_from_groups(variants, weights);
    for (size_t octave = outcome.first; octave <= outcome.last && octave < MT_OCTAVES; octave++) {
        struct mt_hazard *hazard = &hazards->octaves[octave];
        bool ends = octave == outcome.last && outcome.bin < MT_SURVIVED;
        double *chances = ends ? chances_of(hazard, outcome.bin) : NULL;
        hazard->seen += seen;
        hazards->end = MT_MAX(hazards->end, (unsigned)octave + 1);
        for (size_t variant = 0; variant < MT_VARIANTS; variant++) {
            hazard->weight[variant] += variants[variant];
            if (chances)
                chances[variant] += variants[variant];
        }
    }
}

/* The usual case: there is no evidence of its own. */
static void borrow(struct mt_hazard *hazard, const struct mt_hazard *wider, double most)
{
    hazard->bins = wider->bins;
    hazard->seen = MT_MIN(wider->seen, most);
    memcpy(hazard->weight, wider->weight, sizeof(mt_variants));
    MT_EACH_BIN(bin, wider)
        memcpy(hazard->chances[bin], wider->chances[bin], sizeof(mt_variants));
}

static void settle(struct mt_hazard *hazard, const struct mt_hazard *wider, double most)
{
    double strength = wider ? MT_MIN(wider->seen, most) : 0;
    mt_variants own, borrowed;
    for (size_t variant = 0; variant < MT_VARIANTS; variant++) {
        double weight = hazard->weight[variant];
        bool known = weight > 0, helped = wider && wider->weight[variant] > 0;
        borrowed[variant] = !helped ? 0 : known ? strength / MT_MAX(hazard->seen + strength, 1) : 1;
        own[variant] = known ? (1 - borrowed[variant]) / weight : 0;
        hazard->weight[variant] = known || helped;
    }
    MT_EACH_BIN(bin, hazard)
        for (size_t variant = 0; variant < MT_VARIANTS; variant++)
            hazard->chances[bin][variant] *= own[variant];
    hazard->seen += strength;
    if (!wider)
        return;
    MT_EACH_BIN(bin, wider) {
        double *chances = chances_of(hazard, bin);
        for (size_t variant = 0; variant < MT_VARIANTS; variant++)
            chances[variant] += borrowed[variant] * wider->chances[bin][variant];
    }
}

void mt_hazards_settle(struct mt_hazards *hazards, const struct mt_hazards *wider, double most)
{
    unsigned own_end = hazards->end;
    hazards->end = MT_MAX(own_end, wider ? wider->end : 0);
    for (size_t octave = MT_NEAR_OCTAVE; octave < hazards->end; octave++)
        if (octave < own_end)
            settle(&hazards->octaves[octave], wider ? &wider->octaves[octave] : NULL, most);
        else if (wider)
            borrow(&hazards->octaves[octave], &wider->octaves[octave], most);
}
