/* Handlers, masks and waits. */
#include "cases.h"

#include <execinfo.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static volatile sig_atomic_t received;
static sigjmp_buf escape;
static int pipe_ends[2];

HANDLER(count)
{
    received++;
}

/* Each function faults at its label, with rax 1, and returns rax. */
long divide_by_zero(void *), run_undefined(void *), load_from(void *);
extern const char at_division[], at_undefined[], at_load[], after_fault[];
__asm__(".text\n"
        "divide_by_zero: mov $1, %eax; xor %edx, %edx; at_division: div %rdx; ret\n"
        "run_undefined: mov $1, %eax; at_undefined: ud2\n"
        "load_from: mov $1, %eax; at_load: mov (%rdi), %rax; after_fault: ret");
static const void *volatile expected_pc, *volatile expected_address;

HANDLER(step_over)
{
    CHECK(REGISTER(context, RIP) == (greg_t)expected_pc && info->si_addr == expected_address);
    CHECK(REGISTER(context, RAX) == 1);
    REGISTER(context, RAX) = number;
    REGISTER(context, RIP) = (greg_t)after_fault;
}

static void expect_fault(long (*function)(void *), const void *pc, const void *address, int number)
{
    expected_pc = pc;
    expected_address = address;
    handle(number, step_over, SA_RESETHAND);
    compute(5);
    CHECK(function((void *)address) == number);
}

CASE(faults_name_their_instruction_and_address)
{
    char *closed = map_pages(PAGE, PROT_NONE);
    char *past_end = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    FOR_MS(60) {
        expect_fault(divide_by_zero, at_division, at_division, SIGFPE);
        expect_fault(run_undefined, at_undefined, at_undefined, SIGILL);
        expect_fault(load_from, at_load, closed + 24, SIGSEGV);
        expect_fault(load_from, at_load, past_end + 8, SIGBUS);
        expect_fault(load_from, at_load, NULL, SIGSEGV);
    }
}

HANDLER(leave_bad_call)
{
    CHECK(REGISTER(context, RIP) == (greg_t)expected_pc && info->si_addr == expected_pc);
    siglongjmp(escape, 1);
}

CASE(a_call_to_data_faults_there)
{
    expected_pc = map_pages(PAGE, PROT_READ);
    handle(SIGSEGV, leave_bad_call, 0);
    FOR_MS(30) {
        compute(20);
        if (!sigsetjmp(escape, 1))
            ((void (*)(void))expected_pc)();
    }
}

HANDLER(check_full_mask)
{
    sigset_t *interrupted = &((ucontext_t *)context)->uc_sigmask;
    CHECK(REGISTER(context, RCX) == REGISTER(context, RIP)); /* as after any system call */
    compute(20);
    CHECK(is_blocked(SIGURG) && is_blocked(SIGHUP) && !sigismember(interrupted, SIGURG));
    if (received++ % 2)
        siglongjmp(escape, 1);
}

CASE(a_handlers_mask_ends_with_it)
{
    struct sigaction action = {.sa_sigaction = check_full_mask, .sa_flags = SA_SIGINFO};
    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    FOR_MS(40) {
        if (!sigsetjmp(escape, 1))
            raise(SIGUSR1);
        CHECK(!is_blocked(SIGURG) && !is_blocked(SIGHUP));
    }
}

CASE(jumps_restore_the_mask)
{
    FOR_MS(30) {
        if (!sigsetjmp(escape, 1)) {
            change_mask(SIG_BLOCK, 0);
            siglongjmp(escape, 1);
        }
        CHECK(!is_blocked(SIGURG));
        change_mask(SIG_BLOCK, 0);
        if (!sigsetjmp(escape, 1)) {
            change_mask(SIG_UNBLOCK, 0);
            siglongjmp(escape, 1);
        }
        CHECK(is_blocked(SIGURG));
        change_mask(SIG_UNBLOCK, 0);
    }
}

HANDLER(block_on_return)
{
    sigaddset(&((ucontext_t *)context)->uc_sigmask, SIGUSR2);
    change_mask(SIG_BLOCK, SIGURG);
}

CASE(the_mask_after_a_handler_is_its_contexts)
{
    handle(SIGUSR1, block_on_return, 0);
    raise(SIGUSR1);
    CHECK(is_blocked(SIGUSR2) && !is_blocked(SIGURG));
}

static void count_plainly(int number)
{
    received += number > 0;
}

static int flags_of(int number)
{
    struct sigaction action;
    CHECK(sigaction(number, NULL, &action) == 0);
    return action.sa_flags & (SA_RESTART | SA_RESETHAND | SA_NODEFER | SA_ONSTACK | SA_SIGINFO);
}

