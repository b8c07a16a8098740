/* The ways in which threads begin and end. */
#include "cases.h"

#include <semaphore.h>
#include <threads.h>

static _Atomic int cleaned;
static sem_t ready;

static void clean_up(void *unused)
{
    (void)unused;
    compute(20);
    cleaned++;
}

static void *wait_to_be_cancelled(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    compute_ms(1.5);
    sem_post(&ready);
    for (;;)
        pause();
    pthread_cleanup_pop(0);
    return unused;
}

/* Not inlined, since a cleanup only covers calls. */
__attribute__((noinline)) static void compute_cancellably(void)
{
    sem_post(&ready);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        compute(10);
}

static void *compute_until_cancelled(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    compute_ms(1.5);
    compute_cancellably();
    pthread_cleanup_pop(0);
    return unused;
}

static void cancel_repeatedly(void *(*run)(void *))
{
    sem_init(&ready, 0, 0);
    for (int round = 0; round < 16; round++) {
        cleaned = 0;
        pthread_t thread = start_thread(run, NULL);
        CHECK(sem_wait(&ready) == 0);
        usleep(300);
        CHECK(pthread_cancel(thread) == 0 && join(thread) == PTHREAD_CANCELED && cleaned == 1);
    }
}

CASE(cancellation_in_a_call_runs_cleanups)
{
    cancel_repeatedly(wait_to_be_cancelled);
}

CASE(cancellation_anywhere_runs_cleanups)
{
    cancel_repeatedly(compute_until_cancelled);
}

static pthread_key_t key;

/* Sets its key again, so it also runs after every other destructor. */
static void destroy_thrice(void *left)
{
    compute_ms(1);
    free(malloc(1 << 20));
    cleaned++;
    pthread_setspecific(key, (void *)((uintptr_t)left - 1));
}

static void *exit_early(void *result)
{
    pthread_setspecific(key, (void *)3);
    pthread_cleanup_push(clean_up, NULL);
    compute_ms(2);
    pthread_exit(result);
    pthread_cleanup_pop(0);
}

CASE(pthread_exit_runs_cleanups_and_destructors)
{
    CHECK(pthread_key_create(&key, destroy_thrice) == 0);
    for (int round = 0; round < 8; round++) {
        cleaned = 0;
        CHECK(join(start_thread(exit_early, &key)) == &key && cleaned == 4);
    }
}

static void *compute_briefly(void *sweeps)
{
    compute((int)(uintptr_t)sweeps);
    return sweeps;
}

static int count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int lines = 0;
    CHECK(maps);
    for (int c; (c = getc(maps)) != EOF;)
        lines += c == '\n';
    fclose(maps);
    return lines;
}

CASE(many_short_threads_leave_nothing_behind)
{
    enum { AT_ONCE = 4, ROUNDS = 100 };
    int before = count_mappings();
    for (uintptr_t round = 0; round < ROUNDS; round++) {
        pthread_t threads[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++)
            threads[i] = start_small_thread(compute_briefly, (void *)round);
        for (int i = 0; i < AT_ONCE; i++)
            CHECK(join(threads[i]) == (void *)round);
    }
    CHECK(count_mappings() < before + AT_ONCE * 40);
}

static void *report_mask(void *unused)
{
    compute_ms(5);
    return is_blocked(SIGURG) ? &ready : unused;
}

CASE(threads_inherit_the_mask)
{
    CHECK(!join(start_thread(report_mask, NULL)));
    change_mask(SIG_BLOCK, SIGURG);
    CHECK(join(start_thread(report_mask, NULL)));
    change_mask(SIG_BLOCK, 0);
    CHECK(join(start_thread(report_mask, NULL)));
}

HANDLER(count)
{
    cleaned++;
}

static int take_signals(void *unused)
{
    (void)unused;
    for (cleaned = 0; cleaned < 10; raise(SIGUSR1))
        compute_ms(0.5);
    return 7;
}

CASE(threads_that_the_c_library_starts_take_signals)
{
    thrd_t thread;
    int result;
    handle(SIGUSR1, count, 0);
    CHECK(thrd_create(&thread, take_signals, NULL) == thrd_success);
    CHECK(thrd_join(thread, &result) == thrd_success && result == 7);
}

static void *compute_until_cleaned(void *unused)
{
    while (!cleaned)
        compute(10);
    return unused;
}

/* The C library signals every thread, and waits for each. */
CASE(setuid_reaches_every_thread)
{
    cleaned = 0;
    pthread_t thread = start_thread(compute_until_cleaned, NULL);
    FOR_MS(40)
        CHECK(setuid(getuid()) == 0);
    cleaned = 1;
    join(thread);
}
