#include "tools/calibrate/trial.h"

#include "base/clock.h"
#include "base/pages.h"
#include "tools/cli/cli.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A thousand times what reading the CPU clock takes, and shorter than the kernel's time slices. */
static const double SLICE_S = 1e-3;
/* All cores run for this many rounds of this length, and the best round counts. */
enum { JOINT_ROUNDS = 3 };
static const double JOINT_ROUND_S = 0.03;
/* Threads that got less of their CPUs than this did not really run together. */
static const double LEAST_CPU_SHARE = 0.9;

static double cpu_seconds(void)
{
    return 1e-9 * (double)mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

static double wall_seconds(void)
{
    return 1e-9 * (double)mt_clock_ns();
}

/* Goes on from where the last sweep stopped, so that short slices still cycle through all of it. */
static double sweep(struct mt_trial *trial, uint64_t units)
{
    if (!trial->bytes)
        return 0;
    bool update = trial->kind == MT_TRIAL_UPDATE;
    size_t rounds = units * MT_SWEEP_UNIT / trial->bytes;
    size_t bytes =
        rounds ? trial->bytes : MT_MIN(units * MT_SWEEP_UNIT, trial->bytes - trial->position);
    if (rounds)
        trial->position = 0;
    rounds = MT_MAX(rounds, 1U);
    mt_sweep(trial->data + trial->position, bytes, update, trial->bits, rounds);
    trial->position = (trial->position + bytes) % trial->bytes;
    return (double)(bytes * rounds) * (update ? 2 : 1);
}

/* Does an amount of work that grows with `units`, and returns that amount. */
static double work(struct mt_trial *trial, uint64_t units)
{
    switch (trial->kind) {
    case MT_TRIAL_KERNEL:
        return mt_run_kernel(trial->kernel, trial->bits, units);
    case MT_TRIAL_CHASE:
        trial->data = (char *)mt_chase((void **)trial->data, units);
        return (double)units;
    case MT_TRIAL_PICK:
        mt_pick_at_random(trial->data, trial->bytes, units, mt_clock_ns() << 20 | 1);
        return (double)units;
    default:
        return sweep(trial, units);
    }
}

static uint64_t units_in_a_slice(struct mt_trial *trial)
{
    for (uint64_t units = 64;; units *= 2) {
        double start = cpu_seconds();
        work(trial, units);
        if (cpu_seconds() - start >= SLICE_S / 2)
            return units;
    }
}

double mt_best_rate(struct mt_trial trial, double seconds)
{
    uint64_t units = units_in_a_slice(&trial);
    /* The speed of main memory changes from one millisecond to the next, so the best piece of a
     * sweep is a sixth faster than any loop can be. */
    if (trial.kind == MT_TRIAL_READ || trial.kind == MT_TRIAL_UPDATE)
        units = MT_MAX(units, trial.bytes / MT_SWEEP_UNIT);
    double best = 0;
    for (double start = cpu_seconds(), before = start, now; before - start < seconds;
         before = now) {
        double done = work(&trial, units);
        now = cpu_seconds();
        if (now > before)
            best = fmax(best, done / (now - before));
    }
    return best;
}

char *mt_trial_memory(size_t bytes, bool huge)
{
    char *memory = mt_pages_get(bytes);
    if (memory) {
        madvise(memory, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
        memset(memory, 1, bytes);
    }
    return memory;
}

struct crew {
    _Atomic size_t ready;
    _Atomic double start; /* of the first round, once all are ready */
};

struct worker {
    struct crew *crew;
    struct mt_trial trial;
    pthread_t thread;
    double done[JOINT_ROUNDS], cpu_s[JOINT_ROUNDS];
};

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    struct mt_trial *trial = &worker->trial;
    trial->data = trial->bytes ? mt_trial_memory(trial->bytes, true) : NULL;
    uint64_t units = trial->data || !trial->bytes ? units_in_a_slice(trial) : 0;
    worker->crew->ready++;
    while (units && !(worker->crew->start > 0))
        work(trial, units);
    for (size_t round = 0; units && round < JOINT_ROUNDS; round++) {
        double before = cpu_seconds();
        while (wall_seconds() < worker->crew->start + JOINT_ROUND_S * (double)(round + 1))
            worker->done[round] += work(trial, units);
        worker->cpu_s[round] = cpu_seconds() - before;
    }
    mt_pages_put(trial->data, trial->bytes);
    return units ? worker : NULL;
}

static bool start_worker(struct worker *worker, int cpu)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof only, &only);
    int error = pthread_create(&worker->thread, &attributes, run_worker, worker);
    pthread_attr_destroy(&attributes);
    return !error;
}

static double best_round(const struct worker *workers, size_t count, bool *busy)
{
    double best = 0, best_share = 0;
    for (size_t round = 0; round < JOINT_ROUNDS; round++) {
        double done = 0, cpu_s = 0;
        for (size_t i = 0; i < count; i++) {
            done += workers[i].done[round];
            cpu_s += workers[i].cpu_s[round];
        }
        best = fmax(best, done / fmax(cpu_s, SLICE_S) * (double)count);
        best_share = fmax(best_share, cpu_s / JOINT_ROUND_S / (double)count);
    }
    *busy |= best_share < LEAST_CPU_SHARE;
    return best;
}

double mt_joint_rate(struct mt_trial trial, const cpu_set_t *cpus, bool *busy)
{
    size_t wanted = (size_t)CPU_COUNT(cpus), count = 0;
    struct crew crew = {0};
    struct worker *workers = mt_allocate(wanted, sizeof *workers);
    for (int cpu = 0; cpu < CPU_SETSIZE && count < wanted; cpu++) {
        workers[count] = (struct worker){.crew = &crew, .trial = trial};
        count += CPU_ISSET(cpu, cpus) && start_worker(&workers[count], cpu);
    }
    while (crew.ready < count)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    crew.start = wall_seconds();
    bool whole = count == wanted;
    for (size_t i = 0; i < count; i++) {
        void *result;
        pthread_join(workers[i].thread, &result);
        whole &= result != NULL;
    }
    double rate = best_round(workers, count, busy);
    free(workers);
    /* On a crowded machine, the threads may have had no turn at all. */
    return whole ? fmax(rate, 1) : 0;
}
