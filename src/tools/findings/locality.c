/* Faults of locality. Each instruction that misses gets one diagnosis; instructions with the same
 * diagnosis at one spot make one finding. */
#include "output/text/figures.h"
#include "tools/cli/cli.h"
#include "tools/findings/blame.h"
#include "tools/findings/rules.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum fault { STRIDE, GATHER, FUSE, TILE, NO_FAULT };

/* A stride is wasteful if this many of its accesses miss the first cache, and this little of what
 * they fetch is used. */
static const double STRIDE_MISSES = 0.2, STRIDE_USED = 0.45;
enum { LEAST_STRIDE = 16 };
/* The least miss ratios that matter: in the first cache, whose misses are cheap, and past it. */
static const double NEAR_MISSES = 0.25, FAR_MISSES = 0.025, GATHER_MISSES = 0.1;
/* A working set is just past a cache if one this many times larger would hold it. */
enum { JUST_PAST = 4 };
/* Two loops stream an array if one pair has this much of the second's misses, at a distance of at
 * least this much of the array. */
static const double PAIR_PART = 0.3, ARRAY_PART = 0.125;
/* What a tentative finding needs, so that one window's chance cannot have made it. */
static const double FEWEST_WINDOWS = 0.5, LEAST_TENTATIVE_SHARE = 0.1;
/* More than a miss costs: of the first cache, and of the second with and without prefetching. */
static const double NEAR_MISS_S = 10e-9, STREAMED_MISS_S = 50e-9, FAR_MISS_S = 200e-9;

/* What one spot does to one object. */
struct use {
    struct mt_spot spot;
    const struct mt_entry *object;
    struct mt_locality memory;
    const struct mt_reuse_pair *partner; /* another loop that streams the object too */
};

struct suspect {
    struct mt_spot spot;
    uint64_t fault;
    struct mt_locality memory;
    const struct mt_cache_row *cache; /* the one that it misses */
    /* Of the instruction that misses most: */
    double most_misses;
    int64_t stride;
    const struct use *use;
};

struct inquiry {
    const struct mt_summary *summary;
    struct mt_view *view;
    const struct mt_cache_row *first, *second; /* caches; the same if there is only one */
    struct mt_table uses, suspects;
};

static double misses(const struct mt_locality *memory, const struct mt_cache_row *cache)
{
    return mt_locality_misses(memory, (double)cache->bytes);
}

static struct use *use_of(struct inquiry *inquiry, const struct mt_spot *spot,
                          const struct mt_entry *object)
{
    return mt_table_find(&inquiry->uses, &(struct use){.spot = *spot, .object = object});
}

static void sum_uses(struct inquiry *inquiry)
{
    MT_EACH_ROW(row, inquiry->view->profile, memory) {
        struct use key = {.spot = mt_spot_at(inquiry->view, row->module, row->offset),
                          .object = mt_view_object(inquiry->view, row->object)};
        struct use *use = mt_checked(mt_table_get(&inquiry->uses, &key));
        mt_locality_add(&use->memory, &row->locality);
    }
}

/* One loop that is run again also makes a pair, from its last use of a line to its first. That one
 * points backwards in the source, and only its far end misses. */
static bool joins_two_loops(const struct inquiry *inquiry, const struct mt_reuse_pair *pair)
{
    const struct mt_spot *use = &pair->use, *reuse = &pair->reuse;
    if (use->function == reuse->function && (use->file != reuse->file || use->line >= reuse->line))
        return false;
    double others = 0;
    for (size_t i = 0; i < inquiry->uses.count; i++) {
        const struct use *other = mt_table_at(&inquiry->uses, i);
        if (other->object == pair->object && other->spot.function == use->function &&
            !mt_same_spot(&other->spot, reuse))
            others += misses(&other->memory, inquiry->second);
    }
    return others >= PAIR_PART * pair->reuses;
}

