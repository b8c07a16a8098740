/* PAPI counters, summed over the ranks and set beside the misses that reuse distances predict. */
#include "tools/cli/cli.h"
#include "tools/summary/summary.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

/* The cache whose misses an event counts, or NULL. */
static const struct mt_cache_row *cache_of(const char *event, const struct mt_caches *caches)
{
    enum { LAST = 0 };
    static const struct {
        const char *pattern;
        uint64_t level;
    } events[] = {
        {"PAPI_L1_[DT]CM", 1},         {"PAPI_L2_[DT]CM", 2},      {"PAPI_L3_[DT]CM", 3},
        {"*L1-DCACHE-LOAD-MISSES", 1}, {"*LLC-LOAD-MISSES", LAST},
    };
    for (size_t i = 0; i < MT_LENGTH(events); i++) {
        if (fnmatch(events[i].pattern, event, FNM_CASEFOLD) != 0)
            continue;
        for (size_t c = 0; c < caches->count; c++)
            if (events[i].level == LAST ? c + 1 == caches->count
                                        : events[i].level == caches->levels[c].level)
                return &caches->levels[c];
    }
    return NULL;
}

static double misses_per_rank(const struct mt_locality *memory, const struct mt_cache_row *cache,
                              uint64_t ranks)
{
    if (!ranks || mt_locality_accesses(memory).too_short)
        return NAN;
    return mt_locality_misses(memory, (double)cache->bytes) / (double)ranks;
}

static double predict(const struct mt_summary *summary, const struct mt_counter *counter)
{
    const struct mt_cache_row *cache = cache_of(counter->event, &summary->caches);
    const struct mt_view *view = summary->view;
    if (!cache || summary->caches.assumed)
        return NAN;
    if (strcmp(counter->region, MT_WHOLE_REGION) == 0)
        return misses_per_rank(&view->total.memory, cache, summary->ranks.count);
    for (size_t i = 0; i < view->regions.count; i++) {
        const struct mt_entry *region = view->regions.items[i];
        if (region->region && region->name == counter->region)
            return misses_per_rank(&region->cost.memory, cache, region->region->ranks);
    }
    return NAN;
}

static int by_names(const void *left, const void *right)
{
    const struct mt_counter *a = left, *b = right;
    int order =
        (strcmp(b->region, MT_WHOLE_REGION) == 0) - (strcmp(a->region, MT_WHOLE_REGION) == 0);
    order = order ? order : strcmp(a->region, b->region);
    return order ? order : strcmp(a->event, b->event);
}

void mt_sum_counters(struct mt_summary *summary)
{
    const struct mt_profile *profile = summary->profile;
    struct mt_table sums = MT_TABLE_OF(struct mt_counter, ranks, 0);
    MT_EACH_ROW(row, profile, counter) {
        struct mt_counter key = {.region = mt_profile_string(profile, row->region),
                                 .event = mt_profile_string(profile, row->event)};
        struct mt_counter *sum = mt_checked(mt_table_get(&sums, &key));
        sum->min = sum->ranks++ ? MT_MIN(sum->min, row->value) : row->value;
        sum->max = MT_MAX(sum->max, row->value);
        sum->total += (double)row->value;
    }
    MT_LIST_FROM(summary->counters, &sums, by_names);
    for (size_t i = 0; i < summary->counters.count; i++)
        summary->counters.items[i].predicted = predict(summary, &summary->counters.items[i]);
}
