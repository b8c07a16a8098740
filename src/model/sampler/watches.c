#include "model/sampler/watches.h"

#include "model/tuning.h"

#include <math.h>

/* For about how many ticks a watchpoint may stay on one cache line. The first stays longest, and
 * each further one gives up sooner, so that lines which never come back cannot hold them all. With
 * fewer watchpoints the limits span the same range in larger steps. */
static double limit_in_ticks(unsigned watchpoint, unsigned watchpoints)
{
    double steps =
        (MT_MOST_WATCHES - 1.0) * (watchpoints - 1 - watchpoint) / MT_MAX(watchpoints - 1, 1U);
    return mt_tuning.watch_limit_ticks * pow(mt_tuning.watch_limit_ratio, steps);
}

static void drop(struct mt_watches *watches, unsigned watchpoint)
{
    struct mt_watch_slot *slot = &watches->slots[watchpoint];
    /* If it was hit and the signal never came, nothing is known about the time. */
    if (slot->watch && watches->machine->disarm(watches->machine->self, watchpoint))
        slot->watch->time = 0;
    slot->watch = NULL;
}

void mt_watches_drop_all(struct mt_watches *watches)
{
    for (unsigned watchpoint = 0; watchpoint < MT_MOST_WATCHES; watchpoint++)
        drop(watches, watchpoint);
}

void mt_watches_reset(struct mt_watches *watches)
{
    mt_watches_drop_all(watches);
    watches->timeline.count = watches->armed = watches->traps = watches->refused = 0;
}

/* The first watchpoint that is free, or their number. */
static unsigned free_watchpoint(const struct mt_watches *watches)
{
    unsigned watchpoint = 0;
    while (watchpoint < watches->machine->watchpoints && watches->slots[watchpoint].watch)
        watchpoint++;
    return watchpoint;
}

bool mt_watches_have_room(const struct mt_watches *watches)
{
    return free_watchpoint(watches) < watches->machine->watchpoints;
}

void mt_watches_offer(struct mt_watches *watches, struct mt_evidence *evidence,
                      const struct mt_candidate *candidate, const struct mt_watch_timing *timing,
                      uint64_t random)
{
    const struct mt_sampler_machine *machine = watches->machine;
    double blind = timing->rate * mt_tuning.blind_ns;
    unsigned watchpoint = free_watchpoint(watches);
    struct mt_watch *watch =
        watchpoint < machine->watchpoints ? mt_evidence_add_watch(evidence, random) : NULL;
    if (!watch)
        return;
    /* Full evidence makes room by replacing an older watch, which may still be running. */
    for (unsigned other = 0; other < MT_MOST_WATCHES; other++)
        if (watches->slots[other].watch == watch)
            drop(watches, other);
    int error = machine->arm(machine->self, watchpoint, candidate->address);
    if (error) {
        watches->refusal = error;
        watches->refused++;
        return;
    }
    watch->origin = candidate->origin;
    watch->group = (uint8_t)candidate->group;
    watch->first_octave = (uint8_t)(mt_time_octave(candidate->age + blind / candidate->parts) + 1);
    watch->weight = candidate->weight;
    watch->time = candidate->age;
    watch->ns = timing->rate > 0 ? candidate->age / timing->rate : 0;
    watch->depth = candidate->depth;
    /* A watch that is given up says nothing of its unfinished octave, so it ends with a whole one.
     */
    unsigned last = mt_time_octave(timing->tick * limit_in_ticks(watchpoint, machine->watchpoints));
    watches->slots[watchpoint] =
        (struct mt_watch_slot){.watch = watch,
                               .used = timing->now.accesses - candidate->age,
                               .began = timing->now.accesses,
                               .began_ns = timing->now.ns,
                               .limit = (double)(UINT64_C(1) << MT_MAX(last, watch->first_octave)),
                               .parts = candidate->parts};
    watches->armed++;
}

/* When the cache line itself would have been used, if the watched word of it is used at `now`. */
static double line_time(const struct mt_watch_slot *slot, double now)
{
    return slot->began + MT_MAX(now - slot->began, 0) / slot->parts;
}

void mt_watches_hit(struct mt_watches *watches, unsigned watchpoint, struct mt_access_time time,
                    uint64_t place)
{
    struct mt_watch_slot *slot = &watches->slots[watchpoint];
    struct mt_watch *watch = slot->watch;
    slot->watch = NULL;
    watches->machine->disarm(watches->machine->self, watchpoint);
    watches->traps++;
    if (!watch)
        return;
    double now = line_time(slot, time.accesses);
    watch->ns += MT_MAX(time.ns - slot->began_ns, 0) / slot->parts;
    watch->time = MT_MIN(now - slot->used, slot->limit);
    if (!place || watch->time == slot->limit)
        return;
    mt_timeline_sample(&watches->timeline, slot->used, slot->began, now, watch);
    watch->reuse_place = place;
    watch->reused = true;
}

void mt_watches_age(struct mt_watches *watches, double now)
{
    for (unsigned watchpoint = 0; watchpoint < MT_MOST_WATCHES; watchpoint++) {
        struct mt_watch_slot *slot = &watches->slots[watchpoint];
        if (!slot->watch)
            continue;
        slot->watch->time = MT_MIN(line_time(slot, now) - slot->used, slot->limit);
        if (slot->watch->time == slot->limit)
            drop(watches, watchpoint);
    }
}
