#include "model/estimate/window.h"

#include "arch/variants.h"
#include "model/follow.h"
#include "model/tuning.h"

enum {
    WARM_UP = 1 << MT_NEAR_OCTAVE,
    /* Up to this stage every cache line is followed. After each later one the sample is halved. */
    LAST_FULL_STAGE = MT_NEAR_OCTAVE + 1,
    /* The stack's size, 256 KiB. The sample is halved whenever the next batch might not fit. */
    MOST_LINES = 8192,
    /* The stages that show whether an origin streams (items.c): those of the first tier of windows.
     */
    LAST_EARLY_STAGE = MT_NEAR_OCTAVE + 4,
    /* Samples of this size give a share to within about a tenth. */
    COUNTED_PER_STAGE = 64,
    FEWEST_COMPARED = 64,
    /* One conflict in so many is searched for its cause. A prime keeps in step with no loop. */
    GAP_EVERY = 13,
};

static unsigned stage_of(uint64_t position)
{
    return position < WARM_UP ? 0 : mt_bit_length(position) - 1;
}

bool mt_window_begin(struct mt_window *window, struct mt_evidence *evidence, double accesses,
                     uint64_t simulated, unsigned group, uint64_t seed)
{
    window->evidence = evidence;
    window->position = window->unresolved_seen = 0;

    window->accesses = accesses + MT_SHORTEST_WINDOW;
    window->group = group % MT_REPLICATES;
    window->random = seed;
    window->next_counted = MT_SHORTEST_WINDOW;
    window->sample = mt_line_sample_make(seed, MT_LINE_BITS);
    window->unresolved = window->last_closed = (struct mt_unresolved){0};
    window->unresolved_accesses = 0;
    window->stack.limit = MOST_LINES;
    window->follows_pages = simulated && evidence->geometry.tlb_entries;
    window->simulated = evidence->geometry.levels[0].ways ? simulated : 0;
    if (window->simulated && !window->caches.levels[0].sets &&
        !mt_set_caches_open(&window->caches, &evidence->geometry))
        return false;
    return mt_stack_clear(&window->stack) &&
           (!window->follows_pages || mt_page_window_begin(&window->pages, seed));
}

static bool is_kept(const struct mt_line *line, void *sample)
{
    return mt_line_sample_keeps(sample, line->last);
}

static void halve_lines(struct mt_window *window)
{
    window->sample.shift += window->sample.shift < MT_FINEST_SHIFT;
    mt_stack_retain(&window->stack, is_kept, &window->sample);
}

/* Keeps a uniform sample of the unresolved accesses' origins, by reservoir sampling. */
static MT_ALWAYS_INLINE void note_unresolved(struct mt_window *window, uint16_t origin)
{
    uint64_t seen = window->unresolved_seen++;
    uint64_t at =
        seen < MT_UNRESOLVED_ORIGINS ? seen : (mt_random(&window->random) >> 32) * (seen + 1) >> 32;
    if (at < MT_UNRESOLVED_ORIGINS)
        window->unresolved.origins[at] = origin;
    window->unresolved_accesses += (double)(UINT64_C(1) << window->sample.shift);
}

static void close_stage(struct mt_window *window, unsigned stage)
{
    struct mt_unresolved *unresolved = &window->unresolved;
    unresolved->octave = (uint16_t)stage;
    unresolved->share =
        (float)(window->unresolved_accesses / (double)(window->position - (UINT64_C(1) << stage)));
    for (uint64_t i = window->unresolved_seen; i && i < MT_UNRESOLVED_ORIGINS; i++)
        unresolved->origins[i] =
            unresolved->origins[mt_random(&window->random) % window->unresolved_seen];
    window->last_closed = *unresolved;
    window->near_share = stage == MT_NEAR_OCTAVE ? unresolved->share : window->near_share;
    window->unresolved_seen = 0;
    window->unresolved_accesses = 0;
}

static MT_ALWAYS_INLINE void note_near(struct mt_window *window, const struct mt_use *use,
                                       uint64_t time, double weight)
{
    struct mt_origin_totals *totals = &window->evidence->totals[use->origin];
    totals->accesses[window->group] += weight;
    totals->seen++;
    if (time < WARM_UP) {
        totals->near_time[(mt_bit_length(time) - 1) / 2]++;
        totals->near_spatial += mt_use_spatial(use);
    }
}

static MT_ALWAYS_INLINE void note_reuse(struct mt_window *window, const struct mt_use *use,
                                        struct mt_reuse_outcome outcome, double weight)
{
    struct mt_evidence *evidence = window->evidence;
    unsigned shift = window->sample.shift;
    uint64_t distance = (uint64_t)use->distance << shift;
    if (shift) /* spread over the distances that look alike; none can exceed the time */
        distance =
            MT_MIN(distance + (mt_random(&window->random) >> (64 - shift)), mt_use_time(use) - 1);
    outcome.bin = (uint16_t)MT_MIN(mt_bit_length(distance), MT_REUSE_BINS - 1U);
    mt_outcomes_add(&evidence->outcomes, outcome, window->group, weight);
    if (outcome.last > MT_NEAR_OCTAVE) {
        evidence->totals[use->origin].far_seen++;
        evidence->totals[use->origin].far_spatial += mt_use_spatial(use);
    }
    if (outcome.bin >= MT_FAR_BIN)
        mt_evidence_add_pair(evidence, use->user, use->origin, outcome.last, outcome.bin, weight);
}

