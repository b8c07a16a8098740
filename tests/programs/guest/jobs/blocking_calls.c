/* An I/O thread sleeps and waits on a pipe while a worker computes. The program installs
 * no signal handlers, so it never retries: none of its waits may end early with EINTR. */
#include "job.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 90, CELLS = 1024, SWEEPS = 150 };
static int results[2];
static sem_t requests;

static void *worker(void *unused)
{
    static unsigned long cells[CELLS];
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(sem_wait(&requests) == 0);
        unsigned long value = relax(cells, CELLS, SWEEPS);
        CHECK(write(results[1], &value, sizeof value) == sizeof value);
    }
    return unused;
}

static void wait_for_worker(int how, int epoll)
{
    struct pollfd watched = {.fd = results[0], .events = POLLIN};
    struct epoll_event event;
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(results[0], &readable);
    if (how == 0)
        CHECK(nanosleep(&(struct timespec){0, 300000}, NULL) == 0);
    else if (how == 1)
        CHECK(poll(&watched, 1, -1) == 1);
    else if (how == 2)
        CHECK(select(results[0] + 1, &readable, NULL, NULL, NULL) == 1);
    else if (how == 3)
        CHECK(epoll_wait(epoll, &event, 1, -1) == 1);
    else if (how == 4)
        CHECK(usleep(300) == 0);
    /* Otherwise the caller's read() does the waiting. */
}

int main(int argc, char **argv)
{
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    CHECK(provided >= MPI_THREAD_FUNNELED);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    pthread_t thread;
    struct epoll_event event = {.events = EPOLLIN};
    int epoll = epoll_create1(0);
    CHECK(pipe(results) == 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, results[0], &event) == 0);
    CHECK(sem_init(&requests, 0, 0) == 0 && pthread_create(&thread, NULL, worker, NULL) == 0);

    static unsigned long cells[CELLS];
    unsigned long sum = rank;
    for (int round = 0; round < ROUNDS; round++) {
        unsigned long value, expected = relax(cells, CELLS, SWEEPS);
        CHECK(sem_post(&requests) == 0);
        wait_for_worker(round % 6, epoll);
        CHECK(read(results[0], &value, sizeof value) == sizeof value);
        CHECK(value == expected);
        sum += value;
    }
    CHECK(pthread_join(thread, NULL) == 0);
    CHECK(nanosleep(&(struct timespec){0, 50000000}, NULL) == 0);

    return finish_job(sum);
}
