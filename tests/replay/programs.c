/* Most of these follow the real workloads of tests/programs/accuracy. No size is a power of two,
 * unless that is the point, since such a size lies on the edge between two bins. */
#include "programs.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

enum { STACK, WORDS_PER_LINE = 8 };

static uint64_t below(uint64_t *seed, uint64_t limit)
{
    return mt_random(seed) % limit;
}

static void sweep(struct trace *trace, unsigned site, unsigned object, uint64_t words,
                  uint64_t step)
{
    for (uint64_t word = 0; word < words; word += step)
        trace_add(trace, site, object, word);
}

/* One load from each cache line of 48 MiB. */
static void stream(struct trace *trace)
{
    trace->access_ns = 4;
    sweep(trace, 1, 1, 6 << 20, WORDS_PER_LINE);
}

static void gather_words(struct trace *trace, unsigned site, uint64_t words, uint64_t count)
{
    uint64_t seed = words;
    while (count--)
        trace_add(trace, site, 1, below(&seed, words));
}

/* Random words of 6 MiB, so slowly that only watchpoints reach the usual reuse. */
static void gather(struct trace *trace)
{
    trace->access_ns = 40;
    gather_words(trace, 1, 3 << 18, 3 << 20);
}

/* A fast loop within a small cache, then a slow one over everything. */
static void phases(struct trace *trace)
{
    trace->access_ns = 0.4;
    for (int pass = 0; pass < 190; pass++)
        sweep(trace, 1, 2, 12288, 2);
    trace->access_ns = 2;
    gather_words(trace, 11, 3 << 16, 5 << 17);
}

/* Jacobi's iteration with seven points, between two grids. */
static void stencil(struct trace *trace)
{
    const int64_t side = 58, plane = side * side,
                  offsets[] = {0, -1, 1, -side, side, -plane, plane};
    trace->access_ns = 0.4;
    for (unsigned from = 1; from <= 2; from++)
        for (int64_t at = plane; at < plane * (side - 1); at++) {
            for (unsigned i = 0; i < MT_LENGTH(offsets); i++)
                trace_add(trace, 1 + i, from, (uint64_t)(at + offsets[i]));
            trace_add(trace, 8, 3 - from, (uint64_t)at);
        }
}

/* A step of a conjugate gradient solver, on a matrix whose entries lie mostly in a band. A quarter
 * of the time goes to MPI. */
static void sparse(struct trace *trace)
{
    enum { VALUES = 1, COLUMNS, P, Q, X, R, ROWS = 36000, PER_ROW = 12 };
    uint64_t seed = 1;
    trace->access_ns = 0.9;
    for (uint64_t row = 0; row < ROWS; row++) {
        for (uint64_t i = row * PER_ROW; i < (row + 1) * PER_ROW; i++) {
            trace_add(trace, 1, VALUES, i);
            trace_add(trace, 2, COLUMNS, i / 2);
            trace_add(trace, 3, P, (row + below(&seed, i % 6 ? 3000 : ROWS)) % ROWS);
        }
        trace_add(trace, 4, Q, row);
    }
    trace->access_ns = 0.35;
    static const unsigned loops[][4] = {{P, Q}, {X, P, R, Q}, {R, P}};
    for (unsigned loop = 0; loop < MT_LENGTH(loops); loop++)
        for (uint64_t row = 0; row < ROWS; row++)
            for (unsigned i = 0; i < 4 && loops[loop][i]; i++)
                trace_add(trace, 11 + 10 * loop + i, loops[loop][i], row);
    trace->mpi_ns = 4.4e5 * trace->scale;
}

/* NOLINTNEXTLINE(misc-no-recursion): the recursion is what makes the pattern */
static void transform(struct trace *trace, uint64_t to, uint64_t from, uint64_t size, uint64_t step)
{
    enum { IN = 1, OUT, ROOTS };
    uint64_t radix = size % 2 ? 3 : 2, part = size / radix;
    trace_add(trace, 1, STACK, 8 * mt_bit_length(size));
    if (size == 1) {
        trace_add(trace, 2, IN, 2 * from);
        trace_add(trace, 3, OUT, 2 * to);
        return;
    }
    for (uint64_t i = 0; i < radix; i++)
        transform(trace, to + i * part, from + i * step, part, step * radix);
    for (uint64_t k = 0; k < part; k++)
        for (uint64_t i = 0; i < radix; i++) {
            trace_add(trace, 11, OUT, 2 * (to + k + i * part));
            trace_add(trace, 12, ROOTS, 2 * i * k * step);
            trace_add(trace, 13, STACK, i);
            trace_add(trace, 14, OUT, 2 * (to + k + i * part));
        }
}

