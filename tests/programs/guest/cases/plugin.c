/* A library that loader.c opens. Built with -DVALUE=N, so that two have the same layout. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>

#ifndef VALUE
#define VALUE 0
#endif

static _Thread_local volatile long total;

long plugin_sum(int count)
{
    total = 0;
    for (int i = 0; i < count; i++)
        total += VALUE;
    return total;
}

static void *wait_no_time(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    ppoll(NULL, 0, &(struct timespec){0}, &none);
    sigtimedwait(&none, NULL, &(struct timespec){0});
    return unused;
}

/* The loader's lock is held while this waits for the thread. */
__attribute__((constructor)) static void start_pool(void)
{
    pthread_t thread;
    if (VALUE == 3 && pthread_create(&thread, NULL, wait_no_time, NULL) == 0)
        pthread_join(thread, NULL);
}
