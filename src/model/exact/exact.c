/* Reuses within chains are counted first, and only each chain's two ends go to the stack. */
#include "model/exact/exact.h"

#include "base/pages.h"

#include <string.h>

enum {
    MOST_ORIGINS = 65535,
    MOST_PAIRS = 1 << 18,
    RECENT_PAIR_BITS = 12,
    /* Patterns need only a sample: this many accesses in a row, then a gap that grows to a limit.
     */
    VOTES = 1024,
    LONGEST_GAP = 1 << 16,
};

struct exact_pair {
    uint32_t use, reuse;
    uint64_t reuses, bin_sum;
};

/* One origin's first uses, and its reuses that are not near. */
struct exact_tally {
    uint64_t reuse[MT_REUSE_BINS], time[MT_TIME_BINS], first, spatial;
    uint64_t misses[MT_SET_LEVELS], conflicts[MT_SET_LEVELS], tlb_misses;
};

struct mt_exact_store {
    struct mt_near near;
    mt_entry starts[MT_CHAIN_BLOCK];  /* of the block's chains */
    uint32_t indices[MT_CHAIN_BLOCK]; /* of their lines */
    struct mt_set_miss misses[MT_CHAIN_BLOCK];
    /* For each access of the block, a bit for each real cache that it would miss even if that were
     * fully associative. It is set only at the starts of chains. */
    uint8_t too_far[MT_CHAIN_BLOCK];
    struct exact_pair *recent_pairs[1 << RECENT_PAIR_BITS]; /* by a hash of the key */
    struct mt_near_tally near_tallies[MOST_ORIGINS];
    struct exact_tally tallies[MOST_ORIGINS];
};

bool mt_exact_open(struct mt_exact *exact)
{
    exact->pairs = (struct mt_table)MT_TABLE_OF(struct exact_pair, reuses, MOST_PAIRS);
    exact->cpu = mt_cpu_best();
    exact->store = mt_pages_get(sizeof *exact->store);
    exact->tlb.entries = exact->geometry.tlb_entries;
    return exact->store && mt_set_caches_open(&exact->caches, &exact->geometry) &&
           mt_exact_tlb_clear(&exact->tlb) && mt_origins_open(&exact->origins, MOST_ORIGINS) &&
           mt_stack_clear(&exact->stack);
}

static void empty_caches(struct mt_exact *exact)
{
    mt_stack_clear(&exact->stack);
    mt_set_caches_empty(&exact->caches);
    mt_exact_tlb_clear(&exact->tlb);
}

void mt_exact_clear(struct mt_exact *exact)
{
    mt_origins_clear(&exact->origins);
    empty_caches(exact);
    mt_table_clear(&exact->pairs);
    mt_pages_zero(exact->store, sizeof *exact->store);
    exact->position = exact->next_vote = exact->dropped = 0;
}

void mt_exact_end_stays(struct mt_exact *exact)
{
    struct mt_stack *stack = &exact->stack;
    for (struct mt_line *line = stack->lines + 1; line <= stack->lines + stack->count; line++)
        if (line->fetcher && mt_stack_depth(stack, line) >= MT_FAR_LINES) {
            mt_origins_evict(&exact->origins, line->fetcher, line->used);
            line->fetcher = 0;
        }
}

void mt_exact_forget_lines(struct mt_exact *exact)
{
    mt_exact_end_stays(exact);
    empty_caches(exact);
}

void mt_exact_free(struct mt_exact *exact)
{
    mt_origins_free(&exact->origins);
    mt_stack_free(&exact->stack);
    mt_stack_free(&exact->tlb.pages);
    mt_set_caches_free(&exact->caches);
    mt_table_free(&exact->pairs);
    mt_pages_put(exact->store, sizeof *exact->store);
}

static void count_pair(struct mt_exact *exact, uint16_t use, uint16_t reuse, unsigned bin)
{
    uint64_t hash = ((uint64_t)use << 16 | reuse) * MT_GOLDEN_RATIO_64;
    struct exact_pair **pair = &exact->store->recent_pairs[hash >> (64 - RECENT_PAIR_BITS)];
    if (!*pair || (*pair)->use != use || (*pair)->reuse != reuse)
        *pair = mt_table_get(&exact->pairs, &(struct exact_pair){.use = use, .reuse = reuse});
    if (*pair) {
        (*pair)->reuses++;
        (*pair)->bin_sum += bin;
    }
}

/* An access that goes to the stack. */
struct use {
    mt_entry entry;
    uint64_t position;
    uint16_t origin;
};

