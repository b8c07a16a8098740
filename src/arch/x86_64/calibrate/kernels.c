#include "arch/x86_64/calibrate/kernels.h"

#include "base/random.h"

enum { LINE_BYTES = 64 };

#if defined(__x86_64__)

#define VECTOR_REGISTERS                                                                           \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",       \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

/* Assembler text that is repeated with \n standing for each of the numbers. */
#define FOR_EACH(numbers, text) ".irp n," numbers "\n" text "\n.endr\n"

/* Two units with a latency of 7 cycles, or four with 3, need no more independent chains than 14. */
enum { CHAINS = 14 };
#define EVEN "0,2,4,6,8,10,12"
#define ODD "1,3,5,7,9,11,13"
#define ALL EVEN "," ODD

/* Some dividers finish early on round numbers. This one is so near to 1 that millions of products
 * and quotients stay normal numbers, which are the only ones that run at full speed. */
static const _Alignas(64) double OPERANDS[8] = {1.0000000123, 1.0000000123, 1.0000000123,
                                                1.0000000123, 1.0000000123, 1.0000000123,
                                                1.0000000123, 1.0000000123};

#define LOOP(load, body, after)                                                                    \
    __asm__ volatile(FOR_EACH(ALL ",14,15", load) ".p2align 6\n1:\n" body "dec %0\njnz 1b\n" after \
                     : "+r"(rounds)                                                                \
                     : "m"(OPERANDS)                                                               \
                     : VECTOR_REGISTERS, "rax", "rcx", "rdx", "rsi", "cc")
#define SSE_LOOP(body) LOOP("movapd %1, %%xmm\\n", body, "")
#define AVX_LOOP(size, body) LOOP("vmovapd %1, %%" size "mm\\n", body, "vzeroupper")
#define SSE(name) name " %%xmm15, %%xmm\\n"
#define AVX(name, size) name " %%" size "mm15, %%" size "mm\\n, %%" size "mm\\n"
#define FUSED(name, size) name " %%" size "mm15, %%" size "mm14, %%" size "mm\\n"

#define PAIRS(even, odd) FOR_EACH(EVEN, even) FOR_EACH(ODD, odd)

#define AT_EACH_WIDTH(even, odd)                                                                   \
    do {                                                                                           \
        if (bits == 64)                                                                            \
            SSE_LOOP(PAIRS(SSE(even "sd"), SSE(odd "sd")));                                        \
        else if (bits == 128)                                                                      \
            SSE_LOOP(PAIRS(SSE(even "pd"), SSE(odd "pd")));                                        \
        else if (bits == 256)                                                                      \
            AVX_LOOP("y", PAIRS(AVX("v" even "pd", "y"), AVX("v" odd "pd", "y")));                 \
        else                                                                                       \
            AVX_LOOP("z", PAIRS(AVX("v" even "pd", "z"), AVX("v" odd "pd", "z")));                 \
    } while (0)

static void run_fused(unsigned bits, uint64_t rounds)
{
    if (bits == 64)
        AVX_LOOP("x", FOR_EACH(ALL, FUSED("vfmadd231sd", "x")));
    else if (bits == 128)
        AVX_LOOP("x", FOR_EACH(ALL, FUSED("vfmadd231pd", "x")));
    else if (bits == 256)
        AVX_LOOP("y", FOR_EACH(ALL, FUSED("vfmadd231pd", "y")));
    else
        AVX_LOOP("z", FOR_EACH(ALL, FUSED("vfmadd231pd", "z")));
}

static void run_plain(unsigned bits, uint64_t rounds)
{
    AT_EACH_WIDTH("add", "mul");
}

static void run_divide(unsigned bits, uint64_t rounds)
{
    AT_EACH_WIDTH("div", "div");
}

