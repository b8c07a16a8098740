/* pthread_create, so that a new thread is sampled from its first instruction. */
#include "base/pages.h"
#include "runtime/session/module.h"
#include "runtime/session/next.h"
#include "runtime/session/session.h"
#include "runtime/signals/signals.h"

#include <errno.h>
#include <pthread.h>

struct launch {
    void *(*routine)(void *);
    void *argument;
    bool blocks_signal;
};

static void *start_thread(void *page)
{
    struct launch launch = *(struct launch *)page;
    mt_pages_put(page, sizeof launch);
    struct mt_thread *thread = mt_thread_self();
    if (thread && mt_session.running) {
        int saved = errno;
        mt_thread_enter(thread);
        mt_signals_thread_start(thread, launch.blocks_signal);
        MT_NOTIFY(thread_start, (thread));
        errno = saved;
        mt_thread_leave(thread);
    }
    return launch.routine(launch.argument);
}

MT_EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                             void *(*routine)(void *), void *argument)
{
    struct mt_thread *thread =
        mt_session.running && !mt_session.sanitizer ? mt_thread_self() : NULL;
    struct launch *launch = thread ? mt_pages_get(sizeof *launch) : NULL;
    if (!launch)
        return MT_NEXT(pthread_create)(handle, attributes, routine, argument);
    *launch = (struct launch){routine, argument, mt_signals_believed_blocked(thread)};
    mt_thread_enter(thread);
    int error = MT_NEXT(pthread_create)(handle, attributes, start_thread, launch);
    if (error)
        mt_pages_put(launch, sizeof *launch);
    mt_thread_leave(thread);
    return error;
}