/* Counts a use of line number `index`, which has just been taken out of the stack. */
static MT_ALWAYS_INLINE void count_use(struct mt_exact *exact, struct use use, uint32_t index,
                                       uint32_t distance)
{
    struct mt_line *line = &exact->stack.lines[index];
    struct exact_tally *tally = &exact->store->tallies[use.origin];
    bool first = distance == MT_STACK_FIRST_USE;
    /* A miss in 32 KiB ends the line's last stay there. A first use is known to miss only once that
     * many other lines have been used. */
    if (MT_UNLIKELY(distance >= MT_FAR_LINES) && (!first || index > MT_FAR_LINES)) {
        mt_origins_evict(&exact->origins, line->fetcher, line->used);
        line->fetcher = use.origin;
        line->used = 0;
    }
    if (MT_UNLIKELY(first)) {
        tally->first++;
        return;
    }
    unsigned bin = mt_bit_length(distance);
    unsigned time_bin = (unsigned)(63 ^ __builtin_clzll(use.position - line->when)) / 2;
    tally->reuse[bin]++;
    tally->time[MT_MIN(time_bin, MT_TIME_BINS - 1U)]++;
    tally->spatial += (uint8_t)line->last != (uint8_t)use.entry;
    if (MT_UNLIKELY(bin >= MT_FAR_BIN))
        count_pair(exact, line->user, use.origin, bin);
}

/* Makes this the line's last use. `used` has a bit for each byte that has been used meanwhile. */
static MT_ALWAYS_INLINE void mark_use(struct mt_line *line, struct use use, uint64_t used)
{
    line->used |= used;
    line->last = use.entry;
    line->when = use.position;
    line->user = use.origin;
}

/* Takes every access through the stack, which lets it leave out those whose line has no room. */
static void feed_singly(struct mt_exact *exact, const mt_entry *entries, size_t count)
{
    struct mt_stack *stack = &exact->stack;
    for (size_t at = 0; at < count; at++) {
        const struct mt_site_origin *site = mt_origins_of(&exact->origins, entries[at]);
        struct use use = {entries[at], exact->position + at, site->origin};
        uint32_t index = mt_stack_index(stack, use.entry);
        exact->dropped += !index;
        if (!index)
            continue;
        count_use(exact, use, index, mt_stack_use(stack, &stack->top, &stack->lines[index]));
        mark_use(&stack->lines[index], use, site->bytes << use.entry % MT_LINE_BYTES);
    }
}

/* Lists the lines of the block's chains. False if one has no room. Each loop fetches what the next
 * will read, so that the cache misses overlap. */
static MT_ALWAYS_INLINE bool find_lines(struct mt_exact *exact, const mt_entry *entries,
                                        size_t count)
{
    struct mt_exact_store *store = exact->store;
    struct mt_stack *stack = &exact->stack;
    size_t chains = 0;
    for (size_t group = 0; group < mt_chain_groups(count); group++)
        for (uint64_t starts = store->near.chains.starts[group]; starts; chains++) {
            mt_entry entry = store->starts[chains] = entries[mt_chain_pop(&starts, group)];
            size_t home = mt_stack_home(stack, entry);
            __builtin_prefetch(&stack->slots[home]);
            store->indices[chains] = (uint32_t)home;
        }
    for (size_t i = 0; i < chains; i++)
        __builtin_prefetch(&stack->lines[stack->slots[store->indices[i]]]);
    for (size_t i = 0; i < chains; i++) {
        store->indices[i] = mt_stack_index(stack, store->starts[i]);
        if (MT_UNLIKELY(!store->indices[i]))
            return false;
    }
    return true;
}

/* A line is out of the stack from the start of a chain to its end. Every line that is out was used
 * within a link's reach, and so after the last use of any line whose chain starts now: it adds one
 * to that distance. That last use lies in an earlier group, so a group's starts can precede its
 * ends. */
static MT_ALWAYS_INLINE void follow_chains(struct mt_exact *exact, const mt_entry *entries,
                                           size_t count)
{
    const struct mt_near *near = &exact->store->near;
    const uint32_t *index = exact->store->indices;
    struct mt_stack *stack = &exact->stack;
    struct mt_stack_top top = stack->top;
    struct mt_line *lines = stack->lines;
    uint64_t position = exact->position;
    uint32_t out = 0;
    const struct mt_cache_shape *levels = exact->geometry.levels;
    uint8_t *too_far = memset(exact->store->too_far, 0, count);
    for (size_t group = 0; group < mt_chain_groups(count); group++) {
        for (uint64_t starts = near->chains.starts[group]; starts; index++, out++) {
            size_t at = mt_chain_pop(&starts, group);
            struct mt_line *line = &lines[*index];
            uint32_t distance = mt_stack_take(stack, &top, line);
            distance += distance == MT_STACK_FIRST_USE ? 0 : out;
            too_far[at] =
                (uint8_t)((distance >= levels[0].lines) + 2 * (distance >= levels[1].lines));
            if (exact->tlb.entries &&
                mt_exact_tlb_misses(&exact->tlb, &exact->origins, entries[at]))
                exact->store->tallies[near->origin[at]].tlb_misses++;
            count_use(exact, (struct use){entries[at], position + at, near->origin[at]}, *index,
                      distance);
        }
        for (uint64_t ends = near->chains.ends[group]; ends; out--) {
            size_t at = mt_chain_pop(&ends, group);
            struct mt_line *line = &lines[mt_stack_index(stack, entries[at])];
            mark_use(line, (struct use){entries[at], position + at, near->origin[at]},
                     near->used[at]);
            mt_stack_put(stack, &top, line);
        }
    }
    stack->top = top;
}