double mt_run_kernel(enum mt_kernel kernel, unsigned bits, uint64_t rounds)
{
    enum { MIXED = 6 }; /* instructions in each repetition of MT_KERNEL_ISSUE */
    double instructions = (double)rounds * CHAINS;
    switch (kernel) {
    case MT_KERNEL_FUSED:
        run_fused(bits, rounds);
        break;
    case MT_KERNEL_PLAIN:
        run_plain(bits, rounds);
        break;
    case MT_KERNEL_DIVIDE:
        run_divide(bits, rounds);
        break;
    case MT_KERNEL_ISSUE:
        SSE_LOOP(FOR_EACH(ALL, "lea 1(%0), %%rax\nlea 2(%0), %%rcx\nlea 3(%0), %%rdx\n"
                               "mov %1, %%rsi\nmovaps %%xmm15, %%xmm\\n\nxorps %%xmm14, %%xmm\\n"));
        return instructions * MIXED;
    case MT_KERNEL_INTEGER_CHAIN:
        SSE_LOOP(FOR_EACH(ALL, "add %0, %%rax"));
        break;
    case MT_KERNEL_ADD_CHAIN:
        SSE_LOOP(FOR_EACH(ALL, "addsd %%xmm15, %%xmm0"));
        break;
    case MT_KERNEL_MULTIPLY_CHAIN:
        SSE_LOOP(FOR_EACH(ALL, "mulsd %%xmm15, %%xmm0"));
        break;
    case MT_KERNEL_DIVIDE_CHAIN:
        SSE_LOOP(FOR_EACH(ALL, "divsd %%xmm15, %%xmm0"));
        break;
    }
    return instructions;
}

/* Each trip moves 8 registers. The loads come first, so that no store holds one up. */
#define EIGHT "0,1,2,3,4,5,6,7"
#define SWEEP(move, name, size, stores, after)                                                     \
    __asm__ volatile(                                                                              \
        "2: mov %1, %%rax\n.p2align 6\n1:\n" FOR_EACH(                                             \
            EIGHT,                                                                                 \
            move " \\n*" size "(%%rax), %%" name                                                   \
                 "\\n") ".if " stores                                                              \
                        "\n" FOR_EACH(                                                             \
                            EIGHT, move                                                            \
                            " %%" name "\\n, \\n*" size                                            \
                            "(%%rax)") ".endif\n"                                                  \
                                       "add $8*" size                                              \
                                       ", %%rax\ncmp %2, %%rax\njb 1b\ndec %0\njnz 2b\n" after     \
        : "+&r"(rounds)                                                                            \
        : "r"(data), "r"((char *)data + bytes)                                                     \
        : VECTOR_REGISTERS, "rax", "cc", "memory")
#define SWEEP_AT_EACH_WIDTH(stores)                                                                \
    do {                                                                                           \
        if (bits == 64)                                                                            \
            SWEEP("movsd", "xmm", "8", stores, "");                                                \
        else if (bits == 128)                                                                      \
            SWEEP("movapd", "xmm", "16", stores, "");                                              \
        else if (bits == 256)                                                                      \
            SWEEP("vmovapd", "ymm", "32", stores, "vzeroupper");                                   \
        else                                                                                       \
            SWEEP("vmovapd", "zmm", "64", stores, "vzeroupper");                                   \
    } while (0)

void mt_sweep(void *data, size_t bytes, bool update, unsigned bits, uint64_t rounds)
{
    if (update)
        SWEEP_AT_EACH_WIDTH("1");
    else
        SWEEP_AT_EACH_WIDTH("0");
}

#else

/* Other CPUs have no name (processor.h), and are never calibrated. */
double mt_run_kernel(enum mt_kernel kernel, unsigned bits, uint64_t rounds)
{
    (void)kernel, (void)bits, (void)rounds;
    __builtin_trap();
}

void mt_sweep(void *data, size_t bytes, bool update, unsigned bits, uint64_t rounds)
{
    (void)data, (void)bytes, (void)update, (void)bits, (void)rounds;
    __builtin_trap();
}

#endif

void **mt_chase(void **at, uint64_t steps)
{
    for (; steps; steps--)
        at = *(void *volatile *)at;
    return at;
}

void mt_pick_at_random(const void *data, size_t bytes, uint64_t steps, uint64_t seed)
{
    /* Squaring a counter scatters it at less cost than a generator that waits for its last value.
     */
    const volatile char *first = data;
    for (uint64_t lines = bytes / LINE_BYTES; steps; steps--) {
        seed += MT_GOLDEN_RATIO_64;
        (void)first[((seed * seed >> 32) * lines >> 32) * LINE_BYTES];
    }
}
