#include "model/estimate/window.h"

#include "model/estimate/set_outcomes.h"
#include "model/tuning.h"

#include <string.h>

enum {
    /* The sample is halved whenever fewer cache lines than this would still fit. */
    LEAST_ROOM = 1024,
    /* The stages that show whether an origin streams (items.c). */
    LAST_EARLY_STAGE = MT_NEAR_OCTAVE + 4,
    /* Samples of this size give a share to within about a tenth. */
    COUNTED_PER_STAGE = 64,
};

static unsigned stage_of(uint64_t position)
{
    return position < MT_WARM_UP ? 0 : mt_bit_length(position) - 1;
}

bool mt_window_begin(struct mt_window *window, struct mt_evidence *evidence, double accesses,
                     bool simulates, unsigned group, uint64_t seed)
{
    window->evidence = evidence;
    window->position = 0;
    window->accesses = accesses + MT_SHORTEST_WINDOW;
    window->group = group % MT_REPLICATES;
    window->random = seed;
    window->next_counted = MT_SHORTEST_WINDOW;
    window->sample = mt_line_sample_make(seed, MT_LINE_BITS);
    window->unresolved = (struct mt_unresolved_tally){.random = mt_hash(seed)};
    window->last_closed = (struct mt_unresolved){0};
    window->simulates = simulates;
    mt_recency_clear(&window->recency);
    if (simulates)
        mt_page_window_begin(&window->pages, seed);
    return !simulates || !evidence->geometry.levels[0].ways || window->caches.levels[0].sets ||
           mt_set_caches_open(&window->caches, &evidence->geometry);
}

static void halve_lines(struct mt_window *window)
{
    window->sample.shift += window->sample.shift < MT_FINEST_SHIFT;
    mt_recency_retain(&window->recency, &window->sample);
}

static void close_stage(struct mt_window *window, unsigned stage)
{
    struct mt_unresolved_tally *tally = &window->unresolved;
    struct mt_unresolved *closed = &window->last_closed;
    closed->octave = (uint16_t)stage;
    closed->share = (float)(tally->accesses / (double)(window->position - (UINT64_C(1) << stage)));
    for (uint64_t i = 0; tally->seen && i < MT_UNRESOLVED_ORIGINS; i++)
        closed->origins[i] =
            tally->origins[i < tally->seen ? i : mt_random(&window->random) % tally->seen];
    window->near_share = stage == MT_NEAR_OCTAVE ? closed->share : window->near_share;
    *tally = (struct mt_unresolved_tally){.random = tally->random};
}

/* About how many accesses it takes to touch this many cache lines, if they are many. */
static double time_to_touch(const struct mt_window *window, double lines)
{
    return lines / (window->near_share + 1e-9);
}

/* The first octave whose distances can be told with the lines that are still followed. */
static unsigned first_octave(const struct mt_window *window, unsigned stage)
{
    double lines = mt_tuning.resolved_lines * (double)(UINT64_C(1) << window->sample.shift);
    return MT_MIN(MT_MAX(mt_time_octave(time_to_touch(window, lines)), MT_NEAR_OCTAVE + 1U), stage);
}

/* An access of a later stage whose reuse time is long enough to matter. */
struct far_use {
    size_t at; /* in its part */
    uint16_t origin;
    const struct mt_recent_line *line; /* as the last use left it */
    uint64_t time;                     /* UINT32_MAX if the line is new */
    uint32_t distance;                 /* among the lines that are followed */
};

static void note_reuse(struct mt_window *window, const struct mt_stage_part *part,
                       const struct far_use *use, struct mt_reuse_outcome outcome)
{
    struct mt_evidence *evidence = window->evidence;
    unsigned shift = window->sample.shift;
    double weight = part->weight * (double)(UINT64_C(1) << shift);
    /* It is spread over the distances that look alike, none of which can exceed the time. */
    uint64_t spread = mt_random(&window->random) % (UINT64_C(1) << shift);
    uint64_t distance = MT_MIN(((uint64_t)use->distance << shift) + spread, use->time - 1);
    outcome.bin = (uint16_t)MT_MIN(mt_bit_length(distance), MT_REUSE_BINS - 1U);
    mt_outcomes_add(&evidence->outcomes, outcome, part->group, weight);
    evidence->totals[use->origin].far_seen++;
    evidence->totals[use->origin].far_spatial +=
        (uint8_t)use->line->last != (uint8_t)part->entries[use->at];
    if (outcome.bin >= MT_FAR_BIN)
        mt_evidence_add_pair(evidence, use->line->user, use->origin, outcome.last, outcome.bin,
                             weight);
    if (part->misses)
        mt_set_outcome_add(evidence, part, use->at, use->origin, distance, weight);
}

static void note_use(struct mt_window *window, const struct mt_stage_part *part,
                     const struct far_use *use, unsigned first)
{
    unsigned octave = mt_bit_length(use->time), stage = part->stage;
    if (octave < first)
        return;
    if (stage <= LAST_EARLY_STAGE && octave >= stage) {
        window->evidence->totals[use->origin].early_tries++;
        window->evidence->totals[use->origin].early_reuses += octave == stage;
    }
    struct mt_reuse_outcome outcome = {use->origin, (uint16_t)first,
                                       (uint16_t)MT_MIN(octave, stage), MT_SURVIVED};
    if (octave <= stage) {
        note_reuse(window, part, use, outcome);
        return;
    }
    double lines = (double)(UINT64_C(1) << window->sample.shift);
    mt_outcomes_add(&window->evidence->outcomes, outcome, part->group, part->weight * lines);
    mt_unresolved_add(&window->unresolved, use->origin, lines);
}

