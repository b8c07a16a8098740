#include "sampling/hardware/channel.h"

#include "base/format.h"
#include "sampling/hardware/pmu.h"

#include <errno.h>

bool mt_explain_refusal(struct mt_obstacle *obstacle, const char *root, int error, int paranoid)
{
    bool denied = error == EACCES || error == EPERM;
    long level = mt_system_number(root, "/proc/sys/kernel/perf_event_paranoid", paranoid);
    if (denied && level > paranoid)
        return mt_obstruct(obstacle,
                           paranoid == 2 ? "ask for sysctl kernel.perf_event_paranoid=2"
                                         : "ask for sysctl kernel.perf_event_paranoid=1, or for "
                                           "Linux 6.14 or later",
                           "kernel.perf_event_paranoid is %ld", level);
    if (denied || error == ENOSYS)
        return mt_obstruct(obstacle, "ask for the container or security policy to allow it",
                           "perf_event_open is blocked (%s)", mt_error_text(error));
    if (error == EBUSY || error == ENOSPC)
        return mt_obstruct(obstacle, "stop the other profiler or debugger",
                           "the hardware is in use");
    if (error == EMFILE || error == ENFILE)
        return mt_obstruct(obstacle, "raise ulimit -n", "too many files are open");
    return mt_obstruct(obstacle, "ask for a newer kernel, outside a virtual machine",
                       "the kernel refuses the event (%s)", mt_error_text(error));
}

static int open_events(struct mt_channel *channel, struct mt_channel_plan plan)
{
    int error = plan.led ? mt_perf_open(&channel->leader, &plan.leader, 0, NULL) : 0;
    if (error)
        return error;
    return mt_perf_open_as_given(&channel->event, &plan.attributes, 0,
                                 plan.led ? &channel->leader : NULL);
}

bool mt_channel_open(struct mt_channel *channel, const struct mt_plan *plan, size_t index,
                     struct mt_obstacle *obstacle)
{
    const struct mt_channel_plan *wanted = &plan->channels[index];
    int error = open_events(channel, *wanted);
    if (error) {
        mt_channel_close(channel);
        if (plan->mechanism == MT_MECHANISM_IBS && (error == EINVAL || error == ENOENT))
            return mt_obstruct(obstacle, "ask for Linux 6.2 or later, best 6.14",
                               "this kernel cannot use AMD IBS for a single thread");
        return mt_explain_refusal(obstacle, plan->root, error,
                                  wanted->attributes.exclude_kernel ? 2 : 1);
    }
    error = mt_ring_map(&channel->ring, channel->event.fd, wanted->bytes, wanted->aux);
    if (!error && channel->ring.aux_size < wanted->least_aux_bytes)
        error = ENOMEM;
    if (!error)
        return true;
    mt_channel_close(channel);
    return mt_obstruct(obstacle, "raise ulimit -l, or ask for a higher kernel.perf_event_mlock_kb",
                       "there is no locked memory for the event's buffer (%s)",
                       mt_error_text(error));
}

void mt_channel_close(struct mt_channel *channel)
{
    mt_ring_unmap(&channel->ring);
    mt_perf_close(&channel->event);
    mt_perf_close(&channel->leader);
}

bool mt_channel_switch(const struct mt_channel *channel, bool on)
{
    return mt_perf_control(channel->leader.fd ? &channel->leader : &channel->event,
                           on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, NULL) == 0;
}

bool mt_plan_try(const struct mt_plan *plan, struct mt_obstacle *obstacle)
{
    for (size_t i = 0; i < plan->count; i++) {
        struct mt_channel channel = {0};
        if (!mt_channel_open(&channel, plan, i, obstacle))
            return false;
        mt_channel_close(&channel);
    }
    return true;
}
