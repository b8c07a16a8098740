/* Programs on which estimates are compared with the exact mode.
 * Usage: workloads NAME KIB SECONDS
 * After one round to warm up, the region "steady" runs whole rounds: one, and more until SECONDS of
 * CPU time have passed. KIB is about the size of the data. */
#include <complex.h>
#include <math.h>
#include <memtrace.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static size_t count; /* 8-byte words of data */
static uint64_t seed = 1;
static volatile double sink;

static size_t random_below(size_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)((seed >> 32) * limit >> 32);
}

static void *filled(size_t bytes)
{
    void *block = aligned_alloc(64, (bytes + 63) / 64 * 64);
    if (!block)
        abort();
    return memset(block, 0, bytes);
}

/* One load from each line. */
static void stream(void)
{
    static volatile uint64_t *words;
    words = words ? words : filled(8 * count);
    uint64_t sum = 0;
    for (size_t passes = 1 + (1 << 22) / count; passes; passes--)
        for (size_t i = 0, end = count; i < end; i += 8)
            sum += words[i];
    sink = (double)sum;
}

static void gather(void)
{
    static double *words;
    words = words ? words : filled(8 * count);
    double sum = 0;
    for (size_t left = count + (1 << 20); left; left--)
        sum += words[random_below(count)];
    sink = sum;
}

/* One cycle through all lines, in random order. */
static void chase(void)
{
    static size_t *next;
    size_t lines = count / 8, at = 0;
    if (!next) {
        next = filled(8 * count);
        for (size_t i = 1; i < lines; i++) {
            size_t earlier = random_below(i);
            next[8 * i] = next[8 * earlier];
            next[8 * earlier] = 8 * i;
        }
    }
    for (size_t left = lines; left; left--)
        at = next[at];
    sink = (double)at;
}

/* A fast loop within a small cache, then a slow one over everything. */
static void phases(void)
{
    enum { SMALL = 12288 };
    static volatile double small[SMALL];
    double sum = 0;
    for (size_t pass = 0; pass < count / 1024; pass++)
        for (size_t i = 0; i < SMALL; i += 2)
            sum += small[i];
    sink = sum;
    gather();
}

/* Jacobi's iteration with seven points. */
static void stencil(void)
{
    static double *grids[2];
    size_t side = (size_t)cbrt((double)count / 2), plane = side * side;
    for (int step = 0; step < 2; step++)
        grids[step] = grids[step] ? grids[step] : filled(8 * plane * side);
    for (int step = 0; step < 2; step++) {
        const double *from = grids[step];
        for (size_t i = plane; i < plane * (side - 1); i++)
            grids[!step][i] = (from[i] + from[i - 1] + from[i + 1] + from[i - side] +
                               from[i + side] + from[i - plane] + from[i + plane]) /
                              7;
    }
}

/* The product of two matrices, in the order that walks one by columns. */
static void matrix(void)
{
    static double *a, *b, *c;
    size_t side = (size_t)sqrt((double)count / 3);
    if (!a) {
        a = filled(8 * side * side);
        b = filled(8 * side * side);
        c = filled(8 * side * side);
    }
    for (size_t i = 0; i < side; i++)
        for (size_t j = 0; j < side; j++) {
            double sum = 0;
            for (size_t k = 0; k < side; k++)
                sum += a[i * side + k] * b[k * side + j];
            c[i * side + j] = sum;
        }
}

/* The steps of a conjugate gradient iteration, on a matrix whose entries lie mostly in a band. */
static void sparse(void)
{
    enum { PER_ROW = 12 };
    static double *values, *x, *r, *p, *q;
    static uint32_t *columns;
    size_t rows = count / (PER_ROW * 3 / 2 + 4);
    if (!values) {
        values = filled(8 * rows * PER_ROW);
        columns = filled(4 * rows * PER_ROW);
        x = filled(8 * rows), r = filled(8 * rows), p = filled(8 * rows), q = filled(8 * rows);
        for (size_t i = 0; i < rows * PER_ROW; i++)
            columns[i] = (uint32_t)((i / PER_ROW + random_below(i % 6 ? 3000 : rows)) % rows);
    }
    double curvature = 1, norm = 0;
    for (size_t row = 0; row < rows; row++) {
        double sum = 0;
        for (size_t i = row * PER_ROW; i < (row + 1) * PER_ROW; i++)
            sum += values[i] * p[columns[i]];
        q[row] = sum;
    }
    for (size_t i = 0; i < rows; i++)
        curvature += p[i] * q[i];
    for (size_t i = 0; i < rows; i++) {
        x[i] += p[i] / curvature;
        r[i] -= q[i] / curvature;
        norm += r[i] * r[i];
    }
    for (size_t i = 0; i < rows; i++)
        p[i] = r[i] + norm * p[i];
}

