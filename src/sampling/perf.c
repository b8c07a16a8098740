#include "sampling/perf.h"

#include "base/file.h"
#include "runtime/signals/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int mt_perf_open(struct mt_perf *event, struct perf_event_attr *attributes, int tid,
                 const struct mt_perf *group)
{
    attributes->exclude_kernel = 1;
    return mt_perf_open_as_given(event, attributes, tid, group);
}

static int open_event(struct perf_event_attr *attributes, int tid, const struct mt_perf *group)
{
    attributes->size = sizeof *attributes;
    return (int)syscall(SYS_perf_event_open, attributes, tid, -1, group ? group->fd : -1,
                        PERF_FLAG_FD_CLOEXEC);
}

static int adopt(struct mt_perf *event, int fd)
{
    if (fd < 0)
        return errno;
    event->fd = fd;
    mt_perf_control(event, PERF_EVENT_IOC_ID, &event->id);
    return 0;
}

int mt_perf_open_as_given(struct mt_perf *event, struct perf_event_attr *attributes, int tid,
                          const struct mt_perf *group)
{
    return adopt(event, mt_file_set_aside(open_event(attributes, tid, group)));
}

int mt_perf_open_private(struct mt_perf *event, struct perf_event_attr *attributes, int tid)
{
    attributes->exclude_kernel = 1;
    return adopt(event, open_event(attributes, tid, NULL));
}

int mt_perf_notify(const struct mt_perf *event, int tid)
{
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    bool failed = syscall(SYS_fcntl, event->fd, F_SETOWN_EX, &owner) ||
                  syscall(SYS_fcntl, event->fd, F_SETSIG, MT_SIGNAL) ||
                  syscall(SYS_fcntl, event->fd, F_SETFL, O_ASYNC);
    return failed ? errno : 0;
}

int mt_perf_control(const struct mt_perf *event, unsigned long request, const void *argument)
{
    if (!event->fd)
        return EBADF;
    return syscall(SYS_ioctl, event->fd, request, argument) < 0 ? errno : 0;
}

bool mt_perf_is_open(const struct mt_perf *event)
{
    uint64_t id = 0;
    return mt_perf_control(event, PERF_EVENT_IOC_ID, &id) == 0 && id == event->id;
}

void mt_perf_close(struct mt_perf *event)
{
    if (mt_perf_is_open(event)) {
        /* A forked child may keep the event alive. */
        mt_perf_control(event, PERF_EVENT_IOC_DISABLE, NULL);
        syscall(SYS_close, event->fd);
    }
    event->fd = 0;
}