static bool streams(const struct inquiry *inquiry, const struct use *use)
{
    return use && mt_locality_pattern(&use->memory) == MT_PATTERN_STRIDED &&
           misses(&use->memory, inquiry->second) > 0;
}

static void find_partners(struct inquiry *inquiry)
{
    enum { MOST_PAIRS = 200 };
    const struct mt_summary *summary = inquiry->summary;
    for (size_t i = 0; i < summary->pairs.count && i < MOST_PAIRS; i++) {
        const struct mt_reuse_pair *pair = &summary->pairs.items[i];
        struct use *reuse = use_of(inquiry, &pair->reuse, pair->object);
        double distance = mt_pair_distance_bytes(pair);
        if (pair->object && streams(inquiry, reuse) && !reuse->partner &&
            distance > (double)inquiry->second->bytes &&
            distance >= ARRAY_PART * (double)pair->object->bytes &&
            pair->reuses >= PAIR_PART * misses(&reuse->memory, inquiry->second) &&
            joins_two_loops(inquiry, pair))
            reuse->partner = pair;
    }
}

/* The histogram's bins are powers of two, and only those wholly past a cache surely miss it. */
static double next_bin(const struct mt_cache_row *cache)
{
    return exp2(ceil(log2((double)cache->bytes)));
}

static double just_past(const struct mt_locality *memory, const struct mt_cache_row *cache)
{
    return mt_locality_misses(memory, next_bin(cache)) -
           mt_locality_misses(memory, JUST_PAST * next_bin(cache));
}

/* The largest cache that the accesses just miss, or NULL. */
static const struct mt_cache_row *outgrown_cache(const struct inquiry *inquiry,
                                                 const struct mt_locality *memory)
{
    const struct mt_caches *caches = &inquiry->summary->caches;
    for (size_t i = caches->count; i--;) {
        const struct mt_cache_row *cache = &caches->levels[i];
        double near = just_past(memory, cache);
        if (near >= (i ? FAR_MISSES : NEAR_MISSES) * memory->accesses &&
            near >= misses(memory, cache) / 2)
            return cache;
    }
    return NULL;
}

static bool wastes_lines(const struct inquiry *inquiry, const struct mt_place *place,
                         const struct mt_locality *memory)
{
    return (place->stride >= LEAST_STRIDE || place->stride <= -LEAST_STRIDE) &&
           misses(memory, inquiry->first) >= STRIDE_MISSES * memory->accesses &&
           memory->fetched_lines > 0 &&
           memory->used_bytes <= STRIDE_USED * MT_LINE_BYTES * memory->fetched_lines;
}

/* A stencil or an unrolled loop has instructions that always miss beside others that never do, so
 * the rules also judge the whole of the line's use of the object. */
static enum fault diagnose(const struct inquiry *inquiry, const struct mt_place *place,
                           const struct use *use, const struct mt_cache_row **cache)
{
    const struct mt_locality *memory = &place->cost->memory;
    enum mt_pattern pattern = mt_locality_pattern(memory);
    *cache = inquiry->first;
    if (pattern == MT_PATTERN_STRIDED &&
        (wastes_lines(inquiry, place, memory) || wastes_lines(inquiry, place, &use->memory)))
        return STRIDE;
    *cache = inquiry->second;
    if (pattern == MT_PATTERN_INDIRECT)
        return misses(memory, *cache) >= GATHER_MISSES * memory->accesses ? GATHER : NO_FAULT;
    if (use->partner)
        return FUSE;
    *cache = outgrown_cache(inquiry, &use->memory);
    return *cache ? TILE : NO_FAULT;
}

