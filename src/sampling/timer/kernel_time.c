#include "sampling/timer/kernel_time.h"

#include "arch/kernel_entry.h"
#include "arch/x86_64/tracer/fault_address.h"
#include "base/file.h"
#include "runtime/objects/objects.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "sampling/timer/accounts.h"
#include "sampling/timer/mpi_time.h"
#include "sampling/timer/places.h"
#include "sampling/timer/sightings.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

static bool is_sampled;
static _Atomic long peak_kib; /* of resident memory, when it was last seen to grow */
static _Atomic uint64_t faults_since_growth_ns;

/* 510 for Linux 5.10. */
static unsigned long kernel_version(void)
{
    struct utsname system;
    char *rest;
    uname(&system);
    unsigned long major = strtoul(system.release, &rest, 10);
    return 100 * major + (*rest == '.' ? strtoul(rest + 1, NULL, 10) : 0);
}

static long resident_peak_kib(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD,
              &usage); /* the peak is the process's; this does not visit all threads */
    return usage.ru_maxrss;
}

void mt_kernel_time_prepare(void)
{
    char tickless[8];
    const char *obstacle = NULL;
    mt_file_read_line("/sys/devices/system/cpu/nohz_full", tickless, sizeof tickless);
    if (!MT_SAFE_CPU_TIMERS_SINCE)
        obstacle = "that needs an x86-64 CPU";
    else if (kernel_version() + 1 <= MT_SAFE_CPU_TIMERS_SINCE)
        obstacle = "before Linux 5.10 sampling it could interrupt system calls";
    else if (tickless[0] >= '0' && tickless[0] <= '9')
        obstacle = "sampling it would bring timer interrupts back to the nohz_full CPUs";
    if (obstacle)
        mt_note("system time has no place in the code: %s", obstacle);
    peak_kib = resident_peak_kib();
    is_sampled = !obstacle;
}

bool mt_kernel_time_is_sampled(void)
{
    return is_sampled;
}

/* First touches raise the process's peak, and memory that is taken again does not. The kernel maps
 * well over 100 KiB in a millisecond of faults, so slower growth is only a leak or a drift. Threads
 * are sampled at about the same moment, so growth also explains the faults of the next 50 ms. */
static enum mt_time_sample_kind kind_of_fault(uint64_t ns)
{
    enum { GROWTH_KIB = 1024, GRACE_NS = 50000000 };
    long peak = resident_peak_kib();
    if (peak - atomic_exchange(&peak_kib, peak) >= GROWTH_KIB) {
        faults_since_growth_ns = 0;
        return MT_SAMPLED_FIRST_FAULT;
    }
    faults_since_growth_ns += ns;
    return faults_since_growth_ns <= GRACE_NS ? MT_SAMPLED_FIRST_FAULT : MT_SAMPLED_REPEATED_FAULT;
}

static bool moves_bytes(int call)
{
    return call == SYS_read || call == SYS_write || call == SYS_pread64 || call == SYS_pwrite64 ||
           call == SYS_readv || call == SYS_writev || call == SYS_preadv || call == SYS_pwritev ||
           call == SYS_sendto || call == SYS_recvfrom || call == SYS_sendmsg ||
           call == SYS_recvmsg || call == SYS_getrandom || call == SYS_sendfile ||
           call == SYS_copy_file_range;
}

/* Fills in the sample's kind and what goes with it. False if the thread was in user code. */
static bool was_in_kernel(struct mt_thread *thread, const ucontext_t *context, uint64_t ns,
                          struct mt_time_sample *sample)
{
    const uint8_t *code = mt_code_at(context, MT_CODE_LOOK_BACK, MT_FAULT_CODE_BYTES);
    uintptr_t address = 0;
    if (code && mt_context_left_system_call(context, code)) {
        sample->key.kind = MT_SAMPLED_SYSTEM_CALL;
        sample->key.call = (int16_t)mt_code_system_call(code);
        if (moves_bytes(sample->key.call))
            sample->bytes_s =
                sample->seconds * (double)MT_MAX(mt_context_system_call_result(context), 0);
        return true;
    }
    if (!mt_context_resumes(context) || (code && !mt_fault_address(context, code, &address)))
        return false;
    sample->key.kind = kind_of_fault(ns);
    sample->key.object = address ? mt_object_find(thread, address).object : 0;
    return true;
}

bool mt_kernel_time_sample(struct mt_thread *thread, const ucontext_t *context, uint64_t ns)
{
    struct mt_sightings *seen = mt_sightings_of(thread);
    struct mt_time_sample sample = {.key = {.context = (uint16_t)mt_thread_context(thread),
                                            .call = MT_NO_SYSTEM_CALL,
                                            .is_main = thread == mt_session.main_thread},
                                    .seconds = 1e-9 * (double)ns};
    if (!seen)
        return false;
    seen->in_kernel = was_in_kernel(thread, context, ns, &sample);
    if (!seen->in_kernel)
        return false;
    bool in_mpi = mt_time_in_mpi(thread).inside;
    sample.key.path = mt_paths_take(thread, context);
    mt_sight_answer(thread, context, sample.key.path, MT_TIME_SYSTEM);
    if (!in_mpi)
        mt_places_add(&sample);
    if (sample.key.is_main) {
        mt_accounts_see(MT_TIME_SYSTEM, in_mpi, ns);
        mt_accounts_read(false);
    }
    return true;
}
