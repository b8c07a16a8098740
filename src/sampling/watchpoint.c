#include "sampling/watchpoint.h"

#include <linux/hw_breakpoint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Newer kernels never restart a watchpoint that has used up its hits, and opening another costs ten
 * times as much as a move. So it has one more than is wanted. */
enum { MOST_HITS = 2 };

/* The kernel moves a watchpoint only if all else is as it was when it was opened. In
 * Linux 4.18 that includes `disabled`, and a move never enables, so that is a step of its own. */
static struct perf_event_attr describe(uintptr_t address, enum mt_watch_kind kind)
{
    return (struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT,
                                    .size = sizeof(struct perf_event_attr),
                                    .bp_type = kind == MT_WATCH_STORES ? HW_BREAKPOINT_W
                                                                       : HW_BREAKPOINT_RW,
                                    .bp_addr = address / MT_WATCHED_BYTES * MT_WATCHED_BYTES,
                                    .bp_len = MT_WATCHED_BYTES,
                                    .sample_period = 1,
                                    .disabled = 1,
                                    .exclude_kernel = 1};
}

static int place(struct mt_watchpoint *point, struct perf_event_attr *attributes, int tid)
{
    if (point->event.fd)
        return mt_perf_control(&point->event, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, attributes);
    *point = (struct mt_watchpoint){0};
    int error = mt_perf_open(&point->event, attributes, tid, NULL);
    return error ? error : mt_perf_notify(&point->event, tid);
}

int mt_watchpoint_arm(struct mt_watchpoint *point, int tid, uintptr_t address,
                      enum mt_watch_kind kind)
{
    struct perf_event_attr attributes = describe(address, kind);
    mt_watchpoint_disarm(point);
    int error = place(point, &attributes, tid);
    uint64_t lacking = point->hits + MOST_HITS - point->allowed;
    if (!error) /* a refresh enables it too */
        error =
            mt_perf_control(&point->event, lacking ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE,
                            (void *)lacking);
    point->allowed += lacking;
    point->armed = true;
    if (error)
        mt_watchpoint_close(point);
    return error;
}

bool mt_watchpoint_disarm(struct mt_watchpoint *point)
{
    uint64_t before = point->hits;
    if (point->armed && mt_perf_control(&point->event, PERF_EVENT_IOC_DISABLE, NULL) == 0)
        syscall(SYS_read, point->event.fd, &point->hits, sizeof point->hits);
    point->armed = false;
    if (point->hits >= point->allowed)
        mt_watchpoint_close(point);
    return point->hits != before;
}

void mt_watchpoint_close(struct mt_watchpoint *point)
{
    mt_perf_close(&point->event);
    point->armed = false;
}
