/* Spends half a second of CPU time in every kind of frame that a C compiler makes. */
#include <alloca.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SEPARATE __attribute__((noinline))

static volatile double sink;
static volatile int variable = 40;
static jmp_buf resume;

SEPARATE static void fill(volatile char *bytes, int count)
{
    for (int i = 0; i < count; i++)
        bytes[i] = (char)i;
}

SEPARATE static long recurse(long n)
{
    return n < 2 ? variable : recurse(n - 1) * 3 % 1001 + recurse(n - 2) * 5 % 1003;
}

SEPARATE static void large_frame(void)
{
    char bytes[70000];
    fill(bytes, 500);
}

SEPARATE static void variable_frame(void)
{
    fill(alloca(variable), variable);
    large_frame();
    sink = 1;
}

/* With both, GCC describes the frame by expressions. */
SEPARATE static void realigned_frame(void)
{
    _Alignas(128) char aligned[256];
    fill(alloca(variable), variable);
    fill(aligned, sizeof aligned);
    variable_frame();
    sink = 2;
}

static int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

SEPARATE static void use_library(void)
{
    char words[16][16];
    for (int i = 0; i < 16; i++)
        snprintf(words[i], sizeof words[i], "%g", sin(sink + i));
    qsort(words, 16, sizeof *words, compare);
    sink = strtod(words[0], NULL);
}

SEPARATE static void jump_back(void)
{
    fill(alloca(variable), variable);
    longjmp(resume, 1);
}

static void handler(int signal)
{
    sink = (double)recurse(signal);
    realigned_frame();
}

int main(void)
{
    static char signal_stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    while (clock() < CLOCKS_PER_SEC / 2) {
        sink = (double)recurse(14);
        realigned_frame();
        use_library();
        if (!setjmp(resume))
            jump_back();
        raise(SIGUSR1);
        raise(SIGUSR2);
    }
    return 0;
}
