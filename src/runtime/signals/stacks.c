/* Every signal arrives on a stack of ours, since the application's may be nearly full. One meant
 * for the application is then moved to where the kernel would have put it. */
#include "runtime/signals/internal.h"

#include "base/pages.h"

#include <string.h>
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
    if (thread->signal_stack_set || !mt_stacks_movable())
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

#if defined(__x86_64__)

bool mt_stacks_movable(void)
{
    /* rdsspq does nothing unless a shadow stack is on, which would not move with the frame. */
    uint64_t shadow = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(shadow));
    return shadow == 0;
}

__attribute__((naked, noinline)) static void
call_at(__attribute__((unused)) void *argument, __attribute__((unused)) void (*function)(void *),
        __attribute__((unused)) void *top)
{
    __asm__("push %rbp; mov %rsp, %rbp; mov %rdx, %rsp; call *%rsi; leave; ret");
}

void mt_stacks_call(const struct mt_thread *thread, void (*function)(void *), void *argument)
{
    if (!thread || !thread->signal_stack_set ||
        mt_signals_stack_holds(thread, (uintptr_t)__builtin_frame_address(0)))
        function(argument);
    else
        call_at(argument, function, mt_signals_stack_top(thread));
}

void mt_frame_move(uintptr_t top, siginfo_t **info, ucontext_t **context)
{
    /* From low to high: the return address, the context, the siginfo, and the floating-point state,
     * whose size is in its own header and which must stay aligned to 64 bytes. */
    enum { HEADER_AT = 464, LEGACY_BYTES = 512, EXTENDED_MAGIC = 0x46505853 };
    char *start = (char *)*context - sizeof(void *),
         *state = (char *)(*context)->uc_mcontext.fpregs;
    uint32_t header[2];
    memcpy(header, state + HEADER_AT, sizeof header);
    size_t state_size = header[0] == EXTENDED_MAGIC ? header[1] : LEGACY_BYTES;
    uintptr_t shift = ((top - state_size) & ~(uintptr_t)63) - (uintptr_t)state;
    memmove((void *)((uintptr_t)start + shift), start, (size_t)(state - start) + state_size);
    *info = (siginfo_t *)((uintptr_t)*info + shift);
    *context = (ucontext_t *)((uintptr_t)*context + shift);
    (*context)->uc_mcontext.fpregs = (fpregset_t)((uintptr_t)state + shift);
}

void mt_frame_enter(void (*function)(siginfo_t *, ucontext_t *, mt_handler *, uint64_t),
                    siginfo_t *info, ucontext_t *context, mt_handler *handler, uint64_t mask)
{
    __asm__ volatile("lea -8(%%rsi), %%rsp; jmp *%%rax"
                     :
                     : "a"(function), "D"(info), "S"(context), "d"(handler), "c"(mask)
                     : "memory");
    __builtin_unreachable();
}

#else

bool mt_stacks_movable(void)
{
    return false;
}

void mt_stacks_call(const struct mt_thread *thread, void (*function)(void *), void *argument)
{
    (void)thread;
    function(argument);
}

#endif
