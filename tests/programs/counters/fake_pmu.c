/* Preloaded, this stands in for a PMU: perf_event_open of any hardware event counts page faults.
 * With LIBPFM_FORCE_PMU, the real PAPI then runs on any machine. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>

static long (*next)(long, ...);

long syscall(long number, ...)
{
    long a[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);
    struct perf_event_attr changed = {0}, *asked = (struct perf_event_attr *)a[0];
    if (number == SYS_perf_event_open && asked->type != PERF_TYPE_SOFTWARE &&
        asked->type != PERF_TYPE_BREAKPOINT) {
        memcpy(&changed, asked, PERF_ATTR_SIZE_VER0);
        changed.size = sizeof changed;
        changed.type = PERF_TYPE_SOFTWARE;
        changed.config = PERF_COUNT_SW_PAGE_FAULTS;
        a[0] = (long)&changed;
    }
    if (!next)
        next = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return next(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
