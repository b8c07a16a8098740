/* The functions that set handlers and signal stacks. */
#include "base/lock.h"
#include "runtime/session/next.h"
#include "runtime/signals/actions.h"
#include "runtime/signals/signals.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CANCEL_SIGNAL = 32, SMALLEST_STACK = 2048 };

MT_EXPORT int sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    if (!mt_actions_active() || (signal >= CANCEL_SIGNAL && signal < SIGRTMIN))
        return MT_NEXT(sigaction)(signal, action, old);
    struct mt_action fresh = {0}, previous;
    if (action)
        fresh = (struct mt_action){.handler = action->sa_sigaction,
                                   .flags = (unsigned)action->sa_flags,
                                   .mask = *mt_mask_of(&action->sa_mask)};
    if (mt_action_exchange(signal, action ? &fresh : NULL, &previous) != 0)
        return -1;
    if (old) {
        *old = (struct sigaction){.sa_sigaction = previous.handler,
                                  .sa_flags = (int)previous.flags,
                                  .sa_restorer = previous.restorer};
        *mt_mask_of(&old->sa_mask) = previous.mask;
    }
    return 0;
}

MT_EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    struct mt_thread *thread = mt_thread_current;
    if (!thread || !thread->signal_stack_set)
        return (int)syscall(SYS_sigaltstack, stack, old);
    stack_t previous = thread->own_stack;
    if (mt_stack_holds(&previous, (uintptr_t)__builtin_frame_address(0)))
        previous.ss_flags |= SS_ONSTACK;
    if (stack) {
        unsigned mode = (unsigned)stack->ss_flags & ~MT_STACK_AUTODISARM;
        int error = previous.ss_flags & SS_ONSTACK                          ? EPERM
                    : mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE ? EINVAL
                    : mode != SS_DISABLE && stack->ss_size < SMALLEST_STACK ? ENOMEM
                                                                            : 0;
        if (error) {
            errno = error;
            return -1;
        }
        mt_thread_enter(thread);
        uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
        thread->own_stack = mode == SS_DISABLE ? (stack_t){.ss_flags = SS_DISABLE} : *stack;
        thread->own_stack.ss_flags &= ~SS_ONSTACK;
        stack_t ours = mt_stacks_ours(thread);
        mt_stacks_register(&ours);
        mt_signal_mask(SIG_SETMASK, mask);
        mt_thread_leave(thread);
    }
    if (old)
        *old = previous;
    return 0;
}

static void *cancel_self(void *unused)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    MT_NEXT(pthread_cancel)(pthread_self());
    return unused;
}

/* The C library's cancellation handler unwinds from the interrupted instruction, so we must stand
 * in front of it too. It is installed by the first pthread_cancel, which is therefore ours. */
static void adopt_cancellation(void)
{
    pthread_t helper;
    if (MT_NEXT(pthread_create)(&helper, NULL, cancel_self, NULL) == 0) {
        int state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
        pthread_join(helper, NULL);
        pthread_setcancelstate(state, NULL);
    }
    mt_action_adopt(CANCEL_SIGNAL);
}

MT_EXPORT int pthread_cancel(pthread_t target)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct mt_thread *thread = mt_actions_active() ? mt_thread_self() : NULL;
    if (thread) {
        mt_thread_enter(thread);
        pthread_once(&once, adopt_cancellation);
        mt_thread_leave(thread);
    }
    return MT_NEXT(pthread_cancel)(target);
}
