/* The clock that counts a thread's accesses, and the watches that it times. */
#include "sampling/software/sampler.h"

#include "runtime/objects/objects.h"
#include "runtime/session/regions.h"

#include <time.h>

static const double BLIND_NS = 40000; /* a trap's delay varies by a good part of this */
static const double TRAP_COST = 0.6;  /* in ticks, which also have a timer to set */
static const double OUTSIDE_MEMORY_TICKS = 16;

uint64_t mt_thread_cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Ticks skip time in the kernel, and time with collection off; so does this. */
static double elapsed_ns(const struct mt_access_clock *clock, uint64_t cpu_ns, double most)
{
    return MT_MIN((double)(cpu_ns - clock->cpu_ns), most);
}

double mt_access_clock_read(const struct mt_sampler *sampler, uint64_t cpu_ns)
{
    const struct mt_access_clock *clock = &sampler->clock;
    if (mt_tracer_active(sampler->tracer))
        return clock->accesses + (double)(sampler->sampling.recording
                                              ? sampler->position
                                              : mt_tracer_meter(sampler->tracer)->counted -
                                                    sampler->sampling.first.counted);
    /* The signal's delivery was not the application's time. */
    double ns = elapsed_ns(clock, cpu_ns, 2 * (double)sampler->tick.period_ns) -
                (double)sampler->tick.cost_ns / 2;
    return clock->accesses + clock->rate * clock->outside * MT_MAX(ns, 0);
}

void mt_access_clock_advance(struct mt_sampler *sampler, uint64_t cpu_ns)
{
    struct mt_access_clock *clock = &sampler->clock;
    bool outside = !sampler->thread->depth;
    if (outside)
        clock->unweighted_ns += MT_MAX((double)sampler->tick.cpu_ns - clock->windowed_ns, 0);
    clock->windowed_ns = 0;
    clock->accesses = mt_access_clock_read(sampler, cpu_ns);
    clock->cpu_ns = cpu_ns;
    clock->ticks++;
    clock->outside +=
        (outside - clock->outside) / MT_MIN((double)clock->ticks + 1, OUTSIDE_MEMORY_TICKS);
    mt_watches_age(&sampler->watches, clock->accesses);
}

static void offer(struct mt_sampler *sampler, const struct mt_candidate *candidate, double now)
{
    const struct mt_access_clock *clock = &sampler->clock;
    struct mt_watch_timing timing = {now, clock->rate * BLIND_NS, now / (double)clock->ticks};
    mt_watches_offer(&sampler->watches, &sampler->evidence, candidate, &timing,
                     sampler->thread->tid, mt_random(&sampler->random));
}

void mt_sampler_offer_watch(struct mt_sampler *sampler, const struct mt_candidate *candidate)
{
    offer(sampler, candidate, sampler->clock.accesses);
}

void mt_source_offer_watch(struct mt_thread *thread, uintptr_t pc, uintptr_t address,
                           double accesses)
{
    /* No more are taken than windows offer, and each stands for a tick's accesses as theirs do. */
    enum { TICKS_BETWEEN = 4 };
    struct mt_sampler *sampler = mt_sampler_get(thread);
    (void)accesses;
    if (!sampler || sampler->exact_mode ||
        sampler->clock.ticks < sampler->offered_at + TICKS_BETWEEN)
        return;
    sampler->offered_at = sampler->clock.ticks;
    struct mt_candidate candidate = {
        .address = address,
        .origin = mt_origins_get(&sampler->evidence.origins, mt_loadmap_place(pc),
                                 mt_object_find(thread, address).object, false),
        .group = (unsigned)(mt_random(&sampler->random) % MT_REPLICATES),
        .weight = sampler->clock.rate * (double)sampler->tick.period_ns,
        .parts = 1};
    offer(sampler, &candidate, mt_access_clock_read(sampler, mt_thread_cpu_ns()));
}

bool mt_sampler_trapped(struct mt_sampler *sampler, const siginfo_t *info, uintptr_t pc)
{
    struct mt_watch_slot *slot = mt_watches_sender(&sampler->watches, info);
    if (!slot)
        return false;
    uint64_t cpu_ns = mt_thread_cpu_ns();
    if (!mt_sampler_wanted(sampler)) {
        mt_watches_drop(slot);
        return true;
    }
    /* The trap comes after the instruction, whose last byte serves as its place. */
    mt_watches_hit(&sampler->watches, slot, mt_access_clock_read(sampler, cpu_ns),
                   sampler->thread->depth ? 0 : mt_loadmap_place(pc - 1));
    double handling = (double)(mt_thread_cpu_ns() - cpu_ns);
    mt_sampling_spend(sampler, handling + TRAP_COST * (double)sampler->tick.cost_ns);
    return true;
}
