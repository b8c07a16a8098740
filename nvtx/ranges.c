/* An NVTX range for each MPI call and region. NVTX 3 is only a header: it finds the profiler, if
 * there is one, through NVTX_INJECTION64_PATH, and needs no CUDA. */
#include "base/settings.h"
#include "mpi/tally/observer.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"

#if HAVE_NVTX

#include <dlfcn.h>
#include <errno.h>
#include <nvtx3/nvToolsExt.h>

enum { MOST_OPEN = 256 };

struct open_regions {
    size_t count;
    uint32_t regions[MOST_OPEN];
};

static void begin_call(const struct mt_mpi_call *call)
{
    int saved = errno;
    nvtxRangePushA(mt_mpi_name(call->routine));
    errno = saved;
}

static void end_call(const struct mt_mpi_call *call)
{
    int saved = errno;
    (void)call;
    nvtxRangePop();
    errno = saved;
}

static struct open_regions *regions_of(struct mt_thread *thread)
{
    return mt_settings.nvtx ? mt_thread_slot(thread, MT_SLOT_NVTX, sizeof(struct open_regions))
                            : NULL;
}

static void region_begin(struct mt_thread *thread, uint32_t region)
{
    struct open_regions *open = regions_of(thread);
    if (!open || open->count == MOST_OPEN)
        return;
    open->regions[open->count++] = region;
    nvtxRangePushA(mt_region_name(region));
}

/* Regions may overlap, and NVTX ranges may not: those opened later are ended and begun again. */
static void region_end(struct mt_thread *thread, uint32_t region)
{
    struct open_regions *open = regions_of(thread);
    size_t at = 0;
    while (open && at < open->count && open->regions[at] != region)
        at++;
    if (!open || at == open->count)
        return;
    for (size_t i = at; i < open->count; i++)
        nvtxRangePop();
    for (open->count--; at < open->count; at++) {
        open->regions[at] = open->regions[at + 1];
        nvtxRangePushA(mt_region_name(open->regions[at]));
    }
}

/* For `nsys --capture-range=cudaProfilerApi`. Only a driver that the application has loaded is
 * asked, and its call, unlike the runtime's, never creates a context on a GPU. */
static void switch_gpu_profiler(bool on)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!driver) {
        dlerror(); /* the failure is not the application's to find */
        return;
    }
    int (*function)(void) = (int (*)(void))dlsym(driver, on ? "cuProfilerStart" : "cuProfilerStop");
    if (function)
        function();
    dlclose(driver);
}

static void collecting(bool on)
{
    if (mt_settings.nvtx && mt_settings.profile_end > mt_settings.profile_begin)
        switch_gpu_profiler(on);
}

static void start(void)
{
    static struct mt_mpi_observer observer = {
        .begin = begin_call, .end = end_call, .tracing = switch_gpu_profiler};
    if (mt_settings.nvtx)
        mt_mpi_observe(&observer);
}

MT_MODULE(nvtx) = {.start = start,
                   .collecting = collecting,
                   .region_begin = region_begin,
                   .region_end = region_end};

#else

static void start(void)
{
    if (mt_settings.nvtx)
        mt_warn_job("MEMTRACE_NVTX is ignored: memtrace was built without nvtx3/nvToolsExt.h");
}

MT_MODULE(nvtx) = {.start = start};

#endif