static void find_suspects(struct inquiry *inquiry, struct mt_blame *blame)
{
    MT_EACH_ROW(row, inquiry->view->profile, memory) {
        const struct mt_place *place = mt_view_place(inquiry->view, row->module, row->offset);
        struct suspect key = {.spot = mt_spot_of(place)};
        const struct use *use =
            use_of(inquiry, &key.spot, mt_view_object(inquiry->view, row->object));
        if (!(row->locality.accesses > 0) ||
            (key.fault = diagnose(inquiry, place, use, &key.cache)) == NO_FAULT)
            continue;
        /* Either of two loops may come back to the other's lines: that is still one finding. */
        const struct use *mirror =
            key.fault == FUSE ? use_of(inquiry, &use->partner->use, use->object) : NULL;
        if (mirror && mirror->partner && mirror->partner < use->partner &&
            mt_same_spot(&mirror->partner->use, &use->spot))
            key.spot = (use = mirror)->spot;
        struct suspect *suspect = mt_checked(mt_table_get(&inquiry->suspects, &key));
        double missed = misses(&row->locality, key.cache);
        mt_locality_add(&suspect->memory, &row->locality);
        if (missed >= suspect->most_misses) {
            suspect->most_misses = missed;
            suspect->cache = key.cache;
            suspect->stride = place->stride;
            suspect->use = use;
        }
        if (missed > 0)
            mt_blame_mark(blame, place, mt_table_index(&inquiry->suspects, suspect), missed);
    }
}

static struct mt_figure cache_text(const struct mt_cache_row *cache)
{
    return mt_figure("the %s L%" PRIu64 " cache", mt_bytes((double)cache->bytes).text,
                     cache->level);
}

/* The accesses that the evidence is about. Those of the whole line agree with the report's tables;
 * a whole function's would hide the fault. */
static const struct mt_locality *shown(const struct suspect *suspect)
{
    return suspect->spot.file ? &suspect->use->memory : &suspect->memory;
}

/* "A predicted 12.5% of these accesses miss the 1 MiB L2 cache" */
static struct mt_figure miss_text(const struct suspect *suspect)
{
    return mt_figure(
        "A predicted %s of these accesses miss %s",
        mt_share(misses(shown(suspect), suspect->cache), shown(suspect)->accesses).text,
        cache_text(suspect->cache).text);
}

static void describe_stride(struct mt_view *view, const struct suspect *suspect,
                            struct mt_finding *finding)
{
    finding->kind = "stride";
    finding->title = "A stride wastes most of each cache line";
    finding->evidence = mt_view_name(
        view, "The address moves by %s at each step. %s, and %s of each line fetched is used.",
        mt_bytes(fabs((double)suspect->stride)).text, miss_text(suspect).text,
        mt_used_figure(shown(suspect)).text);
    finding->remedy = "Interchange the loops, so that the innermost walks adjacent elements: the "
                      "last index in C, the first in Fortran. If the loop uses one field of an "
                      "array of structures, give that field an array of its own.";
}

static void describe_gather(struct mt_view *view, const struct suspect *suspect,
                            struct mt_finding *finding)
{
    finding->kind = "gather";
    finding->title = "An indirect access misses the cache";
    finding->evidence =
        mt_view_name(view, "The addresses follow no stride, so the CPU cannot fetch ahead. %s.",
                     miss_text(suspect).text);
    finding->remedy = "Sort or renumber the indices so that neighbours in time are neighbours in "
                      "memory, work through the table a block at a time, or prefetch a few "
                      "iterations ahead.";
}

static void describe_fuse(struct mt_view *view, const struct suspect *suspect,
                          struct mt_finding *finding)
{
    const struct mt_reuse_pair *pair = suspect->use->partner;
    finding->kind = "fuse";
    finding->title = "Two loops stream the same array";
    finding->evidence = mt_view_name(
        view, "This loop comes back to data that %s used about %s of other data earlier. %s.",
        mt_spot_text(view, &pair->use), mt_bytes(mt_pair_distance_bytes(pair)).text,
        miss_text(suspect).text);
    finding->remedy = "Fuse the two loops, or run both over one cache-sized block before the next, "
                      "so that the array is fetched once.";
}

