/* perf events of this process's own threads. Signal-safe. */
#ifndef MT_SAMPLING_PERF_H
#define MT_SAMPLING_PERF_H

#include "base/compiler.h"

#include <linux/perf_event.h>
#include <signal.h>

/* A zeroed struct is a closed event. */
struct mt_perf {
    int fd;      /* never 0 while open */
    uint64_t id; /* tells the event from a file that the application has since given that number */
};

/* Opens an event on thread `tid`, in user mode only, in `group` unless that is NULL. Returns 0 or
 * an errno value. */
int mt_perf_open(struct mt_perf *event, struct perf_event_attr *attributes, int tid,
                 const struct mt_perf *group);

/* The same, but it leaves exclude_kernel as it is, for a PMU that cannot tell modes apart. */
int mt_perf_open_as_given(struct mt_perf *event, struct perf_event_attr *attributes, int tid,
                          const struct mt_perf *group);

/* As mt_perf_open, on a thread with a table of descriptors of its own. The event keeps a low
 * number, so that its signals cannot be mistaken for those of an event in the shared table. */
int mt_perf_open_private(struct mt_perf *event, struct perf_event_attr *attributes, int tid);

/* Makes the event's wake-ups send MT_SIGNAL to thread `tid`. Returns 0 or an errno value. */
int mt_perf_notify(const struct mt_perf *event, int tid);

static inline bool mt_perf_sent(const struct mt_perf *event, const siginfo_t *info)
{
    return event->fd && info->si_code >= POLL_IN && info->si_code <= POLL_HUP &&
           info->si_fd == event->fd;
}

/* One of the PERF_EVENT_IOC requests. Returns 0 or an errno value. */
int mt_perf_control(const struct mt_perf *event, unsigned long request, const void *argument);

/* False also if the application has closed its descriptor. */
bool mt_perf_is_open(const struct mt_perf *event);

void mt_perf_close(struct mt_perf *event);

#endif
