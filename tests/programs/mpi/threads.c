/* Threads that exchange messages at the same time, and complete requests that the main thread
 * posted. MPI hands the same request handles from one to another. 1 rank. */
#include "expect.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 5000 };

static MPI_Request handed[THREADS];

static void *exchange(void *argument)
{
    int self = (int)((MPI_Request *)argument - handed);
    MPI_Send(out, 1, MPI_DOUBLE, 0, THREADS + self, WORLD);
    MPI_Wait(&handed[self], MPI_STATUS_IGNORE);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Message message;
        /* Odd and even threads receive through different routines, so a mix-up would show. */
        if (self % 2)
            MPI_Irecv(in + 100 * self, 100, MPI_DOUBLE, 0, self, WORLD, &requests[0]);
        MPI_Isend(out, 1 + self, MPI_DOUBLE, 0, self, WORLD, &requests[1]);
        if (self % 2 == 0) {
            MPI_Mprobe(0, self, WORLD, &message, MPI_STATUS_IGNORE);
            MPI_Imrecv(in + 100 * self, 100, MPI_DOUBLE, &message, &requests[0]);
        }
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    begin(MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++) {
        CALL(8, MPI_Irecv, in + 500 + 10 * i, 10, MPI_DOUBLE, 0, THREADS + i, WORLD, &handed[i]);
        pthread_create(&threads[i], NULL, exchange, &handed[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(MPI_Send, THREADS, 8 * THREADS);
    EXPECT(MPI_Wait, THREADS, 0);
    EXPECT(MPI_Isend, THREADS * ROUNDS, 8 * (1 + 2 + 3 + 4) * ROUNDS);
    EXPECT(MPI_Irecv, 2 * ROUNDS, 8 * (2 + 4) * ROUNDS);
    EXPECT(MPI_Mprobe, 2 * ROUNDS, 0);
    EXPECT(MPI_Imrecv, 2 * ROUNDS, 8 * (1 + 3) * ROUNDS);
    EXPECT(MPI_Waitall, THREADS * ROUNDS, 0);
    return end();
}
