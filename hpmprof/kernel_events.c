#include "hpmprof/kernel_events.h"

#include "base/format.h"

#include <errno.h>
#include <string.h>

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define CACHE(cache, operation, result)                                                            \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

static const struct {
    const char *name;
    uint32_t type;
    uint64_t config;
} events[] = {
    {"cycles", HARDWARE(CPU_CYCLES)},
    {"cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"ref-cpu-cycles", HARDWARE(REF_CPU_CYCLES)},
    {"bus-cycles", HARDWARE(BUS_CYCLES)},
    {"instructions", HARDWARE(INSTRUCTIONS)},
    {"branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", HARDWARE(BRANCH_MISSES)},
    {"cache-references", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", HARDWARE(CACHE_MISSES)},
    {"stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"l1-dcache-loads", CACHE(L1D, READ, ACCESS)},
    {"l1-dcache-load-misses", CACHE(L1D, READ, MISS)},
    {"l1-dcache-stores", CACHE(L1D, WRITE, ACCESS)},
    {"l1-dcache-store-misses", CACHE(L1D, WRITE, MISS)},
    {"l1-icache-load-misses", CACHE(L1I, READ, MISS)},
    {"llc-loads", CACHE(LL, READ, ACCESS)},
    {"llc-load-misses", CACHE(LL, READ, MISS)},
    {"llc-stores", CACHE(LL, WRITE, ACCESS)},
    {"llc-store-misses", CACHE(LL, WRITE, MISS)},
    {"dtlb-loads", CACHE(DTLB, READ, ACCESS)},
    {"dtlb-load-misses", CACHE(DTLB, READ, MISS)},
    {"itlb-load-misses", CACHE(ITLB, READ, MISS)},
    {"task-clock", SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", SOFTWARE(CPU_CLOCK)},
    {"page-faults", SOFTWARE(PAGE_FAULTS)},
    {"faults", SOFTWARE(PAGE_FAULTS)},
    {"minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {"page-faults-min", SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"page-faults-maj", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"context-switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"migrations", SOFTWARE(CPU_MIGRATIONS)},
};

static const char *without(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

bool mt_kernel_event(const char *name, struct perf_event_attr *attributes)
{
    char plain[64];
    mt_format(plain, sizeof plain, "%s", name);
    /* Not tolower, which follows the application's locale. */
    for (char *c = plain; *c; c++)
        *c = (char)(*c == '_' ? '-' : *c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
    name = without(without(without(plain, "perf::"), "perf-count-hw-"), "perf-count-sw-");
    for (size_t i = 0; i < MT_LENGTH(events); i++)
        if (strcmp(name, events[i].name) == 0) {
            attributes->type = events[i].type;
            attributes->config = events[i].config;
            return true;
        }
    return false;
}

const char *mt_kernel_event_refusal(const struct perf_event_attr *attributes)
{
    bool in_kernel = attributes->type == PERF_TYPE_SOFTWARE &&
                     (attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                      attributes->config == PERF_COUNT_SW_CPU_MIGRATIONS);
    return in_kernel ? "it happens in the kernel, and only user mode is counted" : NULL;
}

const char *mt_kernel_event_error(int error)
{
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP || error == EINVAL)
        return "this machine has no counter for it";
    if (error == EACCES || error == EPERM || error == ENOSYS)
        return "perf_event_open is refused; see /proc/sys/kernel/perf_event_paranoid";
    return mt_error_text(error);
}