static void count_set_miss(struct mt_exact *exact, const mt_entry *entries, struct mt_set_miss miss)
{
    enum { GAP_EVERY = 61 }; /* one conflict in so many is searched for its cause */
    struct mt_exact_store *store = exact->store;
    uint16_t origin = store->near.origin[miss.at];
    struct exact_tally *tally = &store->tallies[origin];
    unsigned conflicts = miss.levels & ~store->too_far[miss.at];
    for (size_t level = 0; level < MT_SET_LEVELS; level++) {
        tally->misses[level] += miss.levels >> level & 1;
        tally->conflicts[level] += conflicts >> level & 1;
    }
    if (miss.at % GAP_EVERY == 0 && conflicts)
        mt_note_collision_gap(&exact->geometry, mt_origin_at(&exact->origins, origin), entries,
                              miss.at);
}

static void simulate_sets(struct mt_exact *exact, const mt_entry *entries, size_t count)
{
    struct mt_exact_store *store = exact->store;
    struct mt_set_batch batch = {entries, count, &store->near.chains};
    size_t misses = mt_set_caches_run(&exact->caches, &exact->origins, batch, store->misses);
    for (size_t i = 0; i < misses; i++)
        count_set_miss(exact, entries, store->misses[i]);
}

static MT_ALWAYS_INLINE void feed(struct mt_exact *exact, const mt_entry *entries, size_t count)
{
    struct mt_exact_store *store = exact->store;
    mt_chains_link(&store->near.chains, entries, count, exact->cpu);
    if (find_lines(exact, entries, count)) {
        mt_near_count(&store->near, &exact->origins, entries, count, store->near_tallies,
                      exact->cpu);
        follow_chains(exact, entries, count);
        if (exact->geometry.levels[0].ways)
            simulate_sets(exact, entries, count);
    } else {
        feed_singly(exact, entries, count);
    }
    exact->position += count;
}

MT_FOR_AVX2 static void feed_with_avx2(struct mt_exact *exact, const mt_entry *entries,
                                       size_t count)
{
    feed(exact, entries, count);
}

void mt_exact_feed(struct mt_exact *exact, const mt_entry *entries, size_t count)
{
    if (exact->position >= exact->next_vote) {
        size_t votes = MT_MIN(count, (size_t)VOTES);
        mt_origins_classify(&exact->origins, entries, votes, false);
        exact->next_vote =
            exact->position + MT_MIN(exact->position / 256, LONGEST_GAP * votes / VOTES);
    }
    for (size_t at = 0; at < count; at += MT_CHAIN_BLOCK) {
        size_t size = MT_MIN(count - at, (size_t)MT_CHAIN_BLOCK);
        if (exact->cpu >= MT_CPU_AVX2)
            feed_with_avx2(exact, entries + at, size);
        else
            feed(exact, entries + at, size);
    }
}

static struct mt_locality locality_of(const struct mt_exact *exact, size_t origin)
{
    const struct mt_exact_store *store = exact->store;
    const struct exact_tally *tally = &store->tallies[origin];
    struct mt_locality locality = {.beyond = (double)tally->first,
                                   .spatial = (double)tally->spatial};
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++)
        locality.reuse[bin] = (double)tally->reuse[bin];
    for (size_t bin = 0; bin < MT_TIME_BINS; bin++)
        locality.time[bin] = (double)tally->time[bin];
    mt_near_describe(&store->near_tallies[origin], &locality);
    locality.accesses = locality.beyond;
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++)
        locality.accesses += locality.reuse[bin];
    locality.exact = locality.accesses;
    for (size_t level = 0; level < MT_SET_LEVELS && exact->geometry.levels[level].ways; level++) {
        locality.real.with_sets[level] = locality.accesses;
        locality.real.misses[level] = (double)tally->misses[level];
        locality.real.conflicts[level] = (double)tally->conflicts[level];
    }
    locality.real.with_tlb = exact->tlb.entries ? locality.accesses : 0;
    locality.real.tlb_misses = (double)tally->tlb_misses;
    return locality;
}

void mt_exact_report(const struct mt_exact *exact, const struct mt_locality_sink *sink)
{
    for (size_t number = 1; number < exact->origins.table.count; number++) {
        const struct mt_origin *origin = mt_origin_at(&exact->origins, number);
        struct mt_locality locality = locality_of(exact, number);
        mt_origin_describe(origin, &locality);
        if (locality.accesses > 0)
            sink->origin(sink->self, origin, &locality);
    }
    for (size_t i = 0; i < exact->pairs.count; i++) {
        const struct exact_pair *pair = mt_table_at(&exact->pairs, i);
        if (pair->reuses)
            sink->pair(sink->self, mt_origin_at(&exact->origins, pair->use),
                       mt_origin_at(&exact->origins, pair->reuse)->place, (double)pair->reuses,
                       (double)pair->bin_sum / (double)pair->reuses - 0.5);
    }
}
