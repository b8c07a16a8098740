/* For every CPU but x86-64: frames cannot be moved, so only the first of these is ever called. */
#include "arch/signal_frame.h"

#include <stdlib.h>

bool mt_frames_movable(void)
{
    return false;
}

void mt_call_on_stack(void *argument, void (*function)(void *), void *top)
{
    (void)argument, (void)function, (void)top;
    abort();
}

uintptr_t mt_frame_top(const ucontext_t *context)
{
    (void)context;
    abort();
}

void mt_frame_move(uintptr_t top, siginfo_t **info, ucontext_t **context)
{
    (void)top, (void)info, (void)context;
    abort();
}

void mt_frame_enter(mt_frame_function *function, siginfo_t *info, ucontext_t *context,
                    mt_handler *handler, uint64_t mask)
{
    (void)function, (void)info, (void)context, (void)handler, (void)mask;
    abort();
}
