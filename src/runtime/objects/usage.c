#include "runtime/objects/usage.h"

#include "base/clock.h"
#include "profile/top_rank.h"
#include "runtime/objects/registry.h"
#include "runtime/session/module.h"
#include "runtime/session/saver.h"
#include "runtime/session/state.h"

/* A rank asks for an early save when its peak passes the first size, and again whenever it has
 * grown by an eighth. A smaller heap will not be why a job runs out of memory. */
enum { FIRST_SAVE_BYTES = 64 << 20, SAVE_GROWTH_DIVISOR = 8 };

/* A call path gets a row if it has at least this share of the peak, of what was never freed, or of
 * the allocations. That keeps a program with thousands of paths from filling the data file. */
static const double LEAST_SHARE = 1e-4;

struct heap_totals {
    uint64_t bytes, mapped_bytes;
    __int128 variance; /* of `bytes`, since some blocks stand for others */
};

static struct heap_totals now, peak;
static uint64_t peak_number, peak_ns, began_ns, next_save_bytes = FIRST_SAVE_BYTES;

static bool is_in_heap(const struct mt_object *object)
{
    return object->kind == MT_OBJECT_HEAP && !(object->traits & MT_HEAP_NOT_MEMORY);
}

uint64_t mt_usage_bytes(void)
{
    return __atomic_load_n(&now.bytes, __ATOMIC_RELAXED);
}

/* Copying every object's bytes at each new peak would be slow. An object keeps them itself, just
 * before it first changes after a peak. */
static void keep_share_of_peak(struct mt_object *object)
{
    struct mt_object_usage *usage = &object->usage;
    if (usage->peak_number == peak_number)
        return;
    usage->peak_number = peak_number;
    usage->peak_bytes = object->held.bytes;
    usage->peak_blocks = usage->blocks;
}

static void reach_peak(void)
{
    peak = now;
    peak_number++;
    peak_ns = mt_clock_read_ns(CLOCK_MONOTONIC_COARSE);
    if (peak.bytes >= next_save_bytes) {
        next_save_bytes = peak.bytes + peak.bytes / SAVE_GROWTH_DIVISOR;
        mt_saver_hurry();
    }
}

void mt_usage_change(const struct mt_range *block, int sign)
{
    struct mt_object *object = block->value;
    uint64_t size = block->high - block->low, bytes = mt_weighted(size, block->counted);
    int64_t change = sign * (int64_t)bytes;
    keep_share_of_peak(object);
    mt_object_resize(object, change);
    object->usage.blocks += sign > 0 ? block->counted : -block->counted;
    object->usage.frees += sign < 0;
    if (!is_in_heap(object))
        return;
    now.bytes += (uint64_t)change;
    now.mapped_bytes += object->traits & MT_HEAP_MAPPED ? (uint64_t)change : 0;
    now.variance += (__int128)change * (bytes - size); /* Horvitz and Thompson's estimate */
    if (now.bytes > peak.bytes)
        reach_peak();
}

static double blocks_in(mt_weight weight)
{
    return (double)weight / MT_WEIGHT_ONE;
}

static void add_path(struct mt_profile *profile, const struct mt_object *object,
                     const struct mt_heap_rank_row *rank)
{
    const struct mt_object_usage *usage = &object->usage;
    bool kept = usage->peak_number == peak_number;
    uint64_t peak_bytes = kept ? usage->peak_bytes : object->held.bytes;
    if ((double)peak_bytes <= LEAST_SHARE * (double)rank->peak_bytes &&
        (double)object->held.bytes <= LEAST_SHARE * (double)rank->final_bytes &&
        blocks_in(object->allocations) <= LEAST_SHARE * rank->allocations)
        return;
    struct mt_heap_path_row row = {.path = mt_object_key(profile, object),
                                   .traits = object->traits,
                                   .estimated = usage->estimated,
                                   .final_bytes = object->held.bytes,
                                   .final_blocks = mt_weighted(1, usage->blocks),
                                   .allocations = blocks_in(object->allocations),
                                   .allocated_bytes = (double)usage->allocated_bytes};
    uint64_t tag = mt_top_rank_tag(rank->peak_bytes, rank->rank);
    mt_top_rank_put(row.peak_bytes, tag, peak_bytes);
    mt_top_rank_put(row.peak_blocks, tag,
                    mt_weighted(1, kept ? usage->peak_blocks : usage->blocks));
    mt_object_export_path(profile, object, row.modules, row.offsets);
    mt_profile_add(profile, MT_TABLE_heap_path, &row);
}

/* The lock keeps the rows consistent with the totals. Other threads wait only if they allocate or
 * free a followed block meanwhile. */
static void collect(struct mt_profile *profile)
{
    if (!peak_number)
        return;
    mt_lock(&mt_objects_lock);
    struct mt_heap_rank_row rank = {.rank = (uint64_t)mt_session.identity.rank,
                                    .peak_bytes = peak.bytes,
                                    .mapped_bytes = peak.mapped_bytes,
                                    .final_bytes = now.bytes,
                                    .variance = (double)peak.variance,
                                    .peak_s = 1e-9 * (double)(peak_ns - MT_MIN(peak_ns, began_ns))};
    for (size_t i = 0; i < mt_object_count(); i++)
        if (is_in_heap(mt_object_at(i)))
            rank.allocations += blocks_in(mt_object_at(i)->allocations);
    for (size_t i = 0; i < mt_object_count(); i++)
        if (is_in_heap(mt_object_at(i)))
            add_path(profile, mt_object_at(i), &rank);
    mt_unlock(&mt_objects_lock);
    mt_profile_add(profile, MT_TABLE_heap_rank, &rank);
}

/* The heap is one from the process's start. Only the time of its peak begins afresh. */
static void reset(void)
{
    began_ns = mt_clock_ns();
}

static void start(void)
{
    reset();
    next_save_bytes = FIRST_SAVE_BYTES;
}

MT_MODULE(usage) = {.start = start, .reset = reset, .collect = collect};
