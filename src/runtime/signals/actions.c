#include "runtime/signals/actions.h"

#include "base/lock.h"
#include "runtime/session/next.h"
#include "runtime/signals/sharing.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { SIGNALS = 65 };

static struct mt_action wanted[SIGNALS];
static struct mt_lock lock;
static _Atomic int owner; /* the process whose handlers we have taken over, or 0 */
static mt_handler *front_handler;
static struct mt_action model; /* how the C library fills in an action: its flag and restorer */

static int kernel_action(int signal, const struct mt_action *fresh, struct mt_action *old)
{
    return (int)syscall(SYS_rt_sigaction, signal, fresh, old, sizeof(uint64_t));
}

bool mt_signal_is_fatal(int signal)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGABRT,
                                SIGBUS,  SIGFPE,  SIGUSR1, SIGSEGV, SIGUSR2,
                                SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ};
    for (size_t i = 0; i < MT_LENGTH(fatal); i++)
        if (fatal[i] == signal)
            return owner != 1; /* the first process of a container ignores what it is sent */
    return false;
}

static int install(int signal, const struct mt_action *action)
{
    bool handled = action->handler != MT_DEFAULT_HANDLER && action->handler != MT_IGNORING_HANDLER;
    bool fatal = action->handler == MT_DEFAULT_HANDLER && mt_signal_is_fatal(signal);
    struct mt_action front = {
        .handler = front_handler,
        .flags = model.flags | SA_SIGINFO | (mt_frames_movable() ? SA_ONSTACK : 0) |
                 (signal == MT_SIGNAL && !handled ? SA_RESTART : 0) |
                 (action->flags & (SA_RESTART | SA_ONSTACK | SA_NOCLDSTOP | SA_NOCLDWAIT)),
        .restorer = model.restorer,
        .mask = UINT64_MAX};
    if (kernel_action(signal, handled || fatal || signal == MT_SIGNAL ? &front : action, NULL) != 0)
        return -1;
    wanted[signal] = *action;
    return 0;
}

static int read_action(int signal, struct mt_action *action)
{
    if (kernel_action(signal, NULL, action) != 0)
        return -1;
    if (action->handler == front_handler)
        *action = wanted[signal];
    return 0;
}

bool mt_actions_active(void)
{
    return owner != 0;
}

int mt_action_exchange(int signal, const struct mt_action *fresh, struct mt_action *old)
{
    struct mt_action previous, complete = fresh ? *fresh : model;
    complete.flags |= model.flags;
    complete.restorer = model.restorer;
    complete.mask &= ~(mt_signal_bit(SIGKILL) | mt_signal_bit(SIGSTOP));
    /* The child of a vfork has handlers of its own but shares our memory, so it changes none. */
    bool child = owner != getpid();
    if (!child)
        mt_lock(&lock);
    int result = read_action(signal, &previous);
    if (result == 0 && fresh)
        result = child ? kernel_action(signal, &complete, NULL) : install(signal, &complete);
    if (!child)
        mt_unlock(&lock);
    if (result == 0 && old)
        *old = previous;
    return result;
}

static void withdraw(int signal)
{
    struct mt_action action;
    if (kernel_action(signal, NULL, &action) == 0 && action.handler == front_handler)
        kernel_action(signal, &wanted[signal], NULL);
}

void mt_action_adopt(int signal)
{
    struct mt_action action;
    if (owner != getpid())
        return;
    mt_lock(&lock);
    /* Setting an action that ignores a signal would discard a pending one. */
    if (read_action(signal, &action) == 0 &&
        (signal == MT_SIGNAL ||
         (action.handler != MT_IGNORING_HANDLER &&
          (action.handler != MT_DEFAULT_HANDLER || mt_signal_is_fatal(signal)))))
        install(signal, &action);
    mt_unlock(&lock);
}

struct mt_action mt_action_take(int signal)
{
    mt_lock(&lock);
    struct mt_action action = wanted[signal], reset = action;
    reset.handler = MT_DEFAULT_HANDLER;
    if (action.flags & SA_RESETHAND && action.handler != MT_IGNORING_HANDLER)
        install(signal, &reset);
    mt_unlock(&lock);
    return action;
}

void mt_actions_start(mt_handler *front)
{
    if (owner == getpid())
        return;
    /* Has the C library set an action for a signal that nobody uses, to see what it adds. */
    struct sigaction probe = {.sa_handler = SIG_DFL};
    struct mt_action theirs;
    kernel_action(SIGSTKFLT, NULL, &theirs);
    MT_NEXT(sigaction)(SIGSTKFLT, &probe, NULL);
    kernel_action(SIGSTKFLT, &theirs, &model);
    front_handler = front;
    owner = getpid();
    for (int signal = 1; signal < SIGNALS; signal++)
        mt_action_adopt(signal);
}

void mt_actions_stop(void)
{
    for (int signal = 1; owner && signal < SIGNALS; signal++)
        withdraw(signal);
    owner = 0;
}
