/* The older ways to set a handler. The C library's own would reach the kernel without us. */
#include "base/lock.h"
#include "runtime/signals/sharing.h"

#include <errno.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static _Atomic uint64_t interrupting; /* see siginterrupt */

static uint64_t bit_of(int number)
{
    return number > 0 && number < NSIG ? mt_signal_bit(number) : 0;
}

static sighandler_t replace(int number, sighandler_t handler, unsigned flags, uint64_t mask)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags}, old;
    *mt_mask_of(&action.sa_mask) = mask;
    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

static sighandler_t replace_for_good(int number, sighandler_t handler)
{
    return replace(number, handler, interrupting & bit_of(number) ? 0 : SA_RESTART, bit_of(number));
}

static sighandler_t replace_for_once(int number, sighandler_t handler)
{
    return replace(number, handler, SA_RESETHAND | SA_NODEFER, 0);
}

#define NAME_FOR(function, name)                                                                   \
    MT_EXPORT sighandler_t name(int, sighandler_t) __attribute__((alias(#function), nothrow, leaf))
NAME_FOR(replace_for_good, signal);
NAME_FOR(replace_for_good, bsd_signal);
NAME_FOR(replace_for_once, sysv_signal);
NAME_FOR(replace_for_once, __sysv_signal);

MT_EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler}, old;
    sigset_t one, before;
    bool hold = handler == SIG_HOLD;
    sigemptyset(&one);
    if (sigaddset(&one, number) != 0 || sigaction(number, hold ? NULL : &action, &old) != 0 ||
        sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &one, &before) != 0)
        return SIG_ERR;
    return sigismember(&before, number) ? SIG_HOLD : old.sa_handler;
}

MT_EXPORT int siginterrupt(int number, int interrupt)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0)
        return -1;
    if (interrupt)
        interrupting |= bit_of(number);
    else
        interrupting &= ~bit_of(number);
    action.sa_flags = interrupt ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return sigaction(number, &action, NULL);
}
