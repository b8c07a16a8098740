/* Under MPI_THREAD_MULTIPLE, several threads per rank exchange halos on MPI_COMM_WORLD and
 * reduce on communicators of their own, all at the same time. */
#include "job.h"

#include <pthread.h>
#include <sched.h>

enum { ROUNDS = 40, THREADS = 3, CELLS = 512, HALOS = 8 };
struct worker {
    pthread_t thread;
    MPI_Comm comm;
    int id, rank;
    unsigned long sum;
};

/* Polls politely, as there may be more threads than cores. */
static void complete(int count, MPI_Request *requests)
{
    MPI_Status statuses[2 * HALOS];
    for (int done = 0; !done; sched_yield())
        CHECK(MPI_Testall(count, requests, &done, statuses) == MPI_SUCCESS);
}

static void *work(void *argument)
{
    struct worker *w = argument;
    unsigned long cells[CELLS] = {w->id}, out[HALOS], in[HALOS], both;
    MPI_Request requests[2 * HALOS];
    int peer = 1 - w->rank;
    for (int round = 0; round < ROUNDS; round++) {
        unsigned long value = 0;
        for (int h = 0; h < HALOS; h++) {
            value = relax(cells, CELLS, 50) >> 8;
            out[h] = value + w->rank;
            MPI_Irecv(&in[h], 1, MPI_UNSIGNED_LONG, peer, w->id, MPI_COMM_WORLD, &requests[2 * h]);
            MPI_Isend(&out[h], 1, MPI_UNSIGNED_LONG, peer, w->id, MPI_COMM_WORLD,
                      &requests[2 * h + 1]);
        }
        complete(2 * HALOS, requests);
        for (int h = 0; h < HALOS; h++)
            CHECK(in[h] - peer == out[h] - w->rank);
        MPI_Iallreduce(&value, &both, 1, MPI_UNSIGNED_LONG, MPI_SUM, w->comm, requests);
        complete(1, requests);
        CHECK(both == 2 * value);
        w->sum += both;
    }
    MPI_Barrier(w->comm);
    return NULL;
}

int main(int argc, char **argv)
{
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided >= MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    struct worker workers[THREADS];
    unsigned long sum = 0;
    for (int t = 0; t < THREADS; t++) {
        workers[t] = (struct worker){.id = t, .rank = rank};
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[t].comm);
    }
    for (int t = 0; t < THREADS; t++)
        CHECK(pthread_create(&workers[t].thread, NULL, work, &workers[t]) == 0);
    for (int t = 0; t < THREADS; t++) {
        CHECK(pthread_join(workers[t].thread, NULL) == 0);
        sum += workers[t].sum;
    }
    for (int t = 0; t < THREADS; t++)
        MPI_Comm_free(&workers[t].comm);

    return finish_job(sum);
}
