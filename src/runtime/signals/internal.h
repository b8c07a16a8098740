/* What the files of this folder share. */
#ifndef MT_RUNTIME_SIGNALS_INTERNAL_H
#define MT_RUNTIME_SIGNALS_INTERNAL_H

#include "base/lock.h"
#include "runtime/signals/signals.h"

#include <ucontext.h>

typedef void mt_handler(int signal, siginfo_t *info, void *context);

/* The kernel's struct sigaction. */
struct mt_action {
    mt_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

#define MT_DEFAULT_HANDLER ((mt_handler *)0)
#define MT_IGNORING_HANDLER ((mt_handler *)1)

/* The first 64 signals of a sigset_t, which are all that there are. */
static inline uint64_t *mt_mask_of(const sigset_t *set)
{
    return (uint64_t *)set;
}

/* actions.c: the application's handlers. The kernel has mt_signals_front in their place. */

/* Whether handlers are taken over in this process, and it is not a child. */
bool mt_actions_active(void);
void mt_actions_start(void);
/* In a forked child: gives all of them back. */
void mt_actions_stop(void);
/* Reads the application's action into `old`, and sets it to `fresh`; either may be NULL. Returns 0,
 * or -1 with errno. */
int mt_action_exchange(int signal, const struct mt_action *fresh, struct mt_action *old);
/* Takes over whatever action the kernel has. */
void mt_action_adopt(int signal);
/* The action for one delivery, which resets a one-shot handler. */
struct mt_action mt_action_take(int signal);
/* Whether the default action is to end the process, so that its part must be saved first. */
bool mt_signal_is_fatal(int signal);

/* deliver.c */

mt_handler mt_signals_front;
/* The mask that sigsuspend or one of its kind has put in place on this thread, or NULL. */
extern MT_THREAD_LOCAL const sigset_t *mt_waiting_mask;

/* sharing.c */

/* What the application is to be told of the thread's `real` mask. */
uint64_t mt_mask_shown(const struct mt_thread *thread, uint64_t real);
/* Notes the mask that it wants for code that runs on that stack, and returns the real one. */
uint64_t mt_mask_accept(struct mt_thread *thread, uint64_t wanted, uintptr_t stack_pointer);
/* Sends the thread the application's MT_SIGNAL, as pthread_kill would. It arrives as one of ours,
 * which mt_signal_repay then turns into the application's, returning true. */
int mt_signal_owe(struct mt_thread *thread);
bool mt_signal_repay(struct mt_thread *thread, siginfo_t *info);

/* stacks.c */

#define MT_STACK_AUTODISARM (1U << 31)

/* Whether handlers can be moved from stack to stack here. If not, we have no signal stack. */
bool mt_stacks_movable(void);
/* Gives the thread a signal stack, and notes the application's. False without memory. */
bool mt_stacks_prepare(struct mt_thread *thread);
stack_t mt_stacks_ours(const struct mt_thread *thread);
void mt_stacks_register(const stack_t *stack);
bool mt_stack_holds(const stack_t *stack, uintptr_t address);
/* Calls function(argument) on the thread's signal stack. Signals must be blocked. */
void mt_stacks_call(const struct mt_thread *thread, void (*function)(void *), void *argument);
/* Copies a signal frame to just below `top`, and updates the two pointers into it. */
void mt_frame_move(uintptr_t top, siginfo_t **info, ucontext_t **context);
/* Abandons the current stack, and enters `function` as the kernel would with this frame. */
_Noreturn void mt_frame_enter(void (*function)(siginfo_t *, ucontext_t *, mt_handler *, uint64_t),
                              siginfo_t *info, ucontext_t *context, mt_handler *handler,
                              uint64_t mask);

#endif
