/* Faults of locality within one loop: a wasteful stride, a gather, and a working set that is just
 * past a cache. Each rule judges all of a loop's accesses of one kind to one object together, since
 * a stencil or an unrolled loop has instructions that always miss beside others that never do. */
#include "tools/cli/cli.h"
#include "tools/findings/bandwidth.h"
#include "tools/findings/fuse.h"
#include "tools/findings/loop_fault.h"
#include "tools/findings/rules.h"
#include "tools/heap/members.h"
#include "tools/loops/demand.h"
#include "tools/loops/gain.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A step of two doubles is the shortest that leaves half of a line unused. A stencil of 9 points
 * that walks down columns misses in one access of 10. */
enum { LEAST_STRIDE = 16 };
static const double STRIDE_MISSES = 0.1, STRIDE_USED = 0.45;
/* The least miss ratios that matter: in the first cache, whose misses are cheap, and past it. */
static const double NEAR_MISSES = 0.25, FAR_MISSES = 0.025;
/* A working set is just past a cache if one this many times larger would hold it. */
enum { JUST_PAST = 4 };

static double misses(const struct mt_locality *memory, const struct mt_cache_row *cache)
{
    return mt_locality_misses(memory, (double)cache->bytes);
}

static bool is_indirect(const struct mt_loop_access *access)
{
    return mt_locality_pattern(access->memory) == MT_PATTERN_INDIRECT;
}

static bool is_direct(const struct mt_loop_access *access)
{
    return !is_indirect(access);
}

static bool has_long_stride(const struct mt_loop_access *access)
{
    return mt_locality_pattern(access->memory) == MT_PATTERN_STRIDED &&
           (access->place->stride >= LEAST_STRIDE || access->place->stride <= -LEAST_STRIDE);
}

/* After the repair the first cache fetches only the bytes that are used, in order. */
static bool find_stride(const struct mt_summary *summary, const struct mt_loop *loop,
                        const struct mt_entry *object, struct mt_suspect *suspect,
                        struct mt_loop_access *repaired)
{
    mt_suspect_accesses(suspect, loop, object, has_long_stride, &summary->caches.levels[0]);
    const struct mt_locality *memory = &suspect->memory;
    double used = memory->used_bytes / (MT_LINE_BYTES * memory->fetched_lines);
    if (!(memory->fetched_lines > 0) || used > STRIDE_USED ||
        misses(memory, suspect->cache) < STRIDE_MISSES * memory->accesses)
        return false;
    for (struct mt_loop_access *at = repaired; at < repaired + loop->accesses.count; at++)
        if (at->object == object && has_long_stride(at)) {
            double needed = used * at->misses[0];
            for (size_t cache = 0; cache < MT_MOST_CACHES; cache++)
                at->misses[cache] = fmin(at->misses[cache], needed);
            at->irregular = false;
        }
    return true;
}

/* Such a loop also misses the first TLB at every step, which the model does not know. That ends
 * with the repair, unless other accesses would then take the stride, as in a transposition. */
static bool steps_from_page_to_page(const struct mt_suspect *suspect)
{
    enum { PAGE_BYTES = 4096 };
    const struct mt_loop *loop = suspect->loop;
    for (size_t i = 0; i < loop->accesses.count; i++)
        if (mt_locality_pattern(loop->accesses.items[i].memory) != MT_PATTERN_CONSTANT &&
            !has_long_stride(&loop->accesses.items[i]))
            return false;
    return suspect->bytes >= PAGE_BYTES;
}

/* After the repair the same lines are fetched, but ahead of their use. Prefetching gains less than
 * that, and an order that also reuses lines gains more. */
static bool find_gather(const struct mt_summary *summary, const struct mt_loop *loop,
                        const struct mt_entry *object, struct mt_suspect *suspect,
                        struct mt_loop_access *repaired)
{
    mt_suspect_accesses(suspect, loop, object, is_indirect, mt_second_cache(summary));
    if (!(misses(&suspect->memory, suspect->cache) > FAR_MISSES * suspect->memory.accesses))
        return false;
    for (struct mt_loop_access *at = repaired; at < repaired + loop->accesses.count; at++)
        at->irregular &= at->object != object || !is_indirect(at);
    return true;
}

/* The histogram's bins are powers of two, and only those wholly past a cache surely miss it. */
static double next_bin(const struct mt_cache_row *cache)
{
    return exp2(ceil(log2((double)cache->bytes)));
}

/* The largest cache that the accesses just miss, or NULL. */
static const struct mt_cache_row *outgrown_cache(const struct mt_caches *caches,
                                                 const struct mt_locality *memory)
{
    for (size_t i = caches->count; i--;) {
        const struct mt_cache_row *cache = &caches->levels[i];
        double near = mt_locality_misses(memory, next_bin(cache)) -
                      mt_locality_misses(memory, JUST_PAST * next_bin(cache));
        if (near > (i ? FAR_MISSES : NEAR_MISSES) * memory->accesses &&
            near >= misses(memory, cache) / 2)
            return cache;
    }
    return NULL;
}

