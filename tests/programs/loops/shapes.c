/* Loops whose work is known. A tag names each one's first line. Build with -fno-tree-vectorize.
 *
 * Usage: shapes NAME ROUNDS */
#include <emmintrin.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

enum { COUNT = 1000, ROWS = 10, STEPS = 200000, LARGE = 4 << 20 };
static float x[COUNT], y[COUNT];
static double a[COUNT], b[COUNT];
static volatile double sink;

/* COUNT trips, each of 2 flops in single precision, 8 bytes loaded and 4 stored. */
APART static void axpy(void)
{
    for (int i = 0; i < COUNT; i++) /* tag:axpy */
        y[i] += 0.5F * x[i];        /* tag:axpy-body */
}

/* ROWS * COUNT / 2 trips of the inner loop, each of 2 flops on a vector of 128 bits. */
APART static void nest(void)
{
    for (volatile int row = 0; row < ROWS; row++) /* tag:outer */
        for (int i = 0; i < COUNT; i += 2)        /* tag:inner */
            _mm_storeu_pd(a + i, _mm_add_pd(_mm_loadu_pd(a + i), _mm_loadu_pd(b + i)));
}

/* STEPS trips of 2 flops and no access. Each needs the result of the one before. */
APART static void iterate(void)
{
    double z = sink;
    for (long i = 0; i < STEPS; i++) /* tag:iterate */
        z = z * 0.5 + 1;
    sink = z;
}

/* The same number of trips with no access, of which every fourth has a flop. */
APART static void branch(void)
{
    double z = sink;
    for (long i = 0; i < STEPS; i++) /* tag:branch */
        if (i % 4 == 0) {
            z += 1;
            __asm__ volatile("" : "+x"(z));
        }
    sink = z;
}

static inline double blend(double left, double right)
{
    return left / (1.5 + right * right);
}

/* Each element needs the one before, so it cannot be vectorised. */
APART static void recur(void)
{
    for (int i = 1; i < COUNT; i++)
        a[i] = blend(b[i] + 1, a[i - 1]);
}

APART static void stream(double *to, const double *from)
{
    for (long i = 0; i < LARGE; i += 2) /* tag:stream */
        _mm_storeu_pd(to + i, _mm_add_pd(_mm_loadu_pd(to + i), _mm_loadu_pd(from + i)));
}

static void all(void)
{
    axpy();
    nest();
    iterate();
    branch();
}

static void large(void)
{
    static double *arrays;
    if (!arrays && (arrays = malloc(2 * sizeof *arrays * LARGE)))
        memset(arrays, 0x3f, 2 * sizeof *arrays * LARGE);
    if (arrays)
        stream(arrays, arrays + LARGE);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } shapes[] = {
        {"all", all}, {"axpy", axpy}, {"iterate", iterate}, {"recur", recur}, {"large", large}};
    x[argc] = (float)(b[argc] = argc);
    for (size_t i = 0; argc > 2 && i < sizeof shapes / sizeof *shapes; i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            for (long round = strtol(argv[2], NULL, 10); round > 0; round--)
                shapes[i].run();
    return y[0] + a[0] < 0;
}
