/* OpenMP threads fill a shared histogram using atomics, a lock cmpxchg spin lock and a
 * 16-byte compare-and-swap, with barriers between the phases. No update may be lost. */
#include "job.h"

#include <omp.h>
#include <sched.h>

enum { ROUNDS = 4, THREADS = 3, ITEMS = 320000, BINS = 16 };
static unsigned long histogram[BINS];
static volatile unsigned long locked_count;
static double weight;
static unsigned __int128 pair;
static int lock;

static void acquire(int *word)
{
    for (int spins = 1; !__sync_bool_compare_and_swap(word, 0, 1); spins++) {
        __builtin_ia32_pause();
        if (spins % 64 == 0)
            sched_yield();
    }
}

/* Adds 1 to the low half and 2 to the high half in a single step. */
static void advance_pair(void)
{
    const unsigned __int128 step = (unsigned __int128)2 << 64 | 1;
    unsigned __int128 guess = 0, seen;
    while ((seen = __sync_val_compare_and_swap(&pair, guess, guess + step)) != guess)
        guess = seen;
}

int main(int argc, char **argv)
{
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    CHECK(provided >= MPI_THREAD_FUNNELED);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    unsigned long sum = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : sum)
    for (unsigned long round = 1; round <= ROUNDS; round++) {
#pragma omp for schedule(dynamic, 500) nowait
        for (int i = 0; i < ITEMS; i++) {
#pragma omp atomic
            histogram[(i * 7 + rank) % BINS]++;
#pragma omp atomic
            weight += 0.5;
            if (i % 4 == 0) {
                acquire(&lock);
                locked_count++;
                __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
                advance_pair();
            }
            sum += i ^ round;
        }
#pragma omp barrier
        unsigned long done = round * ITEMS;
        for (int bin = 0; bin < BINS; bin++)
            CHECK(histogram[bin] == done / BINS);
        CHECK(weight == 0.5 * done && locked_count == done / 4);
        CHECK((unsigned long)pair == done / 4 && (unsigned long)(pair >> 64) == done / 2);
#pragma omp barrier
    }

    return finish_job(sum);
}
