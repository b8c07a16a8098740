#include "arch/signal_frame.h"

#include "arch/cpu.h"

#include <string.h>

bool mt_frames_movable(void)
{
    /* A shadow stack would not move with the frame. These bytes are rdsspq %rax, which older
     * assemblers do not know; it leaves rax alone unless a shadow stack is on. */
    uint64_t shadow = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(shadow));
    return shadow == 0;
}

__asm__(".pushsection .text\n"
        ".globl mt_call_on_stack\n"
        ".hidden mt_call_on_stack\n"
        ".type mt_call_on_stack, @function\n"
        "mt_call_on_stack:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".size mt_call_on_stack, . - mt_call_on_stack\n"
        ".popsection");

uintptr_t mt_frame_top(const ucontext_t *context)
{
    enum { RED_ZONE = 128 }; /* the ABI lets a function use this much below its stack pointer */
    return mt_context_sp(context) - RED_ZONE;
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

void mt_frame_enter(mt_frame_function *function, siginfo_t *info, ucontext_t *context,
                    mt_handler *handler, uint64_t mask)
{
    __asm__ volatile("lea -8(%%rsi), %%rsp; jmp *%%rax"
                     :
                     : "a"(function), "D"(info), "S"(context), "d"(handler), "c"(mask)
                     : "memory");
    __builtin_unreachable();
}
