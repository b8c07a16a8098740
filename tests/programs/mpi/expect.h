/* Programs that say what their profile must hold. Each EXPECT writes "RANK ROUTINE CALLS BYTES" to
 * expected.RANK; matches_expectations, in mpi.bash, adds the lines up and compares. */
#ifndef MT_TESTS_EXPECT_H
#define MT_TESTS_EXPECT_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define EXPECT(routine, calls, bytes)                                                              \
    fprintf(expected, "%d %s %lld %lld\n", rank, #routine, (long long)(calls), (long long)(bytes))
/* Makes one call, which must count `bytes`. */
#define CALL(bytes, routine, ...) (EXPECT(routine, 1, bytes), routine(__VA_ARGS__))
#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

static int rank, size;
static FILE *expected;
static double out[1000], in[1000];

static void begin(int threading)
{
    char name[32];
    int provided;
    MPI_Init_thread(NULL, NULL, threading, &provided);
    CHECK(provided >= threading);
    PMPI_Comm_rank(WORLD, &rank);
    PMPI_Comm_size(WORLD, &size);
    snprintf(name, sizeof name, "expected.%d", rank);
    CHECK(expected = fopen(name, "w"));
}

static int end(void)
{
    fclose(expected);
    return MPI_Finalize();
}

#endif
