#include "hpmprof/meter.h"

#include "hpmprof/kernel_events.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each open event is a file descriptor, and PAPI's are among the application's own numbers. */
static size_t open_gauges;

static bool descriptors_to_spare(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && open_gauges < limit.rlim_cur / 5;
}

static bool read_direct(const struct mt_perf *event, uint64_t *value)
{
    return syscall(SYS_read, event->fd, value, sizeof *value) == sizeof *value;
}

/* A pinned event is never time-shared: without a counter of its own, it cannot be read. */
static const char *open_direct(struct mt_gauge *gauge, int tid)
{
    struct perf_event_attr attributes = {.pinned = 1};
    mt_kernel_event(gauge->event->name, &attributes);
    int error = mt_perf_open(&gauge->direct, &attributes, tid, NULL);
    if (error)
        return mt_kernel_event_error(error);
    if (read_direct(&gauge->direct, &gauge->last))
        return NULL;
    mt_perf_close(&gauge->direct);
    return "the CPU has no free counter for it";
}

const char *mt_hpm_meter_add(struct mt_hpm_meter *meter, struct mt_hpm_event *event)
{
    if (!descriptors_to_spare())
        return "too few file descriptors are allowed; raise ulimit -n";
    struct mt_gauge *gauge = &meter->gauges[meter->count];
    *gauge = (struct mt_gauge){.event = event};
    bool direct = event->route == MT_THROUGH_KERNEL;
    const char *failure =
        direct ? open_direct(gauge, meter->tid) : mt_papi_add(&meter->set, event->name, meter->tid);
    if (failure)
        return failure;
    meter->count++;
    meter->papi_count += !direct;
    open_gauges++;
    return NULL;
}

const char *mt_hpm_meter_start(struct mt_hpm_meter *meter)
{
    const char *failure = meter->papi_count ? mt_papi_start(&meter->set) : NULL;
    uint64_t before[MT_MOST_EVENTS];
    mt_hpm_meter_read(meter, before);
    return failure;
}

void mt_hpm_meter_read(struct mt_hpm_meter *meter, uint64_t counts[static MT_MOST_EVENTS])
{
    long long from_papi[MT_MOST_EVENTS], *next = from_papi;
    bool papi_read = meter->papi_count && mt_papi_read(&meter->set, from_papi);
    for (size_t i = 0; i < meter->count; i++) {
        struct mt_gauge *gauge = &meter->gauges[i];
        uint64_t value = gauge->last;
        if (gauge->direct.fd)
            gauge->event->lost |= !read_direct(&gauge->direct, &value);
        else if (papi_read)
            value = (uint64_t)*next++;
        else
            gauge->event->lost = true;
        /* A preset that is the difference of two counters can step back. The counts wrap around, so
         * their sum is still right. */
        counts[i] = value - gauge->last;
        gauge->last = value;
    }
}

void mt_hpm_meter_close(struct mt_hpm_meter *meter)
{
    for (size_t i = 0; i < meter->count; i++)
        mt_perf_close(&meter->gauges[i].direct);
    mt_papi_close(&meter->set);
    open_gauges -= meter->count;
    meter->tid = 0;
    meter->count = meter->papi_count = 0;
}
