/* Moving a signal handler from one stack to another. Only x86-64 has this; on other CPUs a handler
 * stays where the kernel put it. Signal-safe. */
#ifndef MT_ARCH_SIGNAL_FRAME_H
#define MT_ARCH_SIGNAL_FRAME_H

#include "base/compiler.h"

#include <signal.h>
#include <ucontext.h>

typedef void mt_handler(int signal, siginfo_t *info, void *context);
typedef void mt_frame_function(siginfo_t *info, ucontext_t *context, mt_handler *handler,
                               uint64_t mask);

/* Whether the functions below may be called on this thread. */
bool mt_frames_movable(void);

/* Calls function(argument) on the stack whose highest address is `top`. */
void mt_call_on_stack(void *argument, void (*function)(void *), void *top);

/* The highest address that the interrupted code does not use on its own stack. */
uintptr_t mt_frame_top(const ucontext_t *context);

/* Copies a signal frame to just below `top`, and updates the two pointers into it. */
void mt_frame_move(uintptr_t top, siginfo_t **info, ucontext_t **context);

/* Abandons the current stack, and enters `function` as the kernel would enter a handler with this
 * frame, so that its return ends the signal. */
_Noreturn void mt_frame_enter(mt_frame_function *function, siginfo_t *info, ucontext_t *context,
                              mt_handler *handler, uint64_t mask);

#endif
