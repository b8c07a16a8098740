/* Two loops are candidates if a sampled reuse led from one to the other, or if one follows the
 * other in the same function. They are refused if anything seen suggests that they cannot be fused.
 */
#include "tools/findings/fuse.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/findings/loop_fault.h"
#include "tools/loops/demand.h"
#include "tools/loops/gain.h"

#include <math.h>
#include <stdlib.h>

/* The share of the second loop's misses in an array that reuses must trace to the first loop. */
static const double TRACED_PART = 0.3;
/* Far distances are known to a factor of two. If a reuse is farther than that beyond the data of
 * the two loops, other work lies between them. */
static const double FARTHEST = 2;
/* A program that carves its arrays out of one allocation has only one object, and then two loops
 * that use it may still share no data. Loops with this many objects are not of that kind. */
enum { SEPARATE_ARRAYS = 3 };

/* How one loop uses one object. */
struct use {
    double streamed; /* misses of the second cache by its strided accesses */
    int64_t stride;  /* of the one that misses most */
    bool stores, indirect;
};

static bool is_stream(const struct mt_loop_access *access)
{
    return mt_locality_pattern(access->memory) == MT_PATTERN_STRIDED;
}

static struct use use_of(const struct mt_summary *summary, const struct mt_loop *loop,
                         const struct mt_entry *object)
{
    struct use use = {0};
    double most = 0;
    for (const struct mt_loop_access *access = loop->accesses.items;
         access < loop->accesses.items + loop->accesses.count; access++) {
        if (access->object != object)
            continue;
        double misses = mt_locality_misses(access->memory, (double)mt_second_cache(summary)->bytes);
        use.stores |= access->memory->stores > 0;
        use.indirect |= mt_locality_pattern(access->memory) == MT_PATTERN_INDIRECT;
        use.streamed += is_stream(access) ? misses : 0;
        if (is_stream(access) && misses > most) {
            most = misses;
            use.stride = access->place->stride;
        }
    }
    return use;
}

/* A short inner loop, such as that over a row of a sparse matrix, leaves its stores to its parent.
 */
static struct use nest_use_of(const struct mt_summary *summary, const struct mt_loop *loop,
                              const struct mt_entry *object)
{
    struct use use = use_of(summary, loop, object);
    if (loop->parent) {
        struct use outer = use_of(summary, loop->parent, object);
        use.stores |= outer.stores;
        use.stride = use.stride < 0 || outer.stride < 0 ? -1 : use.stride;
    }
    return use;
}

/* An array that one loop writes and one reads through an index may be needed whole before the
 * second loop can start. So may one that they walk in opposite directions. */
static bool has_obstacle(const struct mt_summary *summary, const struct mt_loop *first,
                         const struct mt_loop *second)
{
    for (size_t i = 0; i < second->accesses.count; i++) {
        const struct mt_entry *object = second->accesses.items[i].object;
        if (!mt_is_first_of_object(second, i) || (object && object->kind == MT_OBJECT_STACK))
            continue;
        struct use a = nest_use_of(summary, first, object),
                   b = nest_use_of(summary, second, object);
        if (((a.stores || b.stores) && (a.indirect || b.indirect)) ||
            (a.stride && b.stride && (a.stride < 0) != (b.stride < 0)))
            return true;
    }
    return false;
}

/* After the repair, the second loop finds in the cache what the first has just fetched. */
static void examine(struct mt_suspects *links, const struct mt_loop *first,
                    const struct mt_loop *second, double distance)
{
    const struct mt_summary *summary = links->summary;
    if (first == second || (first->spot.file && mt_same_spot(&first->spot, &second->spot)) ||
        has_obstacle(summary, first, second))
        return;
    struct mt_loop_access *repaired = mt_copy_accesses(second);
    struct mt_suspect link = {0};
    double most = 0;
    for (size_t i = 0; i < second->accesses.count; i++) {
        const struct mt_entry *object = repaired[i].object;
        double streamed =
            object && is_stream(&repaired[i]) ? use_of(summary, second, object).streamed : 0;
        double shared = streamed > 0 ? fmin(use_of(summary, first, object).streamed, streamed) : 0;
        for (size_t cache = 0; shared > 0 && cache < MT_MOST_CACHES; cache++)
            repaired[i].misses[cache] *= 1 - shared / streamed;
        if (shared > most) {
            most = shared;
            link.object = object;
        }
    }
    if (link.object) {
        struct mt_demand after = mt_loop_demand(summary->loops, second, repaired, 0);
        mt_suspect_accesses(&link, second, link.object, is_stream, mt_second_cache(summary));
        link.partner = first;
        link.bytes = distance;
        link.gain = mt_loop_gain(summary, second, &after);
        mt_suspects_add(links, &link);
    }
    free(repaired);
}

