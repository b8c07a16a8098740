#include "runtime/signals/deliver.h"

#include "arch/cpu.h"
#include "base/lock.h"
#include "runtime/session/module.h"
#include "runtime/session/parts.h"
#include "runtime/session/state.h"
#include "runtime/signals/actions.h"
#include "runtime/signals/go.h"
#include "runtime/signals/sharing.h"
#include "runtime/signals/stacks.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

MT_THREAD_LOCAL const sigset_t *mt_waiting_mask;

struct delivery {
    struct mt_thread *thread; /* NULL if it is ending */
    siginfo_t *info;
    ucontext_t *context;
    mt_handler *handler; /* the application's, if it is to run */
    uint64_t mask;       /* while it runs */
};

static bool has_our_stack(const struct delivery *delivery)
{
    return delivery->thread && delivery->thread->signal_stack_set;
}

/* Makes ours the kernel's signal stack, now and after this frame returns. */
static void reclaim_stack(const struct delivery *delivery)
{
    stack_t ours = mt_stacks_ours(delivery->thread);
    mt_stacks_register(&ours);
    delivery->context->uc_stack = ours;
}

static bool is_ours(const struct delivery *delivery)
{
    if (delivery->info->si_signo != MT_SIGNAL)
        return false;
    MT_EACH_MODULE(module)
        if (delivery->thread && module->signal &&
            module->signal(delivery->thread, delivery->info, delivery->context))
            return true;
    return mt_signal_looks_ours(delivery->info); /* from an event that has since been closed */
}

static void send_again(siginfo_t *info, bool to_thread)
{
    if (to_thread ? syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), info->si_signo, info)
                  : syscall(SYS_rt_sigqueueinfo, getpid(), info->si_signo, info))
        kill(getpid(), info->si_signo);
}

/* The process ends as it would have, as soon as this handler returns. */
static void die(const struct delivery *delivery)
{
    int signal = delivery->info->si_signo;
    if (mt_session.running)
        mt_part_save(MT_ENDING_SIGNAL);
    syscall(SYS_rt_sigaction, signal, &(struct mt_action){0}, NULL, sizeof(uint64_t));
    *mt_mask_of(&delivery->context->uc_sigmask) = ~mt_signal_bit(signal);
    send_again(delivery->info, true);
}

/* Moves the frame to where the kernel would have put it without us. `registered` is the signal
 * stack that the kernel had when the signal came. */
static void place_frame(struct delivery *delivery, const stack_t *registered, bool wants_own_stack)
{
    stack_t own = has_our_stack(delivery) ? delivery->thread->own_stack : *registered;
    uintptr_t sp = mt_context_sp(delivery->context), frame = (uintptr_t)delivery->context;
    bool switched = mt_stack_holds(registered, frame) && !mt_stack_holds(registered, sp);
    bool disarms = (unsigned)own.ss_flags & MT_STACK_AUTODISARM;
    delivery->context->uc_stack = own;
    if (disarms && has_our_stack(delivery))
        delivery->thread->own_stack = (stack_t){.ss_flags = SS_DISABLE};
    if (wants_own_stack && own.ss_size && !mt_stack_holds(&own, sp)) {
        if (!mt_stack_holds(&own, frame))
            mt_frame_move((uintptr_t)own.ss_sp + own.ss_size, &delivery->info, &delivery->context);
        /* A fortified longjmp asks the kernel whether it is leaving a signal stack. Our ticks would
         * now land on that stack, which may be small; mt_mask_accept keeps them off. */
        if (has_our_stack(delivery) && !disarms)
            mt_stacks_register(&own);
    } else if (switched) {
        mt_frame_move(mt_frame_top(delivery->context), &delivery->info, &delivery->context);
    }
}

/* The mask of the wait that this signal ends, if any. It may also arrive just before the wait. */
static const sigset_t *ended_wait(const struct delivery *delivery)
{
    return mt_context_cut_short(delivery->context) ? mt_waiting_mask : NULL;
}