/* A recursive Fourier transform. Its reuse spreads over every bin up to the size of its data. */
static void fourier(struct trace *trace)
{
    trace->access_ns = 1.2;
    transform(trace, 0, 0, 3 << 14, 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): as above */
static void merge_sort(struct trace *trace, uint64_t first, uint64_t count, uint64_t *seed)
{
    enum { KEYS = 1, SPARE };
    uint64_t next[2] = {first, first + count / 2}, end[2] = {next[1], first + count};
    if (count < 2)
        return;
    merge_sort(trace, first, count / 2, seed);
    merge_sort(trace, next[1], count - count / 2, seed);
    trace->access_ns = 2;
    for (uint64_t out = 0; out < count; out++) {
        unsigned side = next[0] == end[0] || (next[1] < end[1] && below(seed, 2));
        trace_add(trace, 1, STACK, 0);
        trace_add(trace, 2 + side, KEYS, next[side]++);
        trace_add(trace, 4, SPARE, out);
    }
    trace->access_ns = 0.5;
    for (uint64_t at = 0; at < count; at += 4) {
        trace_add(trace, 11, SPARE, at);
        trace_add(trace, 12, KEYS, first + at);
    }
}

/* A merge sort as in the C library: slow merges, each followed by a quick copy. */
static void sort(struct trace *trace)
{
    uint64_t seed = 1;
    merge_sort(trace, 0, 49152, &seed);
}

/* Molecular dynamics as in LAMMPS. The force loop takes most of the time and seldom misses. The
 * short loops over all atoms take a fiftieth of it, and make a good part of the misses. */
static void molecules(struct trace *trace)
{
    enum { X = 1, V, F, LISTS, BINS, ATOMS = 4000, NEIGHBOURS = 36, STEPS = 4 };
    for (int step = 0; step <= STEPS; step++) {
        uint64_t seed = 1;
        bool builds_lists = step == STEPS;
        unsigned loop = builds_lists ? 40 : 0;
        trace->access_ns = builds_lists ? 1 : 1.6;
        for (uint64_t i = 0; i < (uint64_t)ATOMS * NEIGHBOURS; i++) {
            uint64_t atom =
                (i / NEIGHBOURS + below(&seed, 24) + 20 * below(&seed, 3) + 300 * below(&seed, 3)) %
                ATOMS;
            trace_add(trace, loop + 1, LISTS, i / 2);
            trace_add(trace, loop + 2, X, 3 * atom);
            trace_add(trace, loop + 3, X, 3 * atom + 2);
            trace_add(trace, loop + 4, STACK, i % 5);
            trace_add(trace, loop + 5, builds_lists ? BINS : F, builds_lists ? atom / 2 : 3 * atom);
        }
        trace->access_ns = 0.35;
        for (uint64_t word = 0; !builds_lists && word < 3UL * ATOMS; word++) {
            trace_add(trace, 11, F, word);
            trace_add(trace, 12, V, word);
            trace_add(trace, 13, X, word);
        }
        if (!builds_lists)
            sweep(trace, 21, F, 3UL * ATOMS, 4);
    }
}

/* Two loops take turns on one large array, between two phases on small ones. */
static void turns(struct trace *trace)
{
    trace->access_ns = 0.4;
    for (int pass = 0; pass < 150; pass++)
        sweep(trace, 1, 3, 2400, 1);
    trace->access_ns = 3;
    sweep(trace, 11, 2, 720000, WORDS_PER_LINE);
    trace->access_ns = 1.5;
    gather_words(trace, 21, 96000, 200000);
    trace->access_ns = 3;
    sweep(trace, 31, 2, 720000, WORDS_PER_LINE);
}

/* A transposition whose rows are 4 KiB long, so that a column lies in one set of the first cache.
 */
static void transpose(struct trace *trace)
{
    enum { ROW = 512, ROWS = 300 };
    trace->access_ns = 2;
    for (uint64_t column = 0; column < ROW; column++)
        for (uint64_t row = 0; row < ROWS; row++) {
            trace_add(trace, 1, 1, row * ROW + column);
            trace_add(trace, 2, 2, column * ROWS + row);
        }
}

// clang-format off
const struct program programs[] = {
    {"stream", stream, 8},
    {"gather", gather, 8},
    {"phases", phases, 8},
    {"stencil", stencil, 8},
    {"sparse", sparse, 8},
    {"fourier", fourier, 8},
    {"sort", sort, 8},
    {"molecules", molecules, 8},
    {"turns", turns, 8},
    {"transpose", transpose, 8},
    {"large-gather", gather, 40},
    {"large-phases", phases, 100},
    {"large-sparse", sparse, 100},
    {"large-molecules", molecules, 64},
    {"large-turns", turns, 100},
};
// clang-format on
const size_t program_count = MT_LENGTH(programs);

void program_trace(const char *name, struct trace *trace)
{
    size_t i = 0;
    while (strcmp(programs[i].name, name) != 0)
        if (++i == program_count)
            abort();
    trace_open(trace, programs[i].scale);
    programs[i].write_round(trace);
    trace_finish(trace);
}
