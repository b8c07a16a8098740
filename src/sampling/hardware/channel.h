/* A planned event, opened on one thread and mapped. Signal-safe. */
#ifndef MT_SAMPLING_HARDWARE_CHANNEL_H
#define MT_SAMPLING_HARDWARE_CHANNEL_H

#include "sampling/hardware/plan.h"
#include "sampling/hardware/ring.h"
#include "sampling/perf.h"

/* A zeroed struct is a closed channel. */
struct mt_channel {
    struct mt_perf leader, event;
    struct mt_ring ring;
};

/* Opens channel `index` of the plan on the calling thread, switched off. False, with an obstacle,
 * if the kernel refuses. */
bool mt_channel_open(struct mt_channel *channel, const struct mt_plan *plan, size_t index,
                     struct mt_obstacle *obstacle);
void mt_channel_close(struct mt_channel *channel);

/* Switching off also makes the kernel publish what is in the AUX area. False if it failed. */
bool mt_channel_switch(const struct mt_channel *channel, bool on);

/* Whether every channel of the plan can be opened. It leaves none open. */
bool mt_plan_try(const struct mt_plan *plan, struct mt_obstacle *obstacle);

/* Explains why perf_event_open failed with `error` for an event that needs perf_event_paranoid to
 * be at most `paranoid`, which is 1 or 2. Returns false. */
bool mt_explain_refusal(struct mt_obstacle *obstacle, const char *root, int error, int paranoid);

#endif