static void plan_handler(struct delivery *delivery, const struct mt_action *action,
                         const stack_t *registered)
{
    int signal = delivery->info->si_signo;
    uint64_t *interrupted = mt_mask_of(&delivery->context->uc_sigmask);
    const sigset_t *wait = ended_wait(delivery);
    if (wait)
        mt_waiting_mask = NULL;
    if (has_our_stack(delivery))
        *interrupted = mt_mask_shown(delivery->thread, *interrupted);
    delivery->handler = action->handler;
    delivery->mask = (wait ? *mt_mask_of(wait) : *interrupted) | action->mask |
                     (action->flags & SA_NODEFER ? 0 : mt_signal_bit(signal));
    /* A batch system sends SIGKILL soon after, whatever the handler does. */
    if (signal == SIGTERM && mt_session.running)
        mt_part_save(MT_ENDING_RUNNING);
    if (action->flags & SA_ONSTACK && has_our_stack(delivery) &&
        !delivery->thread->own_stack.ss_size && mt_go_owns((uintptr_t)action->handler))
        delivery->thread->own_stack = mt_stacks_ours(delivery->thread);
    if (mt_frames_movable())
        place_frame(delivery, registered, action->flags & SA_ONSTACK);
    if (has_our_stack(delivery))
        delivery->mask =
            mt_mask_accept(delivery->thread, delivery->mask, (uintptr_t)delivery->context);
}

/* Keeps the application's own MT_SIGNAL pending if it believes it blocked: now it really is. */
static bool hold_back(const struct delivery *delivery)
{
    uint64_t ours = mt_signal_bit(MT_SIGNAL), *mask = mt_mask_of(&delivery->context->uc_sigmask);
    if (delivery->info->si_signo != MT_SIGNAL || !delivery->thread || ended_wait(delivery) ||
        !(mt_mask_shown(delivery->thread, *mask) & ours))
        return false;
    *mask |= ours;
    if (delivery->info->si_code == SI_TKILL)
        mt_signal_owe(delivery->thread);
    else
        send_again(delivery->info, false);
    return true;
}

static void show_native_context(const struct delivery *delivery)
{
    siginfo_t *info = delivery->info;
    uintptr_t pc = mt_context_pc(delivery->context);
    MT_NOTIFY(before_handler, (delivery->thread, delivery->context));
    /* These signals give the instruction's address in `info` too, where it must also be the native
     * one. SIGSYS's si_call_addr shares its place with si_addr. */
    uint64_t naming = mt_signal_bit(SIGILL) | mt_signal_bit(SIGFPE) | mt_signal_bit(SIGTRAP) |
                      mt_signal_bit(SIGSYS);
    if (mt_signal_bit(info->si_signo) & naming && info->si_code > 0 &&
        (uintptr_t)info->si_addr == pc)
        info->si_addr = (void *)mt_context_pc(delivery->context);
}

static void decide(void *argument)
{
    struct delivery *delivery = argument;
    struct mt_thread *thread = delivery->thread;
    int signal = delivery->info->si_signo;
    stack_t registered = delivery->context->uc_stack;
    /* At a thread's first signal, or after a handler left the application's stack by longjmp. */
    if (has_our_stack(delivery) && registered.ss_sp != thread->signal_stack &&
        !mt_stack_holds(&registered, mt_context_sp(delivery->context)))
        reclaim_stack(delivery);
    if (thread)
        show_native_context(delivery);

    if ((!is_ours(delivery) || mt_signal_repay(thread, delivery->info)) && !hold_back(delivery)) {
        struct mt_action action = mt_action_take(signal);
        if (action.handler == MT_DEFAULT_HANDLER && signal != MT_SIGNAL) {
            if (mt_signal_is_fatal(signal))
                die(delivery);
            else /* it was reset while this one was on its way */
                send_again(delivery->info, true);
        } else if (action.handler != MT_DEFAULT_HANDLER && action.handler != MT_IGNORING_HANDLER) {
            plan_handler(delivery, &action, &registered);
            return;
        }
    }
    if (thread)
        MT_NOTIFY(after_handler, (thread, delivery->context));
}