struct traced {
    const struct mt_loop *first, *second;
    const struct mt_entry *object;
    double reuses, log2_distance;
};

/* A reuse that leads backwards in a function's source is from one run of its loops to the next. */
static bool is_in_order(const struct mt_loop *first, const struct mt_loop *second)
{
    return first->spot.function != second->spot.function || first->spot.file != second->spot.file ||
           (first->spot.file ? first->spot.line < second->spot.line
                             : first->offset < second->offset);
}

static void link_by_reuse(struct mt_suspects *links, const bool *candidates)
{
    const struct mt_summary *summary = links->summary;
    struct mt_view *view = summary->view;
    struct mt_table table = MT_TABLE_OF(struct traced, reuses, 0);
    MT_EACH_ROW(row, summary->profile, pair) {
        struct traced key = {
            mt_loop_at(summary->loops, mt_view_place(view, row->use_module, row->use_offset)),
            mt_loop_at(summary->loops, mt_view_place(view, row->reuse_module, row->reuse_offset)),
            .object = mt_view_object(view, row->object)};
        if (!key.first || !key.second || !key.object || !candidates[key.first->index] ||
            !candidates[key.second->index] || !is_in_order(key.first, key.second))
            continue;
        struct traced *sum = mt_checked(mt_table_get(&table, &key));
        sum->reuses += row->reuses;
        sum->log2_distance += row->log2_distance;
    }
    for (size_t i = 0; i < table.count; i++) {
        const struct traced *at = mt_table_at(&table, i);
        double distance = MT_LINE_BYTES * exp2(at->log2_distance / at->reuses);
        if (at->reuses >= TRACED_PART * use_of(summary, at->second, at->object).streamed &&
            distance > (double)mt_second_cache(summary)->bytes &&
            distance <= FARTHEST * (mt_loop_data_bytes(at->first) + mt_loop_data_bytes(at->second)))
            examine(links, at->first, at->second, distance);
    }
    mt_table_free(&table);
}

static bool has_separate_arrays(const struct mt_summary *summary, const struct mt_loop *loop)
{
    size_t arrays = 0;
    for (size_t i = 0; i < loop->accesses.count; i++) {
        const struct mt_entry *object = loop->accesses.items[i].object;
        if (!mt_is_first_of_object(loop, i) || !object ||
            !(use_of(summary, loop, object).streamed > 0))
            continue;
        /* All the blocks that one line allocates are one object. */
        if (object->allocations > summary->ranks.count)
            return false;
        arrays++;
    }
    return arrays >= SEPARATE_ARRAYS;
}

/* The nest that takes time, and comes first in the source of those that can follow this one. */
static const struct mt_loop *next_nest(const struct mt_loop *nest)
{
    const struct mt_loop *next = NULL;
    for (size_t i = 0; i < nest->followers.count; i++) {
        const struct mt_loop *other = nest->followers.items[i];
        if (other->parent == nest->parent && other->nest_seconds > 0 &&
            other->spot.line > nest->last_line && (!next || other->spot.line < next->spot.line))
            next = other;
    }
    return next;
}

static bool is_within(const struct mt_loop *loop, const struct mt_loop *nest)
{
    while (loop && loop != nest)
        loop = loop->parent;
    return loop;
}

/* The candidate with most of the nest's time, or NULL. The loops are in order of their times. */
static const struct mt_loop *chief_of(const struct mt_loop_summary *loops,
                                      const struct mt_loop *nest, const bool *candidates)
{
    for (size_t i = 0;
         i < loops->all.count && loops->all.items[i]->seconds > nest->nest_seconds / 2; i++)
        if (candidates[i] && is_within(loops->all.items[i], nest))
            return loops->all.items[i];
    return NULL;
}

