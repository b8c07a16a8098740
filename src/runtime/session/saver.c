/* A rank of an MPI job has a thread that does the saving, since it may be waiting or have no ticks.
 * A program without MPI saves at a tick: a second thread would slow its malloc and stdio, and make
 * it fail to enter a user namespace. */
#include "runtime/session/saver.h"

#include "base/clock.h"
#include "base/settings.h"
#include "runtime/session/notes.h"
#include "runtime/session/parts.h"
#include "runtime/session/session.h"
#include "runtime/session/tasks.h"
#include "runtime/signals/go.h"

#include <semaphore.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_S = 1000000000, LONELY_CHECK_NS = 20000000 };

/* The pause before a hurried save, in multiples of what the last one took. */
enum { PAUSE_PER_COST = 50, FIRST_COST_NS = 2000000 };

static _Atomic uint64_t due_ns; /* 0 if saves are off, and UINT64_MAX during one */
static _Atomic uint64_t earliest_ns;
static _Atomic bool main_thread_ended;
static sem_t news;
static unsigned task_count;

static uint64_t interval_ns(void)
{
    return (uint64_t)(mt_settings.save_interval * NS_PER_S);
}

static void save_if_due(void)
{
    uint64_t due = due_ns, now = mt_clock_ns();
    if (due && now >= due && atomic_compare_exchange_strong(&due_ns, &due, UINT64_MAX)) {
        mt_part_save(MT_ENDING_RUNNING);
        uint64_t done = mt_clock_ns();
        earliest_ns = done + PAUSE_PER_COST * (done - now);
        due_ns = done + interval_ns();
        if (mt_session.identity.uses_mpi) /* otherwise this is part of a tick's cost */
            mt_thread_charge(mt_session.main_thread, done - now);
    }
}

void mt_saver_hurry(void)
{
    uint64_t due = due_ns, earliest = earliest_ns;
    if (due > earliest && due != UINT64_MAX &&
        atomic_compare_exchange_strong(&due_ns, &due, earliest))
        sem_post(&news);
}

static void await_news(uint64_t most_ns)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t ns = (uint64_t)now.tv_nsec + most_ns;
    sem_timedwait(&news, &(struct timespec){now.tv_sec + ns / NS_PER_S, ns % NS_PER_S});
}

static void count_task(int tid)
{
    task_count += tid != getpid();
}

/* After pthread_exit in main, a process ends with its last thread, which must not be ours. */
static bool is_last_thread(void)
{
    task_count = 0;
    if (main_thread_ended)
        mt_tasks_each(count_task);
    return task_count == 1;
}

static void *save_periodically(void *unused)
{
    while (mt_session.running && !is_last_thread()) {
        save_if_due();
        uint64_t due = due_ns, now = mt_clock_ns();
        await_news(main_thread_ended ? LONELY_CHECK_NS : due - MT_MIN(due, now));
    }
    return unused;
}

static void start(void)
{
    sem_init(&news, 0, 0);
    earliest_ns = mt_clock_ns() + (uint64_t)PAUSE_PER_COST * FIRST_COST_NS;
    due_ns = interval_ns() ? mt_clock_ns() + interval_ns() : 0;
    if (due_ns && mt_session.identity.uses_mpi && !mt_thread_start_own(save_periodically))
        mt_note("no thread could be started to save the rank's part periodically");
}

static void stop(void)
{
    sem_post(&news);
}

static void thread_stop(struct mt_thread *thread)
{
    if (thread->tid != getpid())
        return;
    main_thread_ended = true;
    sem_post(&news);
}

static void tick(struct mt_thread *thread, uintptr_t pc, uint64_t cpu_ns)
{
    (void)thread, (void)pc, (void)cpu_ns;
    if (mt_session.identity.uses_mpi)
        return;
    if (mt_go_seen) /* such a program ends by a system call of its own, which we do not see */
        mt_saver_hurry();
    save_if_due();
}

MT_MODULE(saver) = {.start = start, .stop = stop, .thread_stop = thread_stop, .pc_sample = tick};
