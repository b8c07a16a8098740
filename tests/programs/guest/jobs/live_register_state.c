/* Numerical kernels keep state where it is easy to disturb: in the red zone, the arithmetic
 * flags, the x87 stack, the rounding mode, the floating-point exception flags and errno. */
#include "job.h"

#include <errno.h>
#include <fenv.h>
#include <string.h>
#include <xmmintrin.h>

enum { ROUNDS = 9500, LIMBS = 256, TERMS = 256 };

/* A leaf function: the compiler keeps the whole window below the stack pointer. */
__attribute__((noipa, optimize("no-stack-protector"))) static unsigned long
window_sum(const unsigned long *values)
{
    volatile unsigned long window[14];
    unsigned long total = 0;
    for (int i = 0; i < 14; i++)
        window[i] = 0;
    for (int i = 0; i < LIMBS; i++)
        window[i % 14] += values[i];
    for (int i = 0; i < 14; i++)
        total += window[i];
    return total;
}

/* Multi-precision add and subtract: the carry stays live across loads, stores and the branch. */
#define LIMB_LOOP(name, instruction)                                                               \
    static void name(unsigned long *a, const unsigned long *b)                                     \
    {                                                                                              \
        long i = -LIMBS;                                                                           \
        __asm__ volatile("clc\n"                                                                   \
                         "1: mov (%2,%0,8), %%rax\n" instruction " %%rax, (%1,%0,8)\n"             \
                         "inc %0\n"                                                                \
                         "jnz 1b"                                                                  \
                         : "+&r"(i)                                                                \
                         : "r"(a + LIMBS), "r"(b + LIMBS)                                          \
                         : "rax", "cc", "memory");                                                 \
    }
LIMB_LOOP(add_limbs, "adc")
LIMB_LOOP(subtract_limbs, "sbb")

/* A signed maximum: the sign and overflow flags stay live across a store. */
static long running_maximum(const unsigned long *values, long *before)
{
    long best = values[0];
    for (int i = 0; i < LIMBS; i++)
        __asm__("cmp %2, %0; mov %0, %1; cmovl %2, %0"
                : "+&r"(best), "=m"(before[i])
                : "m"(values[i])
                : "cc");
    return best;
}

/* Exact only with the 64-bit significand of the x87 unit. */
__attribute__((noipa)) static long double extended_sum(const double *terms)
{
    long double total = 0x1p62L;
    for (int i = 0; i < TERMS; i++)
        total += terms[i];
    return total - 0x1p62L;
}

__attribute__((noipa)) static double rounded_sum(double total, const double *terms, double scale)
{
    for (int i = 0; i < TERMS; i++)
        total += terms[i] * scale;
    return total;
}

static void check_floating_point(const double *ones, int round)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    int mode = modes[round % 4];
    fesetround(mode);
    _MM_SET_FLUSH_ZERO_MODE(round % 3 ? _MM_FLUSH_ZERO_OFF : _MM_FLUSH_ZERO_ON);
    feclearexcept(FE_ALL_EXCEPT);
    unsigned control = _mm_getcsr();
    CHECK(extended_sum(ones) == TERMS && rounded_sum(1, ones, 1) == 1 + TERMS);
    CHECK(fetestexcept(FE_ALL_EXCEPT) == 0 && _mm_getcsr() == control);
    double drift = TERMS * 0x1p-52;
    CHECK(rounded_sum(1, ones, 0x1p-60) == (mode == FE_UPWARD ? 1 + drift : 1));
    CHECK(rounded_sum(-1, ones, -0x1p-60) == (mode == FE_DOWNWARD ? -1 - drift : -1));
    CHECK(fetestexcept(FE_ALL_EXCEPT) == FE_INEXACT && fegetround() == mode);
    fesetenv(FE_DFL_ENV);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    unsigned long a[LIMBS], b[LIMBS], reference[LIMBS], b_total = 0, sum = 0;
    unsigned __int128 carry = 0;
    long before[LIMBS], b_maximum = 0;
    double ones[TERMS];
    for (int i = 0; i < TERMS; i++)
        ones[i] = 1;
    for (int i = 0; i < LIMBS; i++) {
        a[i] = (i + 1 + rank) * 0x9e3779b97f4a7c15ul;
        b[i] = a[i] * a[i];
        carry = (carry >> 64) + a[i] + b[i];
        reference[i] = carry;
        b_total += b[i];
        b_maximum = (long)b[i] > b_maximum ? (long)b[i] : b_maximum;
    }

    volatile int *error = &errno;
    for (int round = 0; round < ROUNDS; round++) {
        *error = 1000 + round;
        CHECK(window_sum(b) == b_total);
        add_limbs(a, b);
        CHECK(memcmp(a, reference, sizeof a) == 0);
        subtract_limbs(a, b);
        CHECK(running_maximum(b, before) == b_maximum);
        check_floating_point(ones, round);
        CHECK(*error == 1000 + round);
        sum += a[round % LIMBS] ^ before[round % LIMBS];
    }

    return finish_job(sum);
}
