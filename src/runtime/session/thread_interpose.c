/* pthread_create and thrd_create, so that a new thread is sampled from its first instruction. */
#include "base/pages.h"
#include "runtime/session/module.h"
#include "runtime/session/next.h"
#include "runtime/session/session.h"
#include "runtime/signals/signals.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

struct launch {
    void *(*posix_routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    bool blocks_signal;
};

/* On the new thread. Releases `page`, and returns what it held. */
static struct launch begin_thread(void *page)
{
    struct launch launch = *(struct launch *)page;
    mt_pages_put(page, sizeof launch);
    struct mt_thread *thread = mt_thread_self();
    if (thread && mt_session.running) {
        int saved = errno;
        mt_thread_enter(thread);
        mt_signals_thread_start(thread, launch.blocks_signal);
        thread->starting = true;
        MT_NOTIFY(thread_start, (thread));
        thread->starting = false;
        errno = saved;
        mt_thread_leave(thread);
    }
    return launch;
}

static void *run_posix_thread(void *page)
{
    struct launch launch = begin_thread(page);
    return launch.posix_routine(launch.argument);
}

static int run_c11_thread(void *page)
{
    struct launch launch = begin_thread(page);
    return launch.c11_routine(launch.argument);
}

/* A copy for the new thread, or NULL if that is not to be followed. end_launch must follow. */
static struct launch *begin_launch(struct launch wanted)
{
    struct mt_thread *thread =
        mt_session.running && !mt_session.sanitizer ? mt_thread_self() : NULL;
    struct launch *launch = thread ? mt_pages_get(sizeof *launch) : NULL;
    if (launch) {
        *launch = wanted;
        launch->blocks_signal = mt_signals_believed_blocked(thread);
        mt_thread_enter(thread);
    }
    return launch;
}

/* Both functions return 0 for success. */
static int end_launch(struct launch *launch, int error)
{
    if (error)
        mt_pages_put(launch, sizeof *launch);
    mt_thread_leave(mt_thread_current);
    return error;
}

MT_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    __typeof__(pthread_create) *next = MT_NEXT(pthread_create);
    struct launch *launch =
        begin_launch((struct launch){.posix_routine = routine, .argument = argument});
    return launch ? end_launch(launch, next(handle, attributes, run_posix_thread, launch))
                  : next(handle, attributes, routine, argument);
}

MT_EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    __typeof__(thrd_create) *next = MT_NEXT(thrd_create);
    struct launch *launch =
        begin_launch((struct launch){.c11_routine = routine, .argument = argument});
    return launch ? end_launch(launch, next(handle, run_c11_thread, launch))
                  : next(handle, routine, argument);
}
