#include "model/estimate/pairs.h"

void mt_pairs_from_windows(const struct mt_evidence *evidence, struct mt_items origin,
                           const double far[MT_OCTAVES], double unpaired[MT_OCTAVES],
                           const struct mt_locality_sink *sink)
{
    double weights[MT_OCTAVES] = {0};
    MT_EACH_ITEM(item, origin, MT_ITEM_PAIR) {
        const struct mt_pair_evidence *pair = mt_pair_at(evidence, mt_item_index(item));
        weights[pair->octave % MT_OCTAVES] += pair->weight;
    }
    MT_EACH_ITEM(item, origin, MT_ITEM_PAIR) {
        struct mt_pair_evidence pair = *mt_pair_at(evidence, mt_item_index(item));
        size_t octave = pair.octave % MT_OCTAVES;
        if (weights[octave] > 0 && pair.weight > 0)
            sink->pair(sink->self, mt_origin_at(&evidence->origins, pair.use),
                       mt_origin_at(&evidence->origins, pair.reuse)->place,
                       far[octave] * pair.weight / weights[octave],
                       pair.weighted_bins / pair.weight - 0.5);
    }
    for (size_t octave = MT_NEAR_OCTAVE; octave < MT_OCTAVES; octave++)
        unpaired[octave] += weights[octave] > 0 ? 0 : far[octave];
}

void mt_pairs_from_watches(const struct mt_evidence *evidence, struct mt_items watches,
                           const uint8_t *bins, const double unpaired[MT_OCTAVES],
                           const struct mt_locality_sink *sink)
{
    double weights[MT_OCTAVES] = {0};
    MT_EACH_ITEM(item, watches, MT_ITEM_WATCH) {
        const struct mt_watch *watch = &evidence->watches[mt_item_index(item)];
        weights[mt_time_octave(watch->time)] +=
            bins[mt_item_index(item)] >= MT_FAR_BIN ? watch->weight : 0;
    }
    MT_EACH_ITEM(item, watches, MT_ITEM_WATCH) {
        const struct mt_watch *watch = &evidence->watches[mt_item_index(item)];
        unsigned octave = mt_time_octave(watch->time), bin = bins[mt_item_index(item)];
        if (bin >= MT_FAR_BIN && unpaired[octave] > 0 && weights[octave] > 0)
            sink->pair(sink->self, mt_origin_at(&evidence->origins, watch->origin),
                       watch->reuse_place, unpaired[octave] * watch->weight / weights[octave],
                       bin - 0.5);
    }
}
