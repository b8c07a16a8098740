#include "tools/findings/bandwidth.h"

#include "tools/findings/loop_fault.h"
#include "tools/loops/demand.h"
#include "tools/loops/gain.h"

#include <stdlib.h>

/* The ceiling is the best millisecond of the simplest loop. Real streams reach two thirds of it or
 * more, and their predicted traffic is uncertain by a tenth. */
static const double SATURATED = 0.6;

static bool is_any(const struct mt_loop_access *access)
{
    return access != NULL;
}

/* Whether the object holds elements of 8 bytes, which have a common type of half that size. */
static bool has_wide_elements(const struct mt_loop *loop, const struct mt_loop_access *access)
{
    const struct mt_work *work = access->step ? &access->step->code->work : NULL;
    return work && MT_MAX(work->loaded, work->stored) >= sizeof(double) &&
           loop->flops_by_precision[MT_SINGLE] <= loop->flops_by_precision[MT_DOUBLE];
}

/* The gain is that of a stated change: storing 8-byte data in 4. In a loop that has none, it is
 * that of halving all of its data in some other way. */
static void examine(struct mt_suspects *suspects, const struct mt_loop *loop)
{
    const struct mt_summary *summary = suspects->summary;
    struct mt_loop_access *repaired = mt_copy_accesses(loop);
    const struct mt_loop_access *largest = loop->accesses.items;
    size_t last_cache = summary->loops->machine.level_count - 2;
    bool any_wide = false;
    for (size_t i = 0; i < loop->accesses.count; i++) {
        const struct mt_loop_access *access = &loop->accesses.items[i];
        any_wide |= has_wide_elements(loop, access) && access->misses[last_cache] > 0;
        largest = access->misses[last_cache] > largest->misses[last_cache] ? access : largest;
    }
    /* Stores are halved with the rest, so the traffic of writing back is too. */
    for (size_t i = 0; i < loop->accesses.count; i++)
        for (size_t cache = 1; cache < MT_MOST_CACHES; cache++)
            repaired[i].misses[cache] /= !any_wide || has_wide_elements(loop, &repaired[i]) ? 2 : 1;
    struct mt_demand after = mt_loop_demand(summary->loops, loop, repaired, 0);
    struct mt_suspect suspect;
    mt_suspect_accesses(&suspect, loop, largest->object, is_any, mt_second_cache(summary));
    suspect.gain = mt_loop_gain(summary, loop, &after);
    suspect.gain.low = 0; /* the data may need all of its bytes */
    suspect.bytes = any_wide ? sizeof(double) : 0;
    mt_suspects_add(suspects, &suspect);
    free(repaired);
}

static void describe(const struct mt_summary *summary, const struct mt_suspect *suspect,
                     struct mt_finding *finding)
{
    const struct mt_loop *loop = suspect->loop;
    double traffic = loop->demand.traffic[summary->loops->machine.level_count - 1];
    finding->kind = "bandwidth";
    finding->title = "A loop runs at the limit of the memory's bandwidth";
    finding->evidence = mt_view_name(summary->view,
                                     "It moves a predicted %.1f GB/s to and from memory, %.0f%% of "
                                     "what a thread of this job can.",
                                     traffic / loop->seconds / 1e9, 100 * loop->ceiling_share);
    finding->remedy = mt_view_name(
        summary->view,
        "There is nothing to gain here but by moving fewer bytes; faster arithmetic will not help. "
        "The gain shown is for %s, if the method allows that.",
        suspect->bytes > 0 ? "storing the 8-byte numbers in 4 bytes" : "halving the data");
}

void mt_find_saturated_loops(struct mt_findings *findings, const struct mt_summary *summary,
                             const bool *blamed)
{
    static const struct mt_loop_rule rule = {NULL, describe};
    const struct mt_loop_summary *loops = summary->loops;
    const char *memory = mt_machine_level_name(&loops->machine, loops->machine.level_count - 1);
    struct mt_suspects suspects = {.summary = summary};
    for (size_t i = 0; i < loops->all.count; i++) {
        const struct mt_loop *loop = loops->all.items[i];
        if (!blamed[i] && loop->bound == MT_BOUND_BANDWIDTH && loop->limit == memory &&
            loop->ceiling_share >= SATURATED && mt_is_worth_a_look(summary, loop))
            examine(&suspects, loop);
    }
    mt_suspects_offer(&suspects, &rule, findings, NULL);
}
