/* Short MPI programs, chosen by the argument. Our own functions are found at run time, so that the
 * library can be preloaded. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <memtrace.h>
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define OURS(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))

static int rank, size;
static double out[200], in[200];

static void barriers(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Barrier(WORLD); /* barrier */
}

/* Each rank sends 8, 16 and 800 bytes to the next, through a communicator in reverse order. */
static void ring(void)
{
    MPI_Comm reversed;
    PMPI_Comm_split(WORLD, 0, -rank, &reversed);
    int self = size - 1 - rank, next = (self + size - 1) % size;
    for (const int *count = (const int[]){1, 2, 100, 0}; *count; count++) {
        MPI_Request request;
        MPI_Irecv(in, 200, MPI_DOUBLE, MPI_ANY_SOURCE, 0, reversed, &request); /* receive */
        MPI_Send(out, *count, MPI_DOUBLE, next, 0, reversed);                  /* send */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(in, 4, MPI_DOUBLE, 0, WORLD);
    MPI_Reduce(out, in, 3, MPI_DOUBLE, MPI_SUM, 0, WORLD);
    MPI_Wtime();
    barriers(2);
}

/* A freed communicator's handle returns with its ranks in another order. */
static void reused_handles(void)
{
    for (int sign = 1; sign >= -1; sign -= 2) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, 0, sign * rank, &comm);
        int first = sign > 0 ? 0 : size - 1;
        if (rank == 1)
            MPI_Send(out, 2 + sign, MPI_DOUBLE, 0, 0, comm);
        if (rank == first)
            MPI_Recv(in, 3, MPI_DOUBLE, 1, 0, comm, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
    }
}

/* The time in MPI rises with the rank, but for rank 0, which is second. */
static void uneven(void)
{
    int place = rank < 2 ? 1 - rank : rank;
    usleep(200000 * (size - 1 - place));
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

static void controlled(void)
{
    barriers(1);
    MPI_Pcontrol(1);
    barriers(2);
    MPI_Pcontrol(0);
    barriers(4);
    usleep(200000);
    OURS(mpitrace_summary_start)();
    barriers(8);
    OURS(mpitrace_summary_stop)();
    barriers(16);
    usleep(1000000);
}

static void traced(void)
{
    barriers(1);
    MPI_Pcontrol(101);
    barriers(2);
    MPI_Pcontrol(100);
    barriers(4);
    OURS(mpitrace_trace_start)();
    barriers(8);
    OURS(mpitrace_trace_stop)();
    barriers(16);
}

/* For a window from 0.5 to 1.5 s. */
static void timed(void)
{
    barriers(1);
    usleep(600000);
    barriers(2);
    usleep(1000000);
    barriers(4);
    if (getenv("KILL"))
        raise(SIGKILL);
}

static void named(void)
{
    char name[32];
    barriers(1);
    OURS(HPM_Start)("outer");
    barriers(2);
    OURS(HPM_Start)("inner");
    barriers(4);
    OURS(HPM_Stop)("outer");
    barriers(8);
    OURS(HPM_Stop)("inner");
    for (int i = 0; i < 40; i++) {
        snprintf(name, sizeof name, "step %d\n", i % 20);
        OURS(mpitrace_Context_start)(name);
        MPI_Bcast(in, i % 20, MPI_DOUBLE, 0, WORLD);
        OURS(mpitrace_Context_stop)(name);
    }
}

/* The empty statement keeps each call from becoming a jump. */
static __attribute__((noinline)) void shared(void)
{
    MPI_Barrier(WORLD); /* shared */
    __asm__ volatile("");
}

static void stacks(void)
{
    shared(); /* first caller */
    for (volatile int i = 0; i < 3; i++)
        shared(); /* second caller */
    OURS(mpitrace_traceback)(&rank);
    __asm__ volatile("");
}

static void bad_call(void)
{
    barriers(1);
    MPI_Send(out, 1, MPI_DOUBLE, 77, 0, WORLD); /* bad call */
    __asm__ volatile("");
}

static void aborted(void)
{
    barriers(3);
    MPI_Abort(WORLD, 3);
}

static jmp_buf escape;

static void jump_out(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(escape, 1);
}

static void jumping_handler(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(escape))
        MPI_Comm_call_errhandler(WORLD, MPI_ERR_OTHER);
    barriers(5);
}

/* One rank polls a receive in three ways, partly in a region, and then sends to it. */
static void polling(void)
{
    int flag, index;
    MPI_Request request;
    MPI_Irecv(in, 200, MPI_DOUBLE, rank, 0, WORLD, &request);
    for (int i = 0; i < 200000; i++) {
        if (i == 150003)
            OURS(HPM_Start)("late");
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        MPI_Iprobe(rank, 1, WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Testany(1, &request, &index, &flag, MPI_STATUS_IGNORE);
        if (i == 199990)
            PMPI_Send(out, 7, MPI_DOUBLE, rank, 0, WORLD);
    }
    OURS(HPM_Stop)("late");
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Outlasts another job that starts with the same id. */
static void slow_step(void)
{
    fclose(fopen("began", "w"));
    while (access("go", F_OK) != 0)
        usleep(10000);
    barriers(9);
}

int main(int argc, char **argv)
{
#define SCENE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {SCENE(ring),     SCENE(reused_handles), SCENE(uneven),          SCENE(controlled),
                  SCENE(traced),   SCENE(timed),          SCENE(named),           SCENE(stacks),
                  SCENE(bad_call), SCENE(aborted),        SCENE(jumping_handler), SCENE(slow_step),
                  SCENE(polling)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run();
    if (rank == 0)
        puts("done");
    return MPI_Finalize();
}