CASE(older_interfaces_keep_their_meaning)
{
    CHECK(signal(SIGUSR1, count_plainly) == SIG_DFL && flags_of(SIGUSR1) == SA_RESTART);
    CHECK(siginterrupt(SIGUSR1, 1) == 0 && flags_of(SIGUSR1) == 0);
    CHECK(signal(SIGUSR1, count_plainly) == count_plainly && flags_of(SIGUSR1) == 0);
    CHECK(siginterrupt(SIGUSR1, 0) == 0 && flags_of(SIGUSR1) == SA_RESTART);
    CHECK(sigset(SIGUSR1, SIG_HOLD) == count_plainly && is_blocked(SIGUSR1));
    CHECK(sigset(SIGUSR1, SIG_IGN) == SIG_HOLD && !is_blocked(SIGUSR1));
    CHECK(signal(SIGKILL, SIG_IGN) == SIG_ERR && signal(NSIG, SIG_IGN) == SIG_ERR);
    CHECK(signal(SIGUSR1, SIG_ERR) == SIG_ERR && errno == EINVAL);
    FOR_MS(40) {
        received = 0;
        sysv_signal(SIGUSR2, count_plainly);
        signal(SIGURG, count_plainly);
        raise(SIGUSR2);
        CHECK(received == 1 && signal(SIGUSR2, SIG_IGN) == SIG_DFL);
    }
}

HANDLER(take_in_order)
{
    CHECK(info->si_code == SI_QUEUE && info->si_value.sival_int == received++);
}

CASE(queued_signals_keep_their_order_and_values)
{
    handle(SIGRTMIN, take_in_order, 0);
    FOR_MS(30) {
        received = 0;
        change_mask(SIG_BLOCK, SIGRTMIN);
        for (int i = 0; i < 8; i++)
            CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i}) == 0);
        change_mask(SIG_UNBLOCK, SIGRTMIN);
        CHECK(received == 8);
    }
}

HANDLER(write_third_time)
{
    if (++received == 3)
        CHECK(write(pipe_ends[1], "", 1) == 1);
}

CASE(calls_restart_only_when_asked)
{
    char byte;
    CHECK(pipe(pipe_ends) == 0);
    for (int round = 0; round < 20; round++) {
        received = 0;
        handle(SIGALRM, write_third_time, SA_RESTART);
        alarm_every(400);
        CHECK(read(pipe_ends[0], &byte, 1) == 1);
        handle(SIGALRM, count, 0);
        CHECK(read(pipe_ends[0], &byte, 1) == -1 && errno == EINTR);
        alarm_every(0);
        compute_ms(1);
    }
}

HANDLER(check_waiting_mask)
{
    CHECK(is_blocked(SIGHUP) && !is_blocked(SIGUSR2));
    received++;
}

CASE(a_handler_inherits_the_mask_of_a_wait)
{
    sigset_t during = set_of(SIGHUP);
    handle(SIGUSR1, check_waiting_mask, 0);
    change_mask(SIG_BLOCK, 0);
    FOR_MS(40) {
        received = 0;
        raise(SIGUSR1);
        compute(50);
        CHECK(sigsuspend(&during) == -1 && received == 1);
        raise(SIGUSR1);
        CHECK(ppoll(NULL, 0, NULL, &during) == -1 && received == 2);
        CHECK(is_blocked(SIGUSR2) && is_blocked(SIGURG));
    }
}

CASE(nothing_else_is_ever_pending)
{
    sigset_t all = set_of(0), pending;
    struct signalfd_siginfo info;
    change_mask(SIG_BLOCK, 0);
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    FOR_MS(40) {
        compute(50);
        CHECK(sigpending(&pending) == 0 && !sigismember(&pending, SIGURG));
        raise(SIGUSR1);
        CHECK(read(fd, &info, sizeof info) == sizeof info && info.ssi_signo == SIGUSR1);
        CHECK(read(fd, &info, sizeof info) == -1 && errno == EAGAIN);
    }
}

static void *volatile outer_return;

HANDLER(unwind_past_interruption)
{
    void *frames[32];
    int depth = backtrace(frames, 32), found = 0;
    for (int i = 0; i < depth; i++)
        found += frames[i] == outer_return;
    CHECK(found == 1);
    received++;
}

__attribute__((noinline)) static void compute_under_alarms(void)
{
    outer_return = __builtin_return_address(0);
    received = 0;
    alarm_every(700);
    while (received < 60)
        compute(50);
    alarm_every(0);
}

CASE(a_handler_can_unwind_through_the_interruption)
{
    backtrace((void *[1]){0}, 1); /* loads the unwinder */
    handle(SIGALRM, unwind_past_interruption, 0);
    compute_under_alarms();
    CHECK(received >= 60);
}

HANDLER(compute_long)
{
    volatile long canary[64];
    for (int i = 0; i < 64; i++)
        canary[i] = i;
    compute_ms(10);
    for (int i = 0; i < 64; i++)
        CHECK(canary[i] == i);
}

/* As a language runtime does that has no use for the C library. */
CASE(a_handler_set_by_system_call_runs_undisturbed)
{
    struct {
        void *handler;
        unsigned long flags;
        void *restorer;
        uint64_t mask;
    } action;
    handle(SIGUSR1, count, 0);
    CHECK(syscall(SYS_rt_sigaction, SIGUSR1, NULL, &action, sizeof action.mask) == 0);
    action.handler = (void *)compute_long;
    action.flags |= SA_ONSTACK;
    action.mask = 0;
    CHECK(syscall(SYS_rt_sigaction, SIGUSR1, &action, NULL, sizeof action.mask) == 0);
    for (int round = 0; round < 4; round++) {
        change_mask(SIG_BLOCK, SIGUSR1);
        raise(SIGUSR1);
        compute_ms(3);
        change_mask(SIG_UNBLOCK, SIGUSR1);
    }
}
