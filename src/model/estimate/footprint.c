#include "model/estimate/footprint.h"

#include "model/tuning.h"

#include <math.h>

enum { MOST_PEERS = 64, MOST_OBJECTS = 48 };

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
        if (!(distances[i] > 0) || other->ns > mt_tuning.same_time * watch->ns ||
            watch->ns > mt_tuning.same_time * other->ns)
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

/* The reuse times of the whole run, by object. The last entry is for all that have no known size,
 * or find no room. */
struct usual_run {
    double accesses;
    size_t count;
    struct usual_object {
        uint16_t object;
        double lines;
        struct mt_time_tail tail; /* as shares of all of the thread's accesses */
    } objects[MOST_OBJECTS + 1];
};

static struct usual_object *object_of(struct usual_run *run, const struct mt_origin *origin)
{
    size_t i = origin->object && origin->object_bytes ? 0 : MOST_OBJECTS;
    while (i < run->count && run->objects[i].object != origin->object)
        i++;
    run->count += i == run->count && i < MOST_OBJECTS;
    struct usual_object *object = &run->objects[i];
    object->object = origin->object;
    object->lines = i < MOST_OBJECTS
                        ? MT_MAX(object->lines, (double)origin->object_bytes / MT_LINE_BYTES)
                        : INFINITY;
    return object;
}

static double accesses_of(const struct mt_origin_totals *totals)
{
    double accesses = 0;
    for (size_t group = 0; group < MT_REPLICATES; group++)
        accesses += totals->accesses[group];
    return accesses;
}

static void find_usual_run(struct usual_run *run, const struct mt_evidence *evidence,
                           const struct mt_time_tail *tails, size_t origin_count)
{
    for (size_t origin = 1; origin < origin_count; origin++)
        run->accesses += accesses_of(&evidence->totals[origin]);
    for (size_t origin = 1; origin < origin_count; origin++) {
        if (!(tails[origin].after[MT_NEAR_OCTAVE] > 0))
            continue;
        double share = accesses_of(&evidence->totals[origin]) / MT_MAX(run->accesses, 1);
        struct usual_object *object = object_of(run, mt_origin_at(&evidence->origins, origin));
        for (size_t octave = MT_NEAR_OCTAVE; octave < MT_OCTAVES; octave++)
            object->tail.after[octave] += (float)(share * tails[origin].after[octave]);
    }
}

/* The distance of a reuse time if the stretch were like the whole run; and the most that it can be
 * if it is not. */
struct usual {
    double distance, most;
};

static struct usual usual_distance(const struct usual_run *run, double time)
{
    struct mt_watch_sample all = {.octave = MT_NEAR_OCTAVE, .to = (float)time};
    struct usual usual = {1, 1};
    for (const struct usual_object *at = run->objects; at <= run->objects + MOST_OBJECTS; at++) {
        double unresolved = time * at->tail.after[MT_NEAR_OCTAVE];
        double lines = unresolved * chance_of_new(&all, &at->tail, mt_time_octave(time));
        usual.distance += lines * mt_tuning.whole_object >= at->lines ? at->lines : lines;
        usual.most += MT_MIN(mt_tuning.most_unusual * lines, at->lines);
    }
    return usual;
}

void mt_watches_bin(const struct mt_evidence *evidence, const struct mt_time_tail *tails,
                    size_t origin_count, float *scratch, uint8_t *bins)
{
    size_t count = evidence->watch_count;
    /* A watch's time in accesses rests on the rates of a few windows. For a stretch that is like
     * the whole run, the mean rate is the better guess. */
    double mean_rate = evidence->run.accesses / MT_MAX(evidence->run.ns, 1);
    struct usual_run run = {0};
    find_usual_run(&run, evidence, tails, origin_count);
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
        const struct mt_watch *watch = &evidence->watches[i];
        struct usual usual = usual_distance(&run, watch->ns * mean_rate);
        double logarithm = MT_MIN(combine(&peers, log2(usual.distance)), log2(usual.most));
        bins[i] = (uint8_t)MT_MIN(MT_MAX(logarithm + 1, 0), MT_REUSE_BINS - 1);
    }
}
