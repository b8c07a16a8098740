#include "sampling/software/memory_system.h"

#include "arch/x86_64/model/tlb.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/format.h"
#include "base/settings.h"
#include "model/cache/page_map.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Reading smaps takes milliseconds, and more with every gigabyte that is resident. So it is read
 * first when a program has had time to make its arrays, and then at times that at least double and
 * that keep its cost under this share of the run. The exact mode can afford more. */
static const double FIRST_READING_NS = 2e8, SAMPLED_SHARE = 0.001, EXACT_SHARE = 0.03;
/* For a virtual machine that hides the TLB: that of Intel's Ice Lake to Granite Rapids and of AMD's
 * Zen 2 and 3. The profile says that it was assumed. */
enum { USUAL_TLB_ENTRIES = 2048 };

enum { MOST_CPUS = 8192, MOST_CACHE_INDICES = 8 }; /* the kernel's own limit on CPUs */

static struct utsname host;
static _Atomic uint64_t ns_on_cpu[MOST_CPUS];
static struct mt_geometry geometry;
static bool tlb_assumed;
static const char *huge_page_policy;
static struct mt_page_map map;
static _Atomic unsigned edition;
static uint64_t began_ns;
static _Atomic uint64_t due_ns; /* UINT64_MAX while a thread is reading */

static struct mt_cache_shape shape_of(int size_name, int ways_name)
{
    long lines = sysconf(size_name) / MT_LINE_BYTES, ways = sysconf(ways_name);
    return ways > 0 && lines >= ways ? (struct mt_cache_shape){(uint32_t)lines, (uint32_t)ways}
                                     : (struct mt_cache_shape){0};
}

static void read_policy(void)
{
    char text[64];
    mt_file_read_line("/sys/kernel/mm/transparent_hugepage/enabled", text, sizeof text);
    huge_page_policy = syscall(SYS_prctl, PR_GET_THP_DISABLE, 0, 0, 0, 0) == 1 ? "disabled"
                       : strstr(text, "[always]")                              ? "always"
                       : strstr(text, "[madvise]")                             ? "madvise"
                                                                               : "never";
    map.huge_by_default = strcmp(huge_page_policy, "always") == 0;
}

void mt_memory_system_describe(void)
{
    uint32_t entries = mt_tlb_entries();
    tlb_assumed = !entries;
    geometry = (struct mt_geometry){{shape_of(_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL1_DCACHE_ASSOC),
                                     shape_of(_SC_LEVEL2_CACHE_SIZE, _SC_LEVEL2_CACHE_ASSOC)},
                                    entries ? entries : USUAL_TLB_ENTRIES};
    uname(&host);
    read_policy();
    began_ns = mt_clock_ns();
    due_ns = began_ns + (mt_settings.period == 0 ? 0 : (uint64_t)FIRST_READING_NS);
}

struct mt_geometry mt_memory_system_geometry(void)
{
    return geometry;
}

void mt_memory_system_refresh(struct mt_thread *thread)
{
    uint64_t due = due_ns, now = mt_clock_ns();
    if (now < due || !atomic_compare_exchange_strong(&due_ns, &due, UINT64_MAX))
        return;
    uint64_t before = mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct mt_buffer text = {0};
    read_policy();
    if (mt_file_read("/proc/self/smaps", &text) == 0 && text.size)
        mt_page_map_parse(&map, (const char *)text.bytes);
    mt_buffer_free(&text);
    edition++;
    uint64_t cost = mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before;
    mt_thread_charge(thread, cost);
    due_ns = now + (mt_settings.period == 0
                        ? (uint64_t)((double)cost / EXACT_SHARE)
                        : MT_MAX((uint64_t)((double)cost / SAMPLED_SHARE), now - began_ns));
}

void mt_memory_system_count_time(uint64_t cpu_ns)
{
    int cpu = sched_getcpu();
    if (cpu >= 0 && cpu < MOST_CPUS)
        ns_on_cpu[cpu] += cpu_ns;
}

void mt_memory_system_forget_times(void)
{
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        if (ns_on_cpu[cpu]) /* so that pages which were never touched stay so */
            ns_on_cpu[cpu] = 0;
}

unsigned mt_memory_system_edition(void)
{
    return edition;
}

bool mt_memory_system_is_huge(uint64_t address, uint64_t object_bytes)
{
    return mt_page_map_is_huge(&map, address, object_bytes);
}

/* The lowest CPU that shares the last-level cache of `cpu`. */
static uint64_t first_sharer(uint64_t cpu)
{
    char path[96], list[32];
    for (size_t index = MOST_CACHE_INDICES; index--;) {
        mt_format(path, sizeof path,
                  "/sys/devices/system/cpu/cpu%lu/cache/index%zu/shared_cpu_list", cpu, index);
        if (mt_file_read_line(path, list, sizeof list) == 0)
            return strtoull(list, NULL, 10);
    }
    return cpu;
}

void mt_memory_system_export(struct mt_profile *profile)
{
    for (uint64_t cpu = 0; cpu < MOST_CPUS; cpu++)
        if (ns_on_cpu[cpu])
            MT_PROFILE_ADD(profile, last_cache, .host = mt_profile_text(profile, host.nodename),
                           .first_cpu = first_sharer(cpu), .cpu_s = 1e-9 * (double)ns_on_cpu[cpu]);
    for (size_t level = 0; level < MT_SET_LEVELS && geometry.levels[level].ways; level++)
        MT_PROFILE_ADD(profile, cache_sets, .level = level + 1,
                       .bytes = (uint64_t)geometry.levels[level].lines * MT_LINE_BYTES,
                       .ways = geometry.levels[level].ways);
    MT_PROFILE_ADD(profile, tlb, .page_bytes = 4096, .entries = geometry.tlb_entries,
                   .assumed = tlb_assumed,
                   .huge_pages = mt_profile_text(profile, huge_page_policy));
}
