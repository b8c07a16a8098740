/* The application uses SIGURG itself, which is also the signal of memtrace's ticks. It must get all
 * of its own, and no others. */
#include "cases.h"

#include <semaphore.h>

static _Atomic int received, last_code;
static _Atomic bool done;
static sem_t acknowledged;

HANDLER(count)
{
    CHECK(info->si_pid == getpid());
    last_code = info->si_code;
    received++;
    sem_post(&acknowledged);
}

static void begin(int flags)
{
    received = 0;
    done = false;
    sem_init(&acknowledged, 0, 0);
    handle(SIGURG, count, flags);
}

CASE(each_way_of_sending_delivers_once)
{
    begin(0);
    FOR_MS(60) {
        received = 0;
        compute(10);
        CHECK(raise(SIGURG) == 0 && received == 1 && last_code == SI_TKILL);
        CHECK(kill(getpid(), SIGURG) == 0 && received == 2 && last_code == SI_USER);
        CHECK(sigqueue(getpid(), SIGURG, (union sigval){0}) == 0 && received == 3);
        CHECK(last_code == SI_QUEUE);
    }
}

CASE(a_blocked_one_stays_pending)
{
    sigset_t pending;
    begin(0);
    for (int round = 1; round <= 12; round++) {
        change_mask(SIG_BLOCK, round % 3 ? SIGURG : 0);
        compute_ms(2);
        CHECK((round % 2 ? raise(SIGURG) : kill(getpid(), SIGURG)) == 0);
        compute_ms(2);
        CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGURG) && received == round - 1);
        change_mask(SIG_UNBLOCK, 0);
        CHECK(received == round);
    }
}

CASE(waits_take_only_the_applications)
{
    sigset_t urgent = set_of(SIGURG);
    siginfo_t info;
    change_mask(SIG_BLOCK, SIGURG);
    for (int round = 0; round < 12; round++) {
        compute_ms(2);
        CHECK(sigtimedwait(&urgent, &info, &(struct timespec){0}) == -1);
        CHECK((round % 2 ? raise(SIGURG) : kill(getpid(), SIGURG)) == 0);
        compute_ms(2);
        CHECK(sigtimedwait(&urgent, &info, &(struct timespec){0}) == SIGURG);
        CHECK(info.si_pid == getpid() && info.si_code == SI_USER);
    }
}

HANDLER(raise_another)
{
    if (++received % 2) {
        compute_ms(3);
        raise(SIGURG);
        CHECK(received % 2);
    }
}

CASE(one_sent_from_its_own_handler_follows_it)
{
    received = 0;
    handle(SIGURG, raise_another, 0);
    for (int round = 1; round <= 10; round++)
        CHECK(raise(SIGURG) == 0 && received == 2 * round);
}

static void *compute_until_done(void *unused)
{
    while (!done)
        compute(10);
    return unused;
}

CASE(none_from_another_thread_is_lost)
{
    int sent = 0;
    begin(0);
    pthread_t thread = start_thread(compute_until_done, NULL);
    FOR_MS(100) {
        compute(20);
        CHECK(pthread_kill(thread, SIGURG) == 0);
        CHECK(sem_timedwait(&acknowledged, &(struct timespec){time(NULL) + 20, 0}) == 0);
        sent++;
    }
    done = true;
    join(thread);
    CHECK(received == sent);
}

static void *read_for_ever(void *unused)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && read(ends[0], &(char){0}, 1) == -1 && errno == EINTR);
    done = true;
    return unused;
}

CASE(it_interrupts_a_call_unless_told_to_restart)
{
    begin(0);
    pthread_t thread = start_thread(read_for_ever, NULL);
    for (int tries = 0; !done; tries++) {
        CHECK(tries < 10000);
        pthread_kill(thread, SIGURG);
        usleep(1000);
    }
    join(thread);
}