/* Tiling a loop helps only if the loop itself comes back to its data, and itself fills the cache in
 * between. If other loops do either, as in every time step of a simulation, it does not. */
static bool reuses_own_data(const struct mt_suspect *suspect)
{
    static const double OWN_PART = 0.75; /* of all the misses in the object */
    const struct mt_entry *object = suspect->object;
    return (!object || misses(&suspect->memory, suspect->cache) >=
                           OWN_PART * misses(&object->cost.memory, suspect->cache)) &&
           mt_loop_data_bytes(suspect->loop) >= next_bin(suspect->cache) / 2;
}

/* After the repair, only those accesses miss that would also miss a much larger cache. */
static bool find_tile(const struct mt_summary *summary, const struct mt_loop *loop,
                      const struct mt_entry *object, struct mt_suspect *suspect,
                      struct mt_loop_access *repaired)
{
    mt_suspect_accesses(suspect, loop, object, is_direct, &summary->caches.levels[0]);
    suspect->cache = outgrown_cache(&summary->caches, &suspect->memory);
    if (!suspect->cache || !reuses_own_data(suspect))
        return false;
    for (struct mt_loop_access *at = repaired; at < repaired + loop->accesses.count; at++) {
        if (at->object != object || !is_direct(at))
            continue;
        double left = mt_locality_misses(at->memory, JUST_PAST * next_bin(suspect->cache));
        for (size_t cache = (size_t)(suspect->cache - summary->caches.levels);
             cache < MT_MOST_CACHES; cache++)
            at->misses[cache] = fmin(at->misses[cache], left);
    }
    return true;
}

static bool is_in_loop(void *suspect, const struct mt_place *place)
{
    const struct mt_loop *loop = ((const struct mt_suspect *)suspect)->loop;
    for (size_t i = 0; i < loop->accesses.count; i++)
        if (loop->accesses.items[i].place == place)
            return true;
    return false;
}

/* If the loop steps from one structure to the next, the remedy can name the members. An unrolled
 * loop takes several at a step. */
static void advise_split(struct mt_view *view, const struct mt_suspect *suspect,
                         struct mt_finding *finding)
{
    enum { MOST_UNROLLED = 8 };
    struct mt_touched_members touched =
        mt_members_touched(view, suspect->object, is_in_loop, (void *)suspect);
    if (touched.type && 2 * touched.bytes <= touched.type_bytes &&
        suspect->bytes <= (double)(MOST_UNROLLED * touched.type_bytes))
        finding->remedy = mt_view_name(
            view,
            "Split the structure %s: of its %s, the loop touches only %s (%s). Give what it "
            "touches an array of its own.",
            touched.type, mt_bytes((double)touched.type_bytes).text, touched.names,
            mt_bytes((double)touched.bytes).text);
    free(touched.members.items);
}

static void describe_stride(const struct mt_summary *summary, const struct mt_suspect *suspect,
                            struct mt_finding *finding)
{
    finding->kind = "stride";
    finding->title = "A stride wastes most of each cache line";
    finding->evidence = mt_view_name(
        summary->view,
        "The address moves by %s at each step. %s, and %s of each cache line fetched is used.",
        mt_bytes(suspect->bytes).text, mt_suspect_misses_text(suspect).text,
        mt_used_figure(&suspect->memory).text);
    finding->remedy = "Interchange the loops, so that the innermost walks adjacent elements: the "
                      "last index in C, the first in Fortran. If the loop uses one field of an "
                      "array of structures, give that field an array of its own.";
    advise_split(summary->view, suspect, finding);
}

static void describe_gather(const struct mt_summary *summary, const struct mt_suspect *suspect,
                            struct mt_finding *finding)
{
    finding->kind = "gather";
    finding->title = "An indirect access misses the cache";
    finding->evidence = mt_view_name(
        summary->view, "The addresses follow no stride, so the CPU cannot fetch ahead. %s.",
        mt_suspect_misses_text(suspect).text);
    finding->remedy = "Sort or renumber the indices, so that neighbours in time are neighbours in "
                      "memory. If the order is fixed, prefetch some iterations ahead, which gains "
                      "less.";
}

static void describe_tile(const struct mt_summary *summary, const struct mt_suspect *suspect,
                          struct mt_finding *finding)
{
    struct mt_view *view = summary->view;
    const struct mt_locality *memory = &suspect->memory;
    double enough = 2 * next_bin(suspect->cache);
    if (mt_locality_misses(memory, enough) > misses(memory, suspect->cache) / 2)
        enough *= 2;
    finding->kind = "tile";
    finding->title = mt_view_name(view, "A working set is just past the L%" PRIu64 " cache",
                                  suspect->cache->level);
    finding->evidence = mt_view_name(
        view, "%s, but only %s would miss one of %s.", mt_suspect_misses_text(suspect).text,
        mt_share(mt_locality_misses(memory, enough), memory->accesses).text, mt_bytes(enough).text);
    finding->remedy =
        mt_view_name(view,
                     "Make all passes over a block of about %s before the next block. If the "
                     "passes are time steps, that means several steps at once, with wider halos.",
                     mt_bytes((double)suspect->cache->bytes / 2).text);
}

