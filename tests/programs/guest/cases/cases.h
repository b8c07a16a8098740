/* A program of this folder runs its CASEs in turn, without MPI, and names each that passes. Given a
 * name, it runs only that one. */
#ifndef MT_TESTS_GUEST_CASES_H
#define MT_TESTS_GUEST_CASES_H

#include "../work.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum { PAGE = 4096 };

static struct {
    const char *name;
    void (*run)(void);
} cases[32];
static int case_count;

#define CASE(function)                                                                             \
    static void function(void);                                                                    \
    __attribute__((constructor(1000 + __LINE__))) static void add_##function(void)                 \
    {                                                                                              \
        cases[case_count].name = #function;                                                        \
        cases[case_count++].run = function;                                                        \
    }                                                                                              \
    static void function(void)

#define REGISTER(context, name) (((ucontext_t *)(context))->uc_mcontext.gregs[REG_##name])
#define HANDLER(name)                                                                              \
    static void name(__attribute__((unused)) int number, __attribute__((unused)) siginfo_t *info,  \
                     __attribute__((unused)) void *context)

static inline void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    CHECK(sigaction(number, &action, NULL) == 0);
}

/* 0 stands for every signal. */
static inline sigset_t set_of(int number)
{
    sigset_t set;
    if (number) {
        sigemptyset(&set);
        sigaddset(&set, number);
    } else {
        sigfillset(&set);
    }
    return set;
}

static inline void change_mask(int how, int number)
{
    sigset_t set = set_of(number);
    CHECK(pthread_sigmask(how, &set, NULL) == 0);
}

static inline bool is_blocked(int number)
{
    sigset_t set;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &set) == 0);
    return sigismember(&set, number);
}

/* 0 stops the alarms. */
static inline void alarm_every(long microseconds)
{
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

static inline void *map_pages(size_t size, int protection)
{
    void *pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    return pages;
}

/* With an inaccessible page below it. */
static inline stack_t map_stack(size_t size)
{
    char *guard = map_pages(PAGE + size, PROT_READ | PROT_WRITE);
    CHECK(mprotect(guard, PAGE, PROT_NONE) == 0);
    return (stack_t){.ss_sp = guard + PAGE, .ss_size = size};
}

static inline void reset_signals(void)
{
    alarm_every(0);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    change_mask(SIG_UNBLOCK, 0);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 0; i < case_count; i++) {
        if (argc > 1 && strcmp(argv[1], cases[i].name) != 0)
            continue;
        reset_signals();
        cases[i].run();
        printf("ok %s\n", cases[i].name);
    }
    return 0;
}

#endif