/* The handler saw the application's mask and stack in its context, and may have changed them. It
 * may also have switched contexts, and be returning on another thread. */
static void take_context_back(const struct delivery *delivery)
{
    struct mt_thread *thread = delivery->thread;
    uint64_t *mask = mt_mask_of(&delivery->context->uc_sigmask);
    thread->own_stack = delivery->context->uc_stack;
    thread->own_stack.ss_flags &= ~SS_ONSTACK;
    *mask = mt_mask_accept(thread, *mask, mt_context_sp(delivery->context));
    if (!thread->guards_stack)
        reclaim_stack(delivery);
}

static void finish(void *argument)
{
    const struct delivery *delivery = argument;
    if (!mt_session_is_ours()) /* the handler forked, and this is the child */
        return;
    if (has_our_stack(delivery))
        take_context_back(delivery);
    MT_NOTIFY(after_handler, (delivery->thread, delivery->context));
}

/* On the application's stack, and returning straight to the C library's sigreturn. */
static void run_handler(siginfo_t *info, ucontext_t *context, mt_handler *handler, uint64_t mask)
{
    bool nested = mt_thread_current && mt_thread_current->in_handler;
    if (mt_thread_current)
        mt_thread_current->in_handler = true;
    mt_signal_mask(SIG_SETMASK, mask);
    handler(info->si_signo, info, context);
    struct delivery delivery = {.thread = mt_thread_current, .context = context};
    if (!delivery.thread)
        return;
    int saved = errno;
    delivery.thread->in_handler = nested;
    mt_signal_mask(SIG_SETMASK, UINT64_MAX);
    mt_stacks_call(delivery.thread, finish, &delivery);
    errno = saved;
}

/* A signal that arrived while the thread held a lock. Sending it again could change its order among
 * queued ones. So it waits here, and later takes over the frame of a reminder that we send. */
static MT_THREAD_LOCAL struct {
    siginfo_t info; /* si_signo is 0 if there is none */
    uint64_t mask;  /* the thread's, to which the signal's handler must return */
} postponed;

void mt_signals_catch_up(uint64_t mask)
{
    if (postponed.info.si_signo) {
        int saved = errno;
        postponed.mask = mask;
        mt_signal_remind_self();
        mt_signal_mask(SIG_SETMASK, ~mt_signal_bit(MT_SIGNAL));
        errno = saved;
        atomic_signal_fence(memory_order_seq_cst);
        if (!postponed.info.si_signo)
            return;
        postponed.info.si_signo = 0; /* somebody has replaced our handler by a system call */
    }
    mt_signal_mask(SIG_SETMASK, mask);
}

static void substitute_postponed(siginfo_t *info, ucontext_t *context)
{
    /* The reminder may have merged with another MT_SIGNAL, which then has to come again. */
    if (!mt_signal_is_reminder(info) || (mt_thread_current && mt_thread_current->owed_signal))
        send_again(info, true);
    *info = postponed.info;
    *mt_mask_of(&context->uc_sigmask) = postponed.mask;
    postponed.info.si_signo = 0;
}

void mt_signals_front(int signal, siginfo_t *info, void *context)
{
    info->si_signo = signal;
    if (mt_lock_postpones(mt_mask_of(&((ucontext_t *)context)->uc_sigmask))) {
        postponed.info = *info;
        return;
    }
    int saved = errno;
    if (postponed.info.si_signo)
        substitute_postponed(info, context);
    struct delivery delivery = {mt_thread_self(), info, context, NULL, 0};
    if (delivery.thread && mt_session_is_ours())
        mt_stacks_prepare(delivery.thread);
    mt_stacks_call(delivery.thread, decide, &delivery);
    errno = saved;
    if (!delivery.handler)
        return;
    if (mt_frames_movable())
        mt_frame_enter(run_handler, delivery.info, delivery.context, delivery.handler,
                       delivery.mask);
    run_handler(delivery.info, delivery.context, delivery.handler, delivery.mask);
}
