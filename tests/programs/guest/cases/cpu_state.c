/* State of the CPU that few programs use. The differential test covers the ordinary registers. */
#include "cases.h"

#include <asm/prctl.h>
#include <fenv.h>
#include <sys/syscall.h>
#include <xmmintrin.h>

enum { TRAP_FLAG = 1 << 8 };

static volatile sig_atomic_t received;

CASE(unmasked_exceptions_stay_quiet)
{
    feenableexcept(FE_ALL_EXCEPT);
    unsigned control = _mm_getcsr();
    for (int round = 0; round < 200; round++) {
        compute(100);
        free(malloc(1 << 20));
    }
    CHECK(_mm_getcsr() == control);
    fedisableexcept(FE_ALL_EXCEPT);
}

CASE(exception_flags_stay_clear)
{
    feclearexcept(FE_ALL_EXCEPT);
    for (int round = 0; round < 200; round++) {
        compute(100);
        free(malloc(1 << 20));
    }
    CHECK(!fetestexcept(FE_ALL_EXCEPT));
}

HANDLER(mask_exceptions)
{
    CHECK(info->si_code == FPE_FLTDIV && info->si_addr == (void *)REGISTER(context, RIP));
    ((ucontext_t *)context)->uc_mcontext.fpregs->mxcsr = _MM_MASK_MASK;
    received++;
}

CASE(a_handler_changes_the_floating_point_state)
{
    static volatile double zero, quotient;
    handle(SIGFPE, mask_exceptions, 0);
    FOR_MS(30) {
        received = 0;
        _mm_setcsr(_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO);
        compute(10);
        quotient = 1 / zero;
        CHECK(received == 1 && quotient > 1e308);
    }
}

extern const char steps_begin[], steps_end[];

HANDLER(count_step)
{
    const char *pc = (const char *)REGISTER(context, RIP);
    CHECK(pc > steps_begin && pc <= steps_end && info->si_addr == pc);
    if (pc == steps_end)
        REGISTER(context, EFL) &= ~TRAP_FLAG;
    received++;
}

void step_through_loop(void);
__asm__(".text; step_through_loop: mov $20, %ecx; pushfq; orl $0x100, (%rsp); popfq\n"
        "steps_begin: nop; 1: dec %ecx; jnz 1b; steps_end: ret");

CASE(the_program_steps_itself)
{
    handle(SIGTRAP, count_step, 0);
    FOR_MS(40) {
        received = 0;
        step_through_loop();
        CHECK(received == 41);
    }
}

CASE(data_is_reached_through_gs)
{
    static volatile long cells[2];
    CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, cells) == 0);
    FOR_MS(20) {
        long before = cells[1];
        compute(10);
        __asm__ volatile("incq %%gs:8" ::: "memory", "cc");
        CHECK(cells[1] == before + 1);
    }
}

CASE(mmx_registers_last)
{
    FOR_MS(30) {
        long value = 0;
        __asm__ volatile("movq %0, %%mm3" : : "r"(4711L));
        compute(200);
        __asm__ volatile("movq %%mm3, %0; emms" : "=r"(value));
        CHECK(value == 4711);
    }
}
