#include "sampling/timer/sightings.h"

#include "arch/kernel_entry.h"
#include "base/clock.h"
#include "runtime/session/regions.h"
#include "sampling/perf.h"
#include "sampling/timer/accounts.h"
#include "sampling/timer/cpu_clock.h"
#include "sampling/timer/instants.h"
#include "sampling/timer/mpi_time.h"
#include "sampling/timer/places.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct mt_sightings *mt_sightings_of(struct mt_thread *thread)
{
    return mt_thread_slot(thread, MT_SLOT_TIME, sizeof(struct mt_sightings));
}

const struct mt_sighting *mt_sighting_at(const struct mt_sightings *seen, uint64_t instant)
{
    uint64_t first = seen->at[0].instant, second = seen->at[1].instant;
    return &seen->at[first != instant + 1 && (second == instant + 1 || second > first)];
}

bool mt_is_worker(const struct mt_thread *thread)
{
    enum { FEWEST_TICKS = 2 }; /* a helper thread may meet one by chance */
    const struct mt_sightings *seen = thread->slots[MT_SLOT_TIME];
    return seen && (thread == mt_session.main_thread || seen->uses_openmp ||
                    seen->work_ticks >= FEWEST_TICKS);
}

const uint8_t *mt_code_at(const ucontext_t *context, size_t before, size_t after)
{
    struct mt_code_range range;
    uintptr_t pc = mt_context_pc(context);
    bool readable = mt_loadmap_range(pc, &range) && range.immutable && pc - range.low >= before &&
                    range.high - pc >= after;
    return readable ? (const uint8_t *)pc : NULL;
}

static bool is_library(mt_place place, const char *start)
{
    const char *path = mt_loadmap_path(mt_place_module(place)), *slash = strrchr(path, '/');
    return strncmp(slash ? slash + 1 : path, start, strlen(start)) == 0;
}

bool mt_is_openmp_runtime(mt_place place)
{
    return is_library(place, "libgomp") || is_library(place, "libomp.") ||
           is_library(place, "libomp-") || is_library(place, "libiomp5") ||
           is_library(place, "libnvomp");
}

/* Whether the path's innermost frame, or its caller past the C library, is the OpenMP runtime's. */
static bool is_in_openmp(mt_path path, bool *under_openmp)
{
    enum { LOOKED_AT = 32 };
    mt_place places[LOOKED_AT];
    size_t count = mt_paths_places(path, places, LOOKED_AT), first = 0;
    while (first < count &&
           (is_library(places[first], "libc.so") || is_library(places[first], "libc-") ||
            is_library(places[first], "libpthread") || is_library(places[first], "[vdso]")))
        first++;
    for (size_t i = first; i < count && !*under_openmp; i++)
        *under_openmp = mt_is_openmp_runtime(places[i]);
    return first < count && mt_is_openmp_runtime(places[first]);
}

static void note_place(struct mt_sightings *seen, uint64_t instant, const ucontext_t *context,
                       struct mt_instant_state state)
{
    bool has_company = mt_threads->next, uses_openmp = seen->uses_openmp;
    const uint8_t *code =
        has_company ? mt_code_at(context, MT_CODE_LOOK_BACK, MT_CODE_LOOK_AHEAD) : NULL;
    struct mt_sighting *sighting = &seen->at[instant / mt_instants_used() % 2];
    sighting->path = state.path;
    sighting->computing = state.part == MT_TIME_COMPUTE;
    sighting->spinning =
        has_company && !state.in_mpi &&
        (is_in_openmp(state.path, &uses_openmp) || (code && mt_code_is_spinning(code)));
    seen->uses_openmp = uses_openmp;
    seen->told_for = sighting->instant = instant + 1;
}

void mt_sight_instant(const struct mt_thread *thread, uint64_t instant, mt_path path,
                      enum mt_time_part part, bool in_mpi)
{
    if (thread == mt_session.main_thread)
        mt_instants_record(instant,
                           (struct mt_instant_state){
                               path, (uint16_t)thread->context,
                               in_mpi && part != MT_TIME_PREEMPTED ? MT_TIME_MPI : part, in_mpi});
}