/* A short run samples few reuses that are as far as a whole array, so the code is asked too. */
static void link_by_code(struct mt_suspects *links, const bool *candidates)
{
    const struct mt_summary *summary = links->summary;
    for (size_t i = 0; i < summary->loops->all.count; i++) {
        const struct mt_loop *nest = summary->loops->all.items[i];
        const struct mt_loop *next = nest->nest_seconds > 0 ? next_nest(nest) : NULL;
        const struct mt_loop *first = next ? chief_of(summary->loops, nest, candidates) : NULL;
        const struct mt_loop *second = first ? chief_of(summary->loops, next, candidates) : NULL;
        /* Two loops over one row each, within a loop over the rows, share their data already. */
        if (second && (first != nest || !nest->parent) && has_separate_arrays(summary, first) &&
            has_separate_arrays(summary, second))
            examine(links, first, second, 0);
    }
}

static int by_gain(const void *left, const void *right)
{
    const struct mt_suspect *a = left, *b = right;
    int order = MT_COMPARE(b->gain.value, a->gain.value);
    order = order ? order : MT_COMPARE(b->bytes, a->bytes);
    return order ? order : MT_COMPARE(a->loop->index, b->loop->index);
}

/* Each loop keeps its best link, and fuses with one other at most. Two loops that take turns lead
 * to each other, but fusing them saves the traffic of only one. */
static void keep_best_links(struct mt_suspects *links)
{
    bool *taken = mt_allocate(links->summary->loops->all.count, sizeof *taken);
    size_t kept = 0;
    if (links->count)
        qsort(links->items, links->count, sizeof *links->items, by_gain);
    for (const struct mt_suspect *link = links->items; link < links->items + links->count; link++)
        if (!taken[link->loop->index] && !taken[link->partner->index]) {
            taken[link->loop->index] = taken[link->partner->index] = true;
            links->items[kept++] = *link;
        }
    links->count = kept;
    free(taken);
}

static void describe(const struct mt_summary *summary, const struct mt_suspect *link,
                     struct mt_finding *finding)
{
    struct mt_view *view = summary->view;
    const char *when = link->bytes > 0 ? mt_view_name(view, "about %s of other data earlier",
                                                      mt_bytes(link->bytes).text)
                                       : "just before";
    finding->kind = "fuse";
    finding->title = "Two loops stream the same array";
    finding->evidence = mt_view_name(
        view, "This loop comes back to data that the loop at %s used %s. %s.",
        mt_spot_text(view, &link->partner->spot), when, mt_suspect_misses_text(link).text);
    finding->remedy =
        "If the second loop needs only nearby results of the first, fuse them, or run "
        "both over a few rows before the next, so that the arrays are fetched once.";
}

/* Code that is written as one loop after another has many such pairs, and one cure for them all. */
static bool share_a_source_file(const struct mt_summary *summary, const struct mt_suspect *a,
                                const struct mt_suspect *b)
{
    (void)summary;
    return a->object == b->object || (a->spot.file && a->spot.file == b->spot.file);
}

void mt_find_loops_to_fuse(struct mt_findings *findings, const struct mt_summary *summary,
                           bool *blamed)
{
    static const struct mt_loop_rule rule = {share_a_source_file, describe};
    bool *candidates = mt_allocate(summary->loops->all.count, sizeof *candidates);
    for (size_t i = 0; i < summary->loops->all.count; i++) {
        const struct mt_loop *loop = summary->loops->all.items[i];
        /* Where the code cannot be read, a function may still be a loop. */
        candidates[i] = !blamed[i] && (loop->is_loop || !loop->steps.count) &&
                        mt_is_worth_a_look(summary, loop);
    }
    struct mt_suspects links = {.summary = summary};
    link_by_reuse(&links, candidates);
    link_by_code(&links, candidates);
    keep_best_links(&links);
    mt_suspects_offer(&links, &rule, findings, blamed);
    free(candidates);
}
