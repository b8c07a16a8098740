/* What an interrupted thread's registers and code tell about how it spends its time. Signal-safe.
 * On CPUs other than x86-64 they tell nothing. */
#ifndef MT_ARCH_KERNEL_ENTRY_H
#define MT_ARCH_KERNEL_ENTRY_H

#include "arch/context.h"

/* The functions that take `code` read this many bytes before it, and two from it on. */
enum { MT_CODE_LOOK_BACK = 20, MT_CODE_LOOK_AHEAD = 2 };

#if defined(__x86_64__)

/* Linux 5.10 moved the expiry of CPU timers to the way back to user code. Before that, their signal
 * could arrive in the middle of a system call and end it with EINTR. */
enum { MT_SAFE_CPU_TIMERS_SINCE = 510 };

/* Whether the thread has just come back from a system call. `code` is at its program counter. The
 * `syscall` instruction leaves its return address in rcx. */
static inline bool mt_context_left_system_call(const ucontext_t *context, const uint8_t *code)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RCX] == mt_context_pc(context) &&
           code[-2] == 0x0f && code[-1] == 0x05;
}

/* The number of that call, if the code sets it just before as the C library does; otherwise -1. */
static inline int mt_code_system_call(const uint8_t *code)
{
    if (code[-4] == 0x31 && code[-3] == 0xc0) /* xor %eax, %eax */
        return 0;
    for (const uint8_t *at = code - 7; at >= code - MT_CODE_LOOK_BACK; at--)
        if (at[0] == 0xb8 && at[2] < 2 && !at[3] && !at[4]) /* mov $NUMBER, %eax */
            return at[1] | at[2] << 8;
    return -1;
}

static inline long mt_context_system_call_result(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RAX];
}

/* Whether the thread is about to repeat an instruction that faulted. The CPU sets the resume flag
 * at a fault, and at an interrupt only in the middle of a string instruction. */
static inline bool mt_context_resumes(const ucontext_t *context)
{
    enum { RESUME_FLAG = 1 << 16 };
    return context->uc_mcontext.gregs[REG_EFL] & RESUME_FLAG;
}

/* Whether the thread is at or just after `pause`, which only loops that wait for another use. */
static inline bool mt_code_is_spinning(const uint8_t *code)
{
    return (code[-2] == 0xf3 && code[-1] == 0x90) || (code[0] == 0xf3 && code[1] == 0x90);
}

#else

enum { MT_SAFE_CPU_TIMERS_SINCE = 0 }; /* they are not used */

#define mt_context_left_system_call(context, code) ((void)(context), (void)(code), false)
#define mt_code_system_call(code) ((void)(code), -1)
#define mt_context_system_call_result(context) ((void)(context), 0L)
#define mt_context_resumes(context) ((void)(context), false)
#define mt_code_is_spinning(code) ((void)(code), false)

#endif
#endif