static void transform(double complex *to, const double complex *from, size_t size, size_t step,
                      const double complex *roots)
{
    size_t radix = size % 2 ? 3 : 2, part = size / radix;
    if (size == 1) {
        *to = *from;
        return;
    }
    for (size_t i = 0; i < radix; i++)
        transform(to + i * part, from + i * step, part, step * radix, roots);
    for (size_t k = 0; k < part; k++) {
        double complex terms[3];
        for (size_t i = 0; i < radix; i++)
            terms[i] = to[k + i * part] * roots[i * k * step];
        for (size_t j = 0; j < radix; j++) {
            to[k + j * part] = terms[0];
            for (size_t i = 1; i < radix; i++)
                to[k + j * part] += terms[i] * roots[i * j % radix * part * step];
        }
    }
}

/* A recursive Fourier transform, of three times a power of two points. */
static void fourier(void)
{
    static double complex *in, *out, *roots;
    size_t size = 3;
    while (12 * size <= count)
        size *= 2;
    if (!in) {
        in = filled(16 * size), out = filled(16 * size), roots = filled(16 * size);
        for (size_t i = 0; i < size; i++)
            roots[i] = cexp(-2 * acos(-1) * I * (double)i / (double)size);
    }
    transform(out, in, size, 1, roots);
}

/* A transposition between matrices whose side is a power of two, so that columns share cache sets.
 */
static void transpose(void)
{
    static double *from, *to;
    size_t side = 1;
    while (8 * side * side <= count)
        side *= 2;
    if (!from)
        from = filled(8 * side * side), to = filled(8 * side * side);
    for (size_t i = 0; i < side; i++)
        for (size_t j = 0; j < side; j++)
            to[i * side + j] = from[j * side + i];
}

/* An FFT in place, of a power of two points: the bit reversal, then the stages of butterflies. */
static void butterflies(void)
{
    static double complex *points, *roots;
    size_t size = 2;
    while (6 * size <= count)
        size *= 2;
    if (!points)
        points = filled(16 * size), roots = filled(8 * size);
    for (size_t i = 0, reversed = 0; i < size; i++) {
        double complex kept = points[i];
        points[i] = points[reversed];
        points[reversed] = kept;
        for (size_t bit = size / 2; bit && !((reversed ^= bit) & bit);)
            bit /= 2;
    }
    for (size_t half = 1; half < size; half *= 2)
        for (size_t start = 0; start < size; start += 2 * half)
            for (size_t k = 0; k < half; k++) {
                double complex turned = points[start + half + k] * roots[k * (size / 2 / half)];
                points[start + half + k] = points[start + k] - turned;
                points[start + k] += turned;
            }
}

static int compare(const void *left, const void *right)
{
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

/* The C library's qsort: calls, returns and copies. */
static void sort(void)
{
    static size_t *keys;
    keys = keys ? keys : filled(4 * count);
    for (size_t i = 0; i < count / 2; i++)
        keys[i] = random_below(count);
    qsort(keys, count / 2, sizeof *keys, compare);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*round)(void);
    } workloads[] = {{"stream", stream},       {"gather", gather},          {"chase", chase},
                     {"phases", phases},       {"stencil", stencil},        {"matrix", matrix},
                     {"sparse", sparse},       {"fourier", fourier},        {"sort", sort},
                     {"transpose", transpose}, {"butterflies", butterflies}};
    void (*round)(void) = NULL;
    for (size_t i = 0; argc == 4 && i < sizeof workloads / sizeof *workloads; i++)
        round = strcmp(argv[1], workloads[i].name) == 0 ? workloads[i].round : round;
    if (!round)
        return 2;
    count = strtoul(argv[2], NULL, 10) * 128;
    MPI_Init(&argc, &argv);
    round();
    long rounds = 0;
    double end = (double)clock() + strtod(argv[3], NULL) * CLOCKS_PER_SEC;
    HPM_Start("steady");
    for (; !rounds || (double)clock() < end; rounds++)
        round();
    HPM_Stop("steady");
    printf("%ld\n", rounds);
    return MPI_Finalize();
}
