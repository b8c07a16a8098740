#include "sources/watchpoint.h"

#include <linux/hw_breakpoint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel moves a watchpoint only if all else is as it was when it was opened. */
static struct perf_event_attr describe(uintptr_t address, enum mt_watch_kind kind)
{
    return (struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT,
                                    .size = sizeof(struct perf_event_attr),
                                    .bp_type = kind == MT_WATCH_STORES ? HW_BREAKPOINT_W
                                                                       : HW_BREAKPOINT_RW,
                                    .bp_addr = address / MT_WATCHED_BYTES * MT_WATCHED_BYTES,
                                    .bp_len = MT_WATCHED_BYTES,
                                    .sample_period = 1,
                                    .exclude_kernel = 1};
}

static int open_for_one_hit(struct mt_perf *event, struct perf_event_attr *attributes, int tid)
{
    int error = mt_perf_open(event, attributes, tid, NULL);
    if (!error)
        error = mt_perf_notify(event, tid);
    return error ? error : mt_perf_control(event, PERF_EVENT_IOC_REFRESH, (void *)1);
}

int mt_watchpoint_arm(struct mt_watchpoint *point, int tid, uintptr_t address,
                      enum mt_watch_kind kind)
{
    struct perf_event_attr attributes = describe(address, kind);
    mt_watchpoint_disarm(point);
    attributes.disabled = !point->event.fd;
    int error = point->event.fd
                    ? mt_perf_control(&point->event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &attributes)
                    : open_for_one_hit(&point->event, &attributes, tid);
    point->armed = true;
    if (error)
        mt_watchpoint_close(point);
    return error;
}

bool mt_watchpoint_disarm(struct mt_watchpoint *point)
{
    uint64_t hits = 0;
    if (point->armed && mt_perf_control(&point->event, PERF_EVENT_IOC_DISABLE, NULL) == 0)
        syscall(SYS_read, point->event.fd, &hits, sizeof hits);
    point->armed = false;
    /* Newer kernels never restart a watchpoint that has used up its hits. */
    if (hits)
        mt_watchpoint_close(point);
    return hits;
}

void mt_watchpoint_close(struct mt_watchpoint *point)
{
    mt_perf_close(&point->event);
    point->armed = false;
}