/* The first octave whose distances can be told with the lines that are still followed. */
static unsigned first_octave(const struct mt_window *window, unsigned stage)
{
    double time = mt_tuning.resolved_lines * (double)(UINT64_C(1) << window->sample.shift) /
                  (window->near_share + 1e-9);
    return MT_MIN(MT_MAX(mt_time_octave(time), MT_NEAR_OCTAVE + 1U), stage);
}

/* Each stage as a whole stands for all of the window's accesses of the run. This is one access's
 * part. */
static double weight_of(const struct mt_window *window, unsigned stage)
{
    return window->accesses / (double)(UINT64_C(1) << stage);
}

static MT_ALWAYS_INLINE void note_uses(struct mt_window *window, const struct mt_use *uses,
                                       size_t count, unsigned stage)
{
    bool near = stage == MT_NEAR_OCTAVE;
    unsigned first = first_octave(window, stage);
    double weight = weight_of(window, stage) * (double)(UINT64_C(1) << window->sample.shift);
    for (const struct mt_use *use = uses; use < uses + count; use++) {
        uint64_t time = use->distance == MT_STACK_FIRST_USE ? UINT64_MAX / 2 : mt_use_time(use);
        unsigned octave = MT_MAX(mt_bit_length(time), (unsigned)MT_NEAR_OCTAVE);
        if (near)
            note_near(window, use, time, weight);
        if (octave < first)
            continue;
        if (!near && stage <= LAST_EARLY_STAGE && octave >= stage) {
            window->evidence->totals[use->origin].early_tries++;
            window->evidence->totals[use->origin].early_reuses += octave == stage;
        }
        struct mt_reuse_outcome outcome = {use->origin, (uint16_t)first,
                                           (uint16_t)MT_MIN(octave, stage), MT_SURVIVED};
        if (octave > stage) {
            mt_outcomes_add(&window->evidence->outcomes, outcome, window->group, weight);
            note_unresolved(window, use->origin);
        } else {
            note_reuse(window, use, outcome, weight);
        }
    }
}

/* Notes how the simulated caches served the reuses of a block. It leaves out those whose distance
 * is too short to tell with the sample, as note_uses does. */
static MT_ALWAYS_INLINE void note_set_misses(struct mt_window *window,
                                             struct mt_followed_block block,
                                             const struct mt_use *uses, unsigned stage)
{
    struct mt_evidence *evidence = window->evidence;
    unsigned shift = block.shift, first = first_octave(window, stage);
    uint64_t soonest = shift ? UINT64_C(1) << (first - 1) : 0;
    double weight = weight_of(window, stage) * (double)(UINT64_C(1) << shift);
    for (size_t i = 0; i < block.count; i++) {
        uint64_t distance = ((uint64_t)uses[i].distance << shift) + (UINT64_C(1) << shift) / 2;
        unsigned bin = mt_bit_length(distance), misses = window->misses[block.picked[i]];
        if (bin >= MT_SET_BINS || mt_use_time(&uses[i]) < soonest)
            continue;
        struct mt_set_evidence *sets = &evidence->totals[uses[i].origin].sets[bin];
        sets->seen += weight;
        for (size_t level = 0; misses >> level & 1; level++) {
            bool conflict = distance < evidence->geometry.levels[level].lines;
            sets->missed[level] += weight;
            sets->conflicts[level] += conflict ? weight : 0;
            if (conflict && block.picked[i] % GAP_EVERY == 0)
                mt_set_caches_note_gap(&window->caches,
                                       mt_origin_at(&evidence->origins, uses[i].origin),
                                       block.entries, block.picked[i]);
        }
    }
}

static MT_ALWAYS_INLINE void feed_stage(struct mt_window *window, const mt_entry *entries,
                                        size_t count, unsigned stage)
{
    struct mt_use uses[MT_FOLLOWED_AT_ONCE];
    size_t kept = mt_line_sample_pick(&window->sample, entries, count, window->picked);
    for (size_t at = 0; at < kept; at += MT_LENGTH(uses)) {
        struct mt_followed_block block = {entries, window->picked + at,
                                          MT_MIN(kept - at, MT_LENGTH(uses)), window->position,
                                          window->sample.shift};
        block.count = mt_follow(&window->evidence->origins, &window->stack, block, uses);
        if (stage)
            note_uses(window, uses, block.count, stage);
        if (stage && window->position < window->simulated)
            note_set_misses(window, block, uses, stage);
    }
}

MT_FOR_AVX2 static void feed_stage_with_avx2(struct mt_window *window, const mt_entry *entries,
                                             size_t count, unsigned stage)
{
    feed_stage(window, entries, count, stage);
}