void mt_sight_answer(struct mt_thread *thread, const ucontext_t *context, mt_path path,
                     enum mt_time_part part)
{
    /* The observer itself may keep the thread from its CPU, but not for this long. */
    enum { PREEMPTED_NS = 300000, SLOW_ANSWER_NS = 500000 };
    struct mt_sightings *seen = mt_sightings_of(thread);
    uint64_t first = seen ? atomic_exchange(&seen->asked_since, 0) : 0;
    if (!first)
        return;
    uint64_t last = seen->asked_for;
    bool in_mpi = seen->asked_in_mpi;
    uint64_t ran_ns = mt_cpu_clock_ns(thread->tid, MT_CPU_EXACT) - seen->asked_at_cpu_ns;
    if (mt_clock_ns() - seen->asked_at_ns > ran_ns + PREEMPTED_NS)
        part = MT_TIME_PREEMPTED;
    note_place(seen, last - 1, context,
               (struct mt_instant_state){.path = path, .part = part, .in_mpi = in_mpi});
    /* The question counts only user time, so a thread that ran much longer was in the kernel. */
    if (ran_ns > SLOW_ANSWER_NS)
        seen->at[(last - 1) / mt_instants_used() % 2].computing = false;
    /* The thread has hardly moved since the question, so this is where it stood all that time. */
    for (uint64_t instant = first - 1; instant < last; instant++)
        mt_sight_instant(thread, instant, path, part, in_mpi);
    if (part == MT_TIME_PREEMPTED && thread == mt_session.main_thread)
        mt_accounts_see(part, in_mpi,
                        (last - first + mt_instants_used()) * mt_instants_schedule().period_ns);
}

void mt_sight_tick(struct mt_thread *thread, const ucontext_t *context, uint64_t instant,
                   uint64_t cpu_ns)
{
    enum { TICKS_PER_AFFINITY = 16 };
    struct mt_sightings *seen = mt_sightings_of(thread);
    if (!seen)
        return;
    mt_path path = mt_paths_latest(thread);
    bool in_mpi = mt_time_in_mpi(thread).inside, is_main = thread == mt_session.main_thread;
    mt_sight_answer(thread, context, path, MT_TIME_COMPUTE);
    if (instant != MT_NO_INSTANT) {
        note_place(
            seen, instant, context,
            (struct mt_instant_state){.path = path, .part = MT_TIME_COMPUTE, .in_mpi = in_mpi});
        mt_sight_instant(thread, instant, path, MT_TIME_COMPUTE, in_mpi);
    }
    if (!in_mpi && seen->work_ticks++ % TICKS_PER_AFFINITY == 0)
        syscall(SYS_sched_getaffinity, 0, sizeof seen->cpus, seen->cpus);
    mt_places_add(&(struct mt_time_sample){.key = {.path = path,
                                                   .context = (uint16_t)mt_thread_context(thread),
                                                   .call = MT_NO_SYSTEM_CALL,
                                                   .kind = MT_SAMPLED_USER,
                                                   .is_main = is_main},
                                           .seconds = 1e-9 * (double)cpu_ns});
    if (is_main) {
        mt_accounts_see(MT_TIME_COMPUTE, in_mpi, cpu_ns);
        mt_accounts_read(false);
    }
}

static bool on_signal(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context)
{
    const struct mt_sightings *seen = thread->slots[MT_SLOT_TIME];
    if (!seen || !mt_perf_sent(&(struct mt_perf){.fd = seen->question_fd}, info))
        return false;
    if (seen->asked_since && mt_session.collecting)
        mt_sight_answer(thread, context, mt_paths_take(thread, context), MT_TIME_COMPUTE);
    return true;
}

/* A record that is taken over keeps `work_ticks`: short threads that follow each other are one
 * worker. */
static void thread_start(struct mt_thread *thread)
{
    struct mt_sightings *seen = mt_accounts_are_open() ? mt_sightings_of(thread) : NULL;
    if (seen) {
        seen->is_own = true;
        seen->asked_since = 0;
        seen->at[0].spinning = seen->at[1].spinning = seen->in_kernel = false;
    }
}

static void reset(void)
{
    MT_EACH_THREAD(thread) {
        struct mt_sightings *seen = thread->slots[MT_SLOT_TIME];
        if (seen) {
            /* When a session starts again with MPI, the threads from before are mostly MPI's. */
            seen->is_own = seen->is_own && mt_session.running;
            seen->work_ticks = 0;
            seen->told_for = seen->asked_since = 0;
            seen->at[0].instant = seen->at[1].instant = 0;
            seen->at[0].path = seen->at[1].path = 0;
        }
    }
}

MT_MODULE(sightings) = {.reset = reset, .thread_start = thread_start, .signal = on_signal};
