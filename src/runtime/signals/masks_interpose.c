/* The functions that block signals, send them and wait for them. MT_SIGNAL stays unblocked while
 * the application is told what it asked for, and it never receives one of ours. */
#undef _FORTIFY_SOURCE /* it would define ppoll */
#include "base/lock.h"
#include "runtime/session/next.h"
#include "runtime/session/state.h"
#include "runtime/signals/actions.h"
#include "runtime/signals/deliver.h"
#include "runtime/signals/sharing.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

static int change_mask(__typeof__(pthread_sigmask) *next, int how, const sigset_t *set,
                       sigset_t *old)
{
    struct mt_thread *thread = mt_thread_current;
    if (!thread || !thread->signal_stack_set ||
        (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK))
        return next(how, set, old);
    uint64_t before = mt_mask_shown(thread, mt_signal_mask(SIG_BLOCK, 0));
    int result = 0;
    if (set) {
        uint64_t named = *mt_mask_of(set);
        uint64_t wanted = how == SIG_SETMASK ? named
                          : how == SIG_BLOCK ? before | named
                                             : before & ~named;
        sigset_t real = {0};
        *mt_mask_of(&real) = mt_mask_accept(thread, wanted, (uintptr_t)__builtin_frame_address(0));
        result = next(SIG_SETMASK, &real, NULL);
    }
    if (old)
        *mt_mask_of(old) = before;
    return result;
}

MT_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(MT_NEXT(pthread_sigmask), how, set, old);
}

MT_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(MT_NEXT(sigprocmask), how, set, old);
}

MT_EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t received;
    int signal;
    /* One of ours can only have been pending already, so no time has passed. */
    do
        signal = MT_NEXT(sigtimedwait)(set, &received, timeout);
    while (signal == MT_SIGNAL && mt_actions_active() && mt_signal_looks_ours(&received) &&
           !mt_signal_repay(mt_thread_current, &received));
    if (signal > 0 && received.si_code == SI_TKILL) /* as the C library reports it */
        received.si_code = SI_USER;
    if (signal > 0 && info)
        *info = received;
    return signal;
}

MT_EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

MT_EXPORT int sigwait(const sigset_t *set, int *signal)
{
    int received;
    do
        received = sigtimedwait(set, NULL, NULL);
    while (received < 0 && errno == EINTR);
    if (received < 0)
        return errno;
    *signal = received;
    return 0;
}

MT_EXPORT int pthread_kill(pthread_t target, int signal)
{
    if (signal == MT_SIGNAL && mt_actions_active() && mt_session_is_ours())
        MT_EACH_THREAD(thread)
            if (thread->tid && pthread_equal(thread->handle, target))
                return mt_signal_owe(thread);
    return MT_NEXT(pthread_kill)(target, signal);
}

MT_EXPORT int raise(int signal)
{
    if (signal != MT_SIGNAL)
        return MT_NEXT(raise)(signal);
    return pthread_kill(pthread_self(), signal) == 0 ? 0 : -1;
}

/* A handler that ends one of these waits inherits the wait's mask, which its context does not hold.
 */
#define WAIT_WITH_MASK(name, parameters, arguments)                                                \
    MT_EXPORT int name parameters                                                                  \
    {                                                                                              \
        __typeof__(name) *next = MT_NEXT(name);                                                    \
        mt_waiting_mask = mask;                                                                    \
        int result = next arguments;                                                               \
        mt_waiting_mask = NULL;                                                                    \
        return result;                                                                             \
    }
// clang-format off
WAIT_WITH_MASK(sigsuspend, (const sigset_t *mask), (mask))
WAIT_WITH_MASK(ppoll, (struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                       const sigset_t *mask), (fds, count, timeout, mask))
WAIT_WITH_MASK(pselect, (int count, fd_set *in, fd_set *out, fd_set *odd,
                         const struct timespec *timeout, const sigset_t *mask),
               (count, in, out, odd, timeout, mask))
WAIT_WITH_MASK(epoll_pwait, (int fd, struct epoll_event *events, int most, int timeout,
                             const sigset_t *mask), (fd, events, most, timeout, mask))
// clang-format on