/* A long window may be a good part of the run, so the accesses past its near stage are counted for
 * their origins too. A few at random gaps stand for them. */
static void count_own(struct mt_window *window, const mt_entry *entries, size_t count)
{
    while (window->next_counted < window->position + count) {
        uint64_t gap =
            1 + mt_random(&window->random) % (2 * window->next_counted / COUNTED_PER_STAGE);
        mt_entry entry = entries[window->next_counted - window->position];
        uint16_t origin = mt_origins_of(&window->evidence->origins, entry)->origin;
        window->evidence->totals[origin].accesses[window->group] += (double)gap;
        window->next_counted += gap;
    }
}

void mt_window_feed(struct mt_window *window, const mt_entry *entries, size_t count)
{
    while (count) {
        unsigned stage = stage_of(window->position);
        uint64_t end = stage ? UINT64_C(2) << stage : WARM_UP;
        size_t part = MT_MIN(MT_MIN(count, end - window->position), (size_t)MT_PICKED_AT_ONCE);
        if (stage == MT_NEAR_OCTAVE)
            mt_origins_classify(&window->evidence->origins, entries, part,
                                window->position > WARM_UP);
        if (window->stack.count > MOST_LINES - MT_PICKED_AT_ONCE)
            halve_lines(window);
        if (window->position < window->simulated)
            mt_set_caches_run(&window->caches, &window->evidence->origins, entries, part,
                              window->misses);
        if (window->follows_pages)
            mt_page_window_feed(&window->pages, window->evidence,
                                &(struct mt_stage_part){entries, part, window->position, stage,
                                                        window->group, weight_of(window, stage)},
                                window->picked);
        if (MT_HAS_AVX2)
            feed_stage_with_avx2(window, entries, part, stage);
        else
            feed_stage(window, entries, part, stage);
        count_own(window, entries, part);
        entries += part;
        count -= part;
        window->position += part;
        if (window->position < end || !stage)
            continue;
        close_stage(window, stage);
        if (stage >= LAST_FULL_STAGE && (window->sample.shift < mt_tuning.usual_shift ||
                                         window->stack.count > mt_tuning.enough_lines))
            halve_lines(window);
    }
}

struct mt_unresolved mt_window_end(struct mt_window *window)
{
    unsigned stage = stage_of(window->position);
    if (stage && window->position >= (UINT64_C(3) << stage) / 2)
        close_stage(window, stage);
    mt_origins_evict_far(&window->evidence->origins, &window->stack, window->sample.shift);
    return window->last_closed;
}

static bool is_candidate(const struct mt_window *window, const struct mt_line *line)
{
    return line->when < window->position / 2;
}

static unsigned words_used(const struct mt_line *line)
{
    unsigned used = 0;
    for (uint64_t bytes = line->used; bytes; bytes >>= 8)
        used += (bytes & 0xff) != 0;
    return used;
}

/* A watchpoint sees one word of a cache line. Where an instruction picks words at random, the line
 * comes back sooner than that word does, by the ratio of the words that the instruction uses in any
 * line to those that it uses at each visit. This holds only if nearly all of its lines (nine in
 * ten) show no more words than this one. Otherwise neighbours are used together, and it returns 1.
 */
static double parts_of(const struct mt_window *window, const struct mt_line *line)
{
    const struct mt_stack *stack = &window->stack;
    const struct mt_origin *origin = mt_origin_at(&window->evidence->origins, line->user);
    unsigned used = words_used(line), lines = 0, alike = 0;
    if (mt_origin_pattern(origin) != MT_PATTERN_INDIRECT || !used || !mt_tuning.use_parts)
        return 1;
    for (const struct mt_line *other = stack->lines + 1; other <= stack->lines + stack->count;
         other++)
        if (other->user == line->user) {
            lines++;
            alike += words_used(other) <= used;
        }
    return lines >= FEWEST_COMPARED && 10 * alike >= 9 * lines
               ? MT_MAX(1.0, (double)__builtin_popcount(origin->words) / used)
               : 1;
}

static uint64_t count_candidates(const struct mt_window *window)
{
    uint64_t count = 0;
    for (uint32_t i = 1; i <= window->stack.count; i++)
        count += is_candidate(window, &window->stack.lines[i]);
    return count;
}

double mt_window_unresolved(const struct mt_window *window)
{
    return window->accesses * 2 * (double)(count_candidates(window) << window->sample.shift) /
           (double)window->position;
}

struct mt_candidate mt_window_candidate(struct mt_window *window, double weight)
{
    const struct mt_line *line = window->stack.lines;
    uint64_t left = 1 + mt_random(&window->random) % MT_MAX(count_candidates(window), 1U);
    while (left)
        left -= is_candidate(window, ++line);
    return (struct mt_candidate){
        .address = mt_entry_address(line->last),
        .origin = line->user,
        .group = window->group,
        .weight = weight,
        .age = (double)(window->position - line->when),
        .depth = (double)((uint64_t)mt_stack_depth(&window->stack, line) << window->sample.shift),
        .parts = parts_of(window, line)};
}
