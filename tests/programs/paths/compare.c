/* Preloaded, this interrupts a program at random moments, unwinds it both with mt_unwind and with
 * glibc's backtrace, and at exit prints one line of JSON on how they compare and what they cost.
 * COMPARE_PERIOD_US is the mean time between interruptions. Only the first thread is interrupted.
 */
#include "arch/context.h"
#include "base/clock.h"
#include "base/random.h"
#include "base/sort.h"
#include "runtime/session/module.h"
#include "runtime/unwind/unwind.h"

#include <errno.h>
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DEEPEST = 256, OWN_FRAMES = 8, MOST_SAMPLES = 1 << 18, USUAL_PERIOD_US = 50 };

/* The load map notifies the modules, so there must be one. */
MT_MODULE(compare) = {0};

static struct mt_unwinder unwinder;
static timer_t timer;
static uint64_t period_ns, seed = 1;
static sigjmp_buf escape;
static int process;

static size_t samples, alike, shorter, wrong, unjudged, frame_total;
static uint64_t our_ns[MOST_SAMPLES], their_ns[MOST_SAMPLES];

static void arm(void)
{
    uint64_t wait = period_ns / 2 + mt_random(&seed) % period_ns;
    struct itimerspec once = {.it_value = {(time_t)(wait / 1000000000), (long)(wait % 1000000000)}};
    timer_settime(timer, 0, &once, NULL);
}

static void on_fault(int signal)
{
    siglongjmp(escape, signal);
}

/* backtrace follows wrong tables until it faults. Then there is nothing to compare with. */
static int guarded_backtrace(void **addresses, uint64_t *ns)
{
    struct sigaction old;
    volatile int count = 0;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, &old);
    if (!sigsetjmp(escape, 1)) {
        uint64_t start = mt_clock_ns();
        count = backtrace(addresses, DEEPEST + OWN_FRAMES);
        *ns = mt_clock_ns() - start;
    }
    sigaction(SIGSEGV, &old, NULL);
    return count;
}

static void judge(const struct mt_unwound *ours, size_t count, enum mt_path_end end, void **theirs,
                  size_t their_count)
{
    size_t same = 0;
    while (same < MT_MIN(count, their_count) && (uintptr_t)theirs[same] - ours[same].address <= 1)
        same++;
    bool right = same == count && (end != MT_PATH_WHOLE || count == their_count);
    alike += right && count == their_count;
    shorter += right && count < their_count;
    wrong += !right;
    if (!right)
        dprintf(STDERR_FILENO, "frame %zu differs at %s+%#lx\n", same,
                mt_loadmap_path(mt_place_module(ours->place)), mt_place_offset(ours->place));
}

static void on_tick(int signal, siginfo_t *info, void *context)
{
    static struct mt_unwound ours[DEEPEST];
    static void *theirs[DEEPEST + OWN_FRAMES];
    int saved = errno;
    (void)signal, (void)info;

    /* In the library, the PC sample has looked the address up before the path is wanted. */
    mt_loadmap_place(mt_context_pc(context));
    enum mt_path_end end;
    uint64_t start = mt_clock_ns();
    size_t count = mt_unwind(&unwinder, process, context, ours, DEEPEST, &end);
    our_ns[samples] = mt_clock_ns() - start;
    frame_total += count;

    int their_count = guarded_backtrace(theirs, &their_ns[samples]), first = 0;
    while (first < their_count && theirs[first] != __builtin_return_address(0))
        first++;
    if (++first < their_count)
        judge(ours, count, end, theirs + first, (size_t)(their_count - first));
    else
        unjudged++;
    if (++samples < MOST_SAMPLES)
        arm();
    errno = saved;
}

__attribute__((constructor)) static void begin(void)
{
    void *address;
    backtrace(&address, 1); /* loads libgcc */
    const char *period = getenv("COMPARE_PERIOD_US");
    period_ns = 1000 * MT_MAX(period ? strtoul(period, NULL, 10) : USUAL_PERIOD_US, 1UL);
    process = getpid();
    sigaction(SIGPROF,
              &(struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = process};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
        arm();
}

static void print_cost(const char *name, uint64_t *ns)
{
    uint64_t total = 0;
    for (size_t i = 0; i < samples; i++)
        total += ns[i];
    mt_sort(ns, samples, sizeof *ns, mt_compare_integers);
    fprintf(stderr, ", \"%s\": {\"median_ns\": %lu, \"mean_ns\": %lu}", name, ns[samples / 2],
            total / samples);
}

__attribute__((destructor)) static void report(void)
{
    signal(SIGPROF, SIG_IGN);
    if (!samples || getpid() != process)
        return;
    fprintf(
        stderr,
        "{\"samples\": %zu, \"same\": %zu, \"shorter\": %zu, \"wrong\": %zu, \"unjudged\": %zu, "
        "\"mean_frames\": %.1f",
        samples, alike, shorter, wrong, unjudged, (double)frame_total / (double)samples);
    print_cost("unwind", our_ns);
    print_cost("backtrace", their_ns);
    fprintf(stderr, "}\n");
}
