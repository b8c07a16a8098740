#include "runtime/signals/stacks.h"

#include "arch/signal_frame.h"
#include "base/lock.h"
#include "base/pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, GUARD_BYTES = 64 << 10 };

bool mt_stack_holds(const stack_t *stack, uintptr_t address)
{
    return !(stack->ss_flags & SS_DISABLE) &&
           address - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

stack_t mt_stacks_ours(const struct mt_thread *thread)
{
    return (stack_t){.ss_sp = thread->signal_stack, .ss_size = STACK_BYTES};
}

void *mt_signals_stack_top(const struct mt_thread *thread)
{
    return thread->signal_stack_set ? (char *)thread->signal_stack + STACK_BYTES : NULL;
}

bool mt_signals_stack_holds(const struct mt_thread *thread, uintptr_t address)
{
    stack_t ours = mt_stacks_ours(thread);
    return thread->signal_stack_set && mt_stack_holds(&ours, address);
}

void mt_stacks_register(const stack_t *stack)
{
    stack_t copy = *stack;
    copy.ss_flags &= ~SS_ONSTACK;
    syscall(SYS_sigaltstack, &copy, NULL);
}

bool mt_stacks_prepare(struct mt_thread *thread)
{
    if (thread->signal_stack_set || !mt_frames_movable())
        return thread->signal_stack_set;
    if (!thread->signal_stack) {
        char *pages = mt_pages_get(GUARD_BYTES + STACK_BYTES);
        if (!pages)
            return false;
        syscall(SYS_mprotect, pages, GUARD_BYTES, PROT_NONE);
        thread->signal_stack = pages + GUARD_BYTES;
    }
    syscall(SYS_sigaltstack, NULL, &thread->own_stack);
    thread->own_stack.ss_flags &= ~SS_ONSTACK;
    return thread->signal_stack_set = true;
}

void mt_stacks_call(const struct mt_thread *thread, void (*function)(void *), void *argument)
{
    if (!thread || !thread->signal_stack_set ||
        mt_signals_stack_holds(thread, (uintptr_t)__builtin_frame_address(0)))
        function(argument);
    else
        mt_call_on_stack(argument, function, mt_signals_stack_top(thread));
}

void mt_signals_call(void (*function)(void *), void *argument)
{
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    mt_stacks_call(mt_thread_current, function, argument);
    mt_signal_mask(SIG_SETMASK, mask);
}