/* One layout, or one order of the work, shows in every loop that uses the object. */
static bool share_an_object(const struct mt_summary *summary, const struct mt_suspect *a,
                            const struct mt_suspect *b)
{
    (void)summary;
    return a->object && a->object == b->object;
}

static bool calls(const struct mt_summary *summary, const char *caller, const char *callee)
{
    MT_EACH_ROW(frame, summary->profile, frame) {
        const struct mt_frame_row *above =
            frame->samples ? MT_PROFILE_FIND(summary->profile, frame, .id = frame->caller) : NULL;
        if (above &&
            mt_view_place(summary->view, frame->module, frame->offset)->function == callee &&
            mt_view_place(summary->view, above->module, above->offset)->function == caller)
            return true;
    }
    return false;
}

/* Whether it is only a step in some outer loop's work, as a search or a short sum is. */
static bool is_brief(const struct mt_loop *loop)
{
    enum { FEW_TRIPS = 1000 };
    return !loop->is_loop || loop->trips.value < FEW_TRIPS * loop->entries;
}

/* One random index leads to gathers from several tables, in the loop that takes it and in the loops
 * and functions within that. A better order mends them all. */
static bool share_an_order(const struct mt_summary *summary, const struct mt_suspect *a,
                           const struct mt_suspect *b)
{
    const struct mt_loop *one = a->loop, *other = b->loop;
    if (share_an_object(summary, a, b))
        return true;
    if (one->function == other->function)
        return mt_loop_root(one) == mt_loop_root(other) || (is_brief(one) && is_brief(other));
    return calls(summary, one->function, other->function) ||
           calls(summary, other->function, one->function);
}

enum { STRIDE, GATHER, TILE, KINDS };

static const struct {
    /* If the loop has the fault in its use of `object`, this fills in `suspect` and changes
     * `repaired`, a copy of the loop's accesses, to what they would be without it. */
    bool (*find)(const struct mt_summary *, const struct mt_loop *, const struct mt_entry *object,
                 struct mt_suspect *suspect, struct mt_loop_access *repaired);
    struct mt_loop_rule rule;
} RULES[KINDS] = {
    [STRIDE] = {find_stride, {share_an_object, describe_stride}},
    [GATHER] = {find_gather, {share_an_order, describe_gather}},
    [TILE] = {find_tile, {share_an_object, describe_tile}},
};

/* One repair mends all of a loop's objects, so the loop is one suspect, named for the worst. */
static void examine(struct mt_suspects *suspects, const struct mt_loop *loop, size_t kind)
{
    const struct mt_summary *summary = suspects->summary;
    struct mt_loop_access *repaired = mt_copy_accesses(loop);
    struct mt_suspect worst = {0}, suspect;
    for (size_t i = 0; i < loop->accesses.count; i++)
        if (mt_is_first_of_object(loop, i) &&
            RULES[kind].find(summary, loop, loop->accesses.items[i].object, &suspect, repaired) &&
            (!worst.loop ||
             misses(&suspect.memory, suspect.cache) > misses(&worst.memory, worst.cache)))
            worst = suspect;
    if (worst.loop) {
        struct mt_demand after = mt_loop_demand(summary->loops, loop, repaired, 0);
        worst.gain = RULES[kind].find == find_stride && steps_from_page_to_page(&worst)
                         ? mt_loop_gain_with_excess(summary, loop, &after)
                         : mt_loop_gain(summary, loop, &after);
        mt_suspects_add(suspects, &worst);
    }
    free(repaired);
}

static void apply(struct mt_findings *findings, const struct mt_summary *summary, size_t kind,
                  bool *blamed)
{
    struct mt_suspects suspects = {.summary = summary};
    for (size_t i = 0; i < summary->loops->all.count; i++)
        if (!blamed[i] && mt_is_worth_a_look(summary, summary->loops->all.items[i]))
            examine(&suspects, summary->loops->all.items[i], kind);
    mt_suspects_offer(&suspects, &RULES[kind].rule, findings, blamed);
}

/* A loop gets only the first finding that fits it, so that no time is promised twice. */
void mt_find_locality_faults(struct mt_findings *findings, const struct mt_summary *summary)
{
    bool *blamed = mt_allocate(summary->loops->all.count, sizeof *blamed);
    apply(findings, summary, STRIDE, blamed);
    apply(findings, summary, GATHER, blamed);
    mt_find_loops_to_fuse(findings, summary, blamed);
    apply(findings, summary, TILE, blamed);
    mt_find_saturated_loops(findings, summary, blamed);
    free(blamed);
}
