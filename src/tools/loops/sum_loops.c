#include "tools/loops/sum_loops.h"

#include "arch/x86_64/inst/nest.h"
#include "base/sort.h"
#include "output/text/locality_text.h"
#include "tools/calibrate/store.h"
#include "tools/cli/cli.h"
#include "tools/loops/demand.h"
#include "tools/loops/discover.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A loop without a tick gets a row if it has this share of the job's instructions. */
static const double LEAST_LISTED_SHARE = 1e-3;
static const double LEAST_LIBRARY_SHARE = 0.01;

static const char *caveat_of(const struct mt_summary *summary, const struct mt_machine *machine)
{
    const struct mt_processor_row *processor = mt_job_processor(summary->profile);
    if (!processor || !MT_ROW_COUNT(summary->profile, block))
        return "This run did not count the loops' operations, so only their times are known.";
    if (summary->loops->exact)
        return "The exact mode counts every operation, but distorts time, so no limit is given.";
    if (machine->assumed)
        return mt_view_name(
            summary->view,
            "There are no ceilings for the job's CPU, %s, so no limit is given and gains are "
            "rough. "
            "Run 'memtrace calibrate -o node.json' on an idle compute node, and then 'memtrace "
            "report --machine node.json'.",
            mt_profile_string(summary->profile, processor->name));
    if (machine->busy)
        return "The ceilings were measured while other work ran, so they may be too low, and take "
               "no account of cores that share the memory. Run 'memtrace calibrate' when the "
               "machine is idle.";
    if (MT_ROW_COUNT(summary->profile, processor) > 1)
        return mt_view_name(summary->view,
                            "The job ran on several models of CPU. The ceilings are those of the "
                            "commonest, %s.",
                            machine->processor.name);
    if (summary->loops->busy_cpus > machine->cpus + 0.5)
        return mt_view_name(summary->view,
                            "The calibration could use only %.0f of a node's CPUs, fewer than the "
                            "job did, so the ceilings of bandwidth may be too high.",
                            machine->cpus);
    return NULL;
}

static void choose_machine(const struct mt_summary *summary, struct mt_loop_summary *loops)
{
    const struct mt_processor_row *processor = mt_job_processor(summary->profile);
    /* Every x86-64 CPU has vectors of 128 bits. */
    uint64_t bits = processor ? MT_MIN(MT_MAX(processor->vector_bits, 128U), 512U) : 128;
    if (!mt_machine_for(summary->profile, &loops->machine))
        loops->machine = mt_machine_assumed(&summary->caches, (unsigned)bits);
    double host_s = summary->ranks.elapsed_s * (double)summary->ranks.hosts;
    loops->busy_cpus = host_s > 0 ? fmax(summary->view->total.cpu_s / host_s, 1) : 1;
    const struct mt_memory_level *last = &loops->machine.levels[loops->machine.level_count - 2];
    struct mt_caches caches = mt_profile_caches(summary->profile);
    mt_caches_divide(&caches, mt_profile_last_cache_users(summary->profile),
                     caches.count + 1 == loops->machine.level_count ? last->usable_bytes : 0);
    for (size_t i = 0; i + 1 < loops->machine.level_count; i++)
        loops->capacities[i] = i < caches.count ? (double)caches.levels[i].bytes
                                                : loops->machine.levels[i].usable_bytes;
    loops->caveat = caveat_of(summary, &loops->machine);
}

static void model_times(struct mt_loop_summary *loops, const struct mt_view *view)
{
    bool timed = !loops->exact && view->total.samples;
    loops->seconds = timed ? view->total.cpu_s : 0;
    for (size_t i = 0; i < loops->all.count; i++) {
        struct mt_loop *loop = loops->all.items[i];
        mt_predict_accesses(loops, loop);
        loop->demand = mt_loop_demand(loops, loop, loop->accesses.items, 0);
        if (!timed)
            loops->seconds += loop->seconds = mt_demand_s(&loop->demand);
        mt_judge_loop(loops, loop);
        for (const struct mt_loop *around = loop; around; around = around->parent)
            ((struct mt_loop *)around)->nest_seconds += loop->seconds;
    }
}

static int by_time(const void *left, const void *right)
{
    const struct mt_loop *a = *(struct mt_loop *const *)left, *b = *(struct mt_loop *const *)right;
    int order = MT_COMPARE(b->seconds, a->seconds);
    order = order ? order : MT_COMPARE(b->instructions, a->instructions);
    order = order ? order : strcmp(a->function ? a->function : "", b->function ? b->function : "");
    return order ? order : MT_COMPARE(a->offset, b->offset);
}

static void list_loops(struct mt_loop_summary *loops)
{
    if (loops->all.count)
        qsort(loops->all.items, loops->all.count, sizeof(struct mt_loop *), by_time);
    loops->listed.items = mt_allocate(loops->all.count, sizeof(struct mt_loop *));
    for (size_t i = 0; i < loops->all.count; i++) {
        struct mt_loop *loop = loops->all.items[i];
        loop->index = i;
        bool timed = loops->exact
                         ? mt_loop_time_share(loops, loop->nest_seconds) >= LEAST_LISTED_SHARE
                         : loop->nest_seconds > 0;
        /* The loops of the C library and the loader are of interest only if they take real time. */
        if (loop->owner != MT_OWNER_USER &&
            mt_loop_time_share(loops, loop->seconds) < LEAST_LIBRARY_SHARE)
            continue;
        if (loop->is_loop && loop->spot.function && strcmp(loop->function, MT_PLT_NAME) != 0 &&
            (timed || loop->instructions >= LEAST_LISTED_SHARE * loops->instructions.value))
            loops->listed.items[loops->listed.count++] = loop;
    }
}

void mt_sum_loops(struct mt_summary *summary)
{
    struct mt_loop_summary *loops = summary->loops = mt_allocate(1, sizeof *loops);
    MT_EACH_ROW(row, summary->profile, sampling)
        loops->exact |= row->exact != 0;
    loops->own_share = 1 / (1 + fmax(mt_profile_overhead(summary->profile).running, 0));
    choose_machine(summary, loops);
    mt_discover_loops(loops, summary->view);
    model_times(loops, summary->view);
    list_loops(loops);
}

void mt_loop_summary_free(struct mt_loop_summary *loops)
{
    for (size_t i = 0; i < loops->all.count; i++) {
        struct mt_loop *loop = loops->all.items[i];
        free(loop->steps.items);
        free(loop->accesses.items);
        free(loop->followers.items);
        free(loop);
    }
    for (size_t i = 0; i < loops->nests.count; i++)
        mt_nest_close(&loops->nests.items[i]);
    free(loops->nests.items);
    free(loops->all.items);
    free(loops->listed.items);
    mt_table_free(&loops->by_instruction);
    free(loops);
}
