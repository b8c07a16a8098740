/* Signal stacks, full stacks and stacks that move between threads. */
#include "cases.h"

#include <setjmp.h>

#define STACK_AUTODISARM (1U << 31)

static volatile sig_atomic_t received;
static sigjmp_buf escape;
static stack_t alternate;

static bool holds(const stack_t *stack, const void *address)
{
    return (uintptr_t)address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

static stack_t registered(void)
{
    stack_t stack;
    CHECK(sigaltstack(NULL, &stack) == 0);
    return stack;
}

static void use_alternate(unsigned flags)
{
    alternate = map_stack(64 << 10);
    alternate.ss_flags = (int)flags;
    CHECK(sigaltstack(&alternate, NULL) == 0);
}

HANDLER(check_no_stack)
{
    CHECK(((ucontext_t *)context)->uc_stack.ss_size == 0);
    CHECK((uintptr_t)REGISTER(context, RSP) - (uintptr_t)__builtin_frame_address(0) < 32768);
}

CASE(without_an_alternate_stack_handlers_use_the_threads)
{
    handle(SIGUSR1, check_no_stack, SA_ONSTACK);
    FOR_MS(20) {
        CHECK(registered().ss_flags == SS_DISABLE);
        raise(SIGUSR1);
    }
}

HANDLER(leave_overflow)
{
    CHECK(holds(&alternate, __builtin_frame_address(0)));
    received++;
    siglongjmp(escape, 1);
}

__attribute__((noinline)) static long descend(long depth)
{
    volatile long frame[8] = {depth};
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

static void *overflow_repeatedly(void *unused)
{
    use_alternate(0);
    FOR_MS(50) {
        received = 0;
        if (!sigsetjmp(escape, 1))
            descend(0);
        CHECK(received == 1 && registered().ss_flags == 0 && !is_blocked(SIGURG));
    }
    return unused;
}

CASE(an_overflow_is_caught_and_left)
{
    handle(SIGSEGV, leave_overflow, SA_ONSTACK);
    join(start_small_thread(overflow_repeatedly, NULL));
}

HANDLER(inner)
{
    CHECK(holds(&alternate, __builtin_frame_address(0)));
    CHECK(holds(&alternate, (void *)REGISTER(context, RSP)));
    received++;
}

HANDLER(outer)
{
    bool disarmed = (unsigned)alternate.ss_flags & STACK_AUTODISARM;
    volatile long canary = 4711;
    CHECK(((ucontext_t *)context)->uc_stack.ss_sp == alternate.ss_sp);
    CHECK(registered().ss_flags == (disarmed ? SS_DISABLE : SS_ONSTACK) && !is_blocked(SIGURG));
    CHECK(disarmed || (sigaltstack(&alternate, NULL) == -1 && errno == EPERM));
    compute(100);
    raise(SIGUSR2);
    compute(100);
    CHECK(canary == 4711);
}

static void nest_handlers(unsigned flags)
{
    use_alternate(flags);
    handle(SIGUSR1, outer, SA_ONSTACK);
    handle(SIGUSR2, inner, SA_ONSTACK);
    FOR_MS(40) {
        received = 0;
        compute(100);
        raise(SIGUSR1);
        CHECK(received == 1 && registered().ss_sp == alternate.ss_sp);
    }
}

CASE(handlers_nest_on_the_alternate_stack)
{
    nest_handlers(0);
}

CASE(a_stack_that_disarms_itself_is_armed_again)
{
    nest_handlers(STACK_AUTODISARM);
}

static bool is_untouched(const stack_t *stack, size_t used)
{
    for (size_t i = 0; i < stack->ss_size - used; i++)
        if (((const char *)stack->ss_sp)[i])
            return false;
    return true;
}

static ucontext_t scheduler, task;

static void compute_in_task(void)
{
    compute(20000);
}

static void prepare_task(void (*run)(void))
{
    CHECK(getcontext(&task) == 0);
    task.uc_stack = map_stack(64 << 10);
    task.uc_link = &scheduler;
    makecontext(&task, run, 0);
}

CASE(unused_stack_stays_untouched)
{
    use_alternate(0);
    prepare_task(compute_in_task);
    stack_t stack = task.uc_stack;
    CHECK(swapcontext(&scheduler, &task) == 0);
    CHECK(is_untouched(&stack, 1024) && is_untouched(&alternate, 0));
}

HANDLER(preempt)
{
    CHECK(swapcontext(&task, &scheduler) == 0);
}

static void be_preempted(void)
{
    for (;;) {
        compute_ms(2);
        raise(SIGUSR1);
    }
}

static void *run_one_slice(void *unused)
{
    CHECK(swapcontext(&scheduler, &task) == 0);
    return unused;
}

static void *run_slice_and_compute(void *unused)
{
    run_one_slice(NULL);
    compute_ms(5);
    return unused;
}

/* As in a runtime of preemptive user-level threads. */
CASE(a_handler_returns_on_another_thread)
{
    handle(SIGUSR1, preempt, 0);
    prepare_task(be_preempted);
    for (int round = 0; round < 8; round++) {
        run_one_slice(NULL);
        join(start_thread(run_slice_and_compute, NULL));
    }
}
