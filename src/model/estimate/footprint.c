#include "model/estimate/footprint.h"

#include "model/tuning.h"

#include <math.h>

enum { MOST_PEERS = 64 };

/* The chance that the sampled access touched a cache line that was new since the watched line's
 * use. That is so if its own reuse time reaches back past that use. The access lay anywhere from
 * `from` to `to`, so this is the mean over those places. */
static double chance_of_new(const struct mt_watch_sample *sample, const struct mt_time_tail *origin,
                            unsigned own_octave)
{
    unsigned known = MT_MIN(sample->octave, MT_OCTAVES - 1);
    double base = origin->after[known], from = sample->from,
           to = MT_MAX(sample->to, from * 1.001 + 1);
    if (!(base > 0))
        return 0;
    double sum = base * MT_MAX(0, MT_MIN(to, (double)(UINT64_C(1) << known)) - from);
    for (unsigned octave = known + 1; octave < MT_OCTAVES; octave++) {
        double low = (double)(UINT64_C(1) << octave) / 2;
        double start = MT_MAX(from, low), end = MT_MIN(to, 2 * low);
        /* Times spread evenly over an octave, except the watch's own: in a loop over an array, the
         * other lines come back just when this one does, and not before. */
        double fallen = octave < own_octave ? (start + end) / 2 / low - 1 : 0;
        if (start < end)
            sum += (end - start) *
                   (origin->after[octave - 1] * (1 - fallen) + origin->after[octave] * fallen);
    }
    return sum / base / (to - from);
}

/* The watch's distance by its own samples. An object cannot add more cache lines than it has. That
 * cap matters where a window met a short phase, such as clearing an array, since the timeline takes
 * the phase to have lasted until the next window. */
static double distance_of(const struct mt_origins *origins, const struct mt_watch *watch,
                          const struct mt_time_tail *tails, size_t origin_count)
{
    const struct mt_origin *met[MT_WATCH_SAMPLES];
    double added[MT_WATCH_SAMPLES], distance = watch->depth;
    for (size_t i = 0; watch->sampled > 0 && i < MT_WATCH_SAMPLES; i++) {
        struct mt_watch_sample sample = watch->samples[i];
        size_t number = sample.origin < origin_count ? sample.origin : 0;
        met[i] = mt_origin_at(origins, number);
        double room = mt_tuning.object_slack * (double)met[i]->object_bytes / MT_LINE_BYTES;
        for (size_t earlier = 0; earlier < i; earlier++)
            room -= met[earlier]->object == met[i]->object ? added[earlier] : 0;
        added[i] = watch->sampled / MT_WATCH_SAMPLES *
                   chance_of_new(&sample, &tails[number], mt_time_octave(watch->time));
        if (met[i]->object && met[i]->object_bytes)
            added[i] = MT_MAX(MT_MIN(added[i], room), 0);
        distance += added[i];
    }
    return distance;
}

/* The watches whose time is about that of one. They mostly have the same distance. */
struct peers {
    size_t count;
    double logarithms[MOST_PEERS], weights[MOST_PEERS]; /* of their distances */
};

static void find_peers(struct peers *peers, const struct mt_evidence *evidence,
                       const float *distances, size_t count, size_t own)
{
    const struct mt_watch *watch = &evidence->watches[own];
    uint16_t object = mt_origin_at(&evidence->origins, watch->origin)->object;
    double others = 0;
    peers->count = 0;
    for (size_t step = 0; step < count && peers->count < MOST_PEERS; step++) {
        size_t i = (own + step) % count;
        const struct mt_watch *other = &evidence->watches[i];
        if (!(distances[i] > 0) || other->time > mt_tuning.same_time * watch->time ||
            watch->time > mt_tuning.same_time * other->time)
            continue;
        bool same = mt_origin_at(&evidence->origins, other->origin)->object == object;
        others += !same;
        peers->logarithms[peers->count] = log2((double)distances[i]);
        peers->weights[peers->count++] = same;
    }
    for (size_t i = 0; i < peers->count; i++)
        peers->weights[i] = peers->weights[i] > 0 ? 1 : MT_MIN(mt_tuning.other_objects / others, 1);
}

/* Returns the logarithm of a watch's distance. It lies between that of the peers' mean distance and
 * `usual`, which is what the whole run's reuse times predict. Each is weighted by the inverse of
 * its variance. That of `usual` is phases_differ squared. That of the peers is their scatter over
 * their number, plus half of their scatter, since they share their few windows. */
static double combine(const struct peers *peers, double usual)
{
    double weight = 0, distances = 0, logarithms = 0, squares = 0;
    for (size_t i = 0; i < peers->count; i++) {
        weight += peers->weights[i];
        distances += peers->weights[i] * exp2(peers->logarithms[i]);
        logarithms += peers->weights[i] * peers->logarithms[i];
        squares += peers->weights[i] * peers->logarithms[i] * peers->logarithms[i];
    }
    if (!(weight > 0))
        return usual;
    double prior = mt_tuning.phases_differ * mt_tuning.phases_differ;
    double scatter = (MT_MAX(squares - logarithms * logarithms / weight, 0) + prior) / (weight + 1);
    double variance = scatter * (0.5 + 1 / MT_MAX(weight, 1)),
           doubt = variance / (variance + prior);
    return (1 - doubt) * log2(distances / weight) + doubt * usual;
}

static struct mt_time_tail thread_tail(const struct mt_evidence *evidence,
                                       const struct mt_time_tail *tails, size_t origin_count)
{
    double sums[MT_OCTAVES] = {0}, total = 0;
    struct mt_time_tail thread = {0};
    for (size_t origin = 1; origin < origin_count; origin++) {
        double accesses = 0;
        for (size_t group = 0; group < MT_REPLICATES; group++)
            accesses += evidence->totals[origin].accesses[group];
        total += accesses;
        for (size_t octave = MT_NEAR_OCTAVE; octave < MT_OCTAVES; octave++)
            sums[octave] += accesses * tails[origin].after[octave];
    }
    for (size_t octave = MT_NEAR_OCTAVE; octave < MT_OCTAVES; octave++)
        thread.after[octave] = (float)(sums[octave] / MT_MAX(total, 1));
    return thread;
}

/* The distance of the watch's time if the stretch were like the whole run. */
static double usual_distance(const struct mt_watch *watch, const struct mt_time_tail *thread)
{
    struct mt_watch_sample all = {.octave = MT_NEAR_OCTAVE, .to = (float)watch->time};
    return 1 + watch->time * thread->after[MT_NEAR_OCTAVE] *
                   chance_of_new(&all, thread, mt_time_octave(watch->time));
}

void mt_watches_bin(const struct mt_evidence *evidence, const struct mt_time_tail *tails,
                    size_t origin_count, float *scratch, uint8_t *bins)
{
    size_t count = evidence->watch_count;
    struct mt_time_tail thread = thread_tail(evidence, tails, origin_count);
    for (size_t i = 0; i < count; i++) {
        const struct mt_watch *watch = &evidence->watches[i];
        bool timed = watch->reused && mt_time_octave(watch->time) >= watch->first_octave;
        scratch[i] =
            timed ? (float)(1 + distance_of(&evidence->origins, watch, tails, origin_count)) : 0;
    }
    for (size_t i = 0; i < count; i++) {
        struct peers peers;
        if (!(scratch[i] > 0))
            continue;
        find_peers(&peers, evidence, scratch, count, i);
        double logarithm = combine(&peers, log2(usual_distance(&evidence->watches[i], &thread)));
        bins[i] = (uint8_t)MT_MIN(MT_MAX(logarithm + 1, 0), MT_REUSE_BINS - 1);
    }
}
