/* The functions that block signals and wait for them. MT_SIGNAL stays unblocked while the
 * application is told what it asked for, and it never receives one of ours. */
#undef _FORTIFY_SOURCE /* it would define ppoll */
#include "core/signals/internal.h"

#include "core/next.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

static int change_mask(__typeof__(pthread_sigmask) *next, int how, const sigset_t *set,
                       sigset_t *old)
{
    struct mt_thread *thread = mt_thread_current;
    if (!thread || !thread->signal_stack_set)
        return next(how, set, old);
    uint64_t ours = mt_signal_bit(MT_SIGNAL);
    bool blocked = thread->blocks_signal, named = set && *mt_mask_of(set) & ours;
    sigset_t copy;
    if (named && how != SIG_UNBLOCK) {
        copy = *set;
        *mt_mask_of(&copy) &= ~ours;
        set = &copy;
    }
    if (set && how == SIG_SETMASK)
        thread->blocks_signal = named;
    else if (named && (how == SIG_BLOCK || how == SIG_UNBLOCK))
        thread->blocks_signal = how == SIG_BLOCK;
    int result = next(how, set, old);
    if (result == 0 && old && blocked)
        *mt_mask_of(old) |= ours;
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
    while (signal == MT_SIGNAL && mt_actions_active() && mt_signal_looks_ours(&received));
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

/* Handlers call these, and must not be the first to look them up. */
__attribute__((constructor)) static void look_up_early(void)
{
    sigprocmask(SIG_BLOCK, NULL, NULL);
    pthread_sigmask(SIG_BLOCK, NULL, NULL);
}