/* Most accesses come back too soon to count in this stage or to miss a 32 KiB cache. For those it
 * only notes the use. */
static void feed_later_stage(struct mt_window *window, const struct mt_stage_part *part)
{
    struct mt_recency *recency = &window->recency;
    struct mt_origins *origins = &window->evidence->origins;
    unsigned first = first_octave(window, part->stage);
    uint32_t far = MT_MAX(MT_FAR_LINES >> window->sample.shift, 1);
    uint64_t soon = (uint64_t)MT_MIN((double)(UINT64_C(1) << (first - 1)),
                                     time_to_touch(window, MT_FAR_LINES / 2.0));
    size_t kept = mt_line_sample_pick(&window->sample, part->entries, part->count, window->picked);
    for (size_t i = 0; i < kept; i++) {
        size_t at = window->picked[i];
        mt_entry entry = part->entries[at];
        const struct mt_site_origin *site = mt_origins_of(origins, entry);
        uint32_t number = mt_recency_find(recency, entry);
        mt_position now = (mt_position)(part->position + at + 1), before = recency->when[number];
        bool fetches = false;
        if (MT_UNLIKELY(!before || (uint64_t)(now - before) >= soon)) {
            struct far_use use = {at, site->origin, &recency->lines[number],
                                  before ? (uint64_t)(now - before) : UINT32_MAX,
                                  before ? mt_recency_since(recency, before) : number - 1};
            note_use(window, part, &use, first);
            fetches = use.distance >= far;
        }
        mt_recent_line_use(&recency->lines[number], entry, site, fetches, origins);
        recency->when[number] = now;
    }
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

/* Returns, for each access, a bit for each level of cache that it missed. */
static const uint8_t *simulate_sets(struct mt_window *window, const struct mt_stage_part *part)
{
    struct mt_set_batch batch = {part->entries, part->count, NULL};
    size_t count = mt_set_caches_run(&window->caches, &window->evidence->origins, batch,
                                     window->listed_misses);
    memset(window->misses, 0, part->count);
    for (size_t i = 0; i < count; i++)
        window->misses[window->listed_misses[i].at] = window->listed_misses[i].levels;
    return window->misses;
}

static void feed_part(struct mt_window *window, struct mt_stage_part part)
{
    struct mt_evidence *evidence = window->evidence;
    if (window->simulates && evidence->geometry.levels[0].ways)
        part.misses = simulate_sets(window, &part);
    if (window->simulates && evidence->geometry.tlb_entries)
        mt_page_window_feed(&window->pages, evidence, &part, window->picked);
    if (!part.stage) {
        mt_warm_up_feed(&window->recency, &evidence->origins, &part);
    } else if (part.stage == MT_NEAR_OCTAVE) {
        mt_origins_classify(&evidence->origins, part.entries, part.count,
                            part.position > MT_WARM_UP);
        mt_near_stage_feed(&window->near, &window->recency, evidence, &part, &window->unresolved);
    } else {
        feed_later_stage(window, &part);
        count_own(window, part.entries, part.count);
    }
}

/* It is called before each part, so a window that ends with its stage does not pay for a halving.
 */
static void thin_sample(struct mt_window *window, unsigned stage)
{
    bool begins = stage > MT_NEAR_OCTAVE && window->position == UINT64_C(1) << stage;
    if (begins && (window->sample.shift < mt_tuning.usual_shift ||
                   window->recency.count > mt_tuning.enough_lines))
        halve_lines(window);
    while (mt_recency_room(&window->recency) < LEAST_ROOM && window->sample.shift < MT_FINEST_SHIFT)
        halve_lines(window);
}

void mt_window_feed(struct mt_window *window, const mt_entry *entries, size_t count)
{
    while (count && window->position < MT_LONGEST_WINDOW) {
        unsigned stage = stage_of(window->position);
        uint64_t end = stage ? UINT64_C(2) << stage : MT_WARM_UP;
        thin_sample(window, stage);
        size_t size = MT_MIN(MT_MIN(count, end - window->position),
                             MT_MIN(mt_recency_room(&window->recency), (size_t)MT_PICKED_AT_ONCE));
        if (!size)
            return;
        /* Each stage as a whole stands for all of the window's accesses of the run. */
        feed_part(window,
                  (struct mt_stage_part){entries, size, window->position, stage, window->group,
                                         window->accesses / (double)(UINT64_C(1) << stage), NULL});
        entries += size;
        count -= size;
        window->position += size;
        if (window->position == end && stage)
            close_stage(window, stage);
    }
}

struct mt_unresolved mt_window_end(struct mt_window *window)
{
    unsigned stage = stage_of(window->position);
    if (stage && window->position >= (UINT64_C(3) << stage) / 2)
        close_stage(window, stage);
    mt_recency_evict(&window->recency, MT_MAX(MT_FAR_LINES >> window->sample.shift, 1),
                     &window->evidence->origins);
    return window->last_closed;
}