static void describe_tile(struct mt_view *view, const struct suspect *suspect,
                          struct mt_finding *finding)
{
    double enough = 2 * next_bin(suspect->cache), now = misses(shown(suspect), suspect->cache);
    if (mt_locality_misses(shown(suspect), enough) > now / 2)
        enough *= 2;
    finding->kind = "tile";
    finding->title = mt_view_name(view, "A working set is just past the L%" PRIu64 " cache",
                                  suspect->cache->level);
    finding->evidence = mt_view_name(
        view, "%s, but only %s would miss one of %s.", miss_text(suspect).text,
        mt_share(mt_locality_misses(shown(suspect), enough), shown(suspect)->accesses).text,
        mt_bytes(enough).text);
    finding->remedy = mt_view_name(
        view, "Tile the loop: finish all the work on a block of about %s before starting the next.",
        mt_bytes((double)suspect->cache->bytes / 2).text);
}

/* A fault in memcpy or a numerical library is mended where that is called. */
static void name_caller(struct mt_view *view, struct mt_finding *finding)
{
    if (mt_source_line(view, finding->spot.file, finding->spot.line))
        return;
    struct mt_spot caller = mt_outside_caller(view, finding->spot.function);
    if (mt_source_line(view, caller.file, caller.line))
        finding->evidence = mt_view_name(view, "%s It is called from %s.", finding->evidence,
                                         mt_spot_text(view, &caller));
}

/* Keeps a few misses from taking the blame for a loop that is busy with arithmetic. */
static double most_cost_s(const struct inquiry *inquiry, const struct suspect *suspect)
{
    bool streamed = suspect->fault == FUSE || suspect->fault == TILE;
    return NEAR_MISS_S * misses(&suspect->memory, inquiry->first) +
           (streamed ? STREAMED_MISS_S : FAR_MISS_S) * misses(&suspect->memory, inquiry->second);
}

static void report_suspect(struct mt_findings *findings, const struct inquiry *inquiry,
                           const struct suspect *suspect, double share)
{
    static void (*const describe[])(struct mt_view *, const struct suspect *,
                                    struct mt_finding *) = {[STRIDE] = describe_stride,
                                                            [GATHER] = describe_gather,
                                                            [FUSE] = describe_fuse,
                                                            [TILE] = describe_tile};
    struct mt_finding finding = {.spot = suspect->spot,
                                 .object = suspect->use->object,
                                 .share = share,
                                 .tentative = mt_locality_accesses(shown(suspect)).too_short};
    if (!(share >= MT_LEAST_FINDING_SHARE))
        return;
    if (finding.tentative &&
        (shown(suspect)->windows < FEWEST_WINDOWS || share < LEAST_TENTATIVE_SHARE))
        return;
    if (!finding.tentative && !(suspect->memory.exact > 0))
        finding.share = fmin(share, most_cost_s(inquiry, suspect) / inquiry->view->total.cpu_s);
    describe[suspect->fault](inquiry->view, suspect, &finding);
    name_caller(inquiry->view, &finding);
    mt_findings_offer(findings, &finding);
}

void mt_find_locality_faults(struct mt_findings *findings, const struct mt_summary *summary)
{
    const struct mt_caches *caches = &summary->caches;
    struct inquiry inquiry = {.summary = summary,
                              .view = summary->view,
                              .first = &caches->levels[0],
                              .second = &caches->levels[caches->count > 1],
                              .uses = MT_TABLE_OF(struct use, memory, 0),
                              .suspects = MT_TABLE_OF(struct suspect, memory, 0)};
    struct mt_blame blame = mt_blame_open(summary->view);
    sum_uses(&inquiry);
    find_partners(&inquiry);
    find_suspects(&inquiry, &blame);
    double *shares = mt_blame_shares(&blame, inquiry.suspects.count);
    for (size_t i = 0; i < inquiry.suspects.count; i++)
        report_suspect(findings, &inquiry, mt_table_at(&inquiry.suspects, i), shares[i]);
    free(shares);
    mt_blame_close(&blame);
    mt_table_free(&inquiry.uses);
    mt_table_free(&inquiry.suspects);
}
