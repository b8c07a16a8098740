#include "output/text/shared_caches_text.h"

#include "model/cache/shared_caches.h"
#include "output/text/figures.h"
#include "output/text/grid.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const double LEAST_COVERAGE = 0.9;

static struct mt_figure bounds_figure(struct mt_bounds bounds)
{
    struct mt_figure low = mt_percent(bounds.low), high = mt_percent(bounds.high);
    return strcmp(low.text, high.text) == 0 ? low : mt_figure("%s to %s", low.text, high.text);
}

static void print_threads(FILE *stream, const struct mt_shared_reuse_row *reuse)
{
    struct mt_grid grid = {0};
    fprintf(stream, "  One cache for all threads of a rank, estimated from %s:\n",
            mt_plural(reuse->windows, "long window").text);
    MT_GRID_ROW(&grid, ">size", ">miss ratio", ">reuse up to twice as far",
                ">of a line that another thread used last");
    for (uint64_t bytes = MT_LEAST_SHARED_BYTES; bytes <= MT_MOST_SHARED_BYTES; bytes *= 2) {
        unsigned bin = mt_bit_length(bytes / MT_LINE_BYTES);
        struct mt_bounds bounds = mt_threads_miss_ratio(reuse, (double)bytes);
        MT_GRID_ROW(&grid, mt_bytes((double)bytes).text, bounds_figure(bounds).text,
                    mt_share(reuse->own[bin] + reuse->foreign[bin], reuse->accesses).text,
                    mt_share(reuse->foreign[bin], reuse->accesses).text);
        if (bounds.low == mt_threads_miss_ratio(reuse, MT_MOST_SHARED_BYTES).low)
            break;
    }
    mt_grid_print(&grid, stream);
    if (mt_threads_coverage(reuse) < LEAST_COVERAGE)
        fprintf(stream,
                "  Only %s of the threads' time in those windows was traced, so distances may be\n"
                "  too short. Give each thread a core, or use the exact mode.\n",
                mt_percent(mt_threads_coverage(reuse)).text);
}

static void print_ranks(FILE *stream, const struct mt_ranks_cache *cache)
{
    fprintf(stream, "  %s share %s of %s (L%" PRIu64 "). Predicted miss ratio: %s,\n",
            mt_plural(cache->ranks, "rank").text, mt_plural(cache->caches, "cache").text,
            mt_bytes((double)cache->bytes).text, cache->level, mt_percent(cache->together).text);
    fprintf(stream, "  against %s if each had one to itself.\n", mt_percent(cache->alone).text);
}

bool mt_has_shared_caches(const struct mt_profile *profile)
{
    return MT_ROW_COUNT(profile, shared_reuse) || mt_predict_ranks_cache(profile).caches;
}

void mt_print_shared_caches(FILE *stream, const struct mt_profile *profile)
{
    struct mt_ranks_cache cache = mt_predict_ranks_cache(profile);
    if (cache.caches)
        print_ranks(stream, &cache);
    MT_EACH_ROW(row, profile, shared_reuse)
        print_threads(stream, row);
}
