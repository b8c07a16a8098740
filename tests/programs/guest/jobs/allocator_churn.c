/* Threads allocate, resize and free blocks of many sizes and hand them to one another.
 * Contents, alignment, usable sizes and errno must be what the C library promises. */
#include "job.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum { ROUNDS = 25000, THREADS = 4, SLOTS = 256 };
static _Atomic(size_t *) slots[SLOTS];
static volatile size_t too_large = SIZE_MAX - 8;

/* A block starts with its size and is filled with the low byte of that size. */
static size_t *stamp(size_t *block, size_t size)
{
    CHECK(block != NULL && (uintptr_t)block % 16 == 0 && malloc_usable_size(block) >= size);
    memset(block, (unsigned char)size, malloc_usable_size(block));
    *block = size;
    return block;
}

static void verify(const size_t *block, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)block;
    CHECK(bytes[sizeof *block] == (unsigned char)*block &&
          bytes[length - 1] == (unsigned char)*block);
}

static size_t *allocate(unsigned how, size_t size)
{
    void *block = NULL;
    size_t alignment = 32ul << size % 8;
    switch (how % 6) {
    case 0:
        block = calloc(size, 1);
        CHECK(block != NULL && ((char *)block)[0] == 0 && ((char *)block)[size - 1] == 0);
        break;
    case 1:
        CHECK(posix_memalign(&block, alignment, size) == 0 && (uintptr_t)block % alignment == 0);
        break;
    case 2:
        block = aligned_alloc(64, (size + 63) / 64 * 64);
        CHECK((uintptr_t)block % 64 == 0);
        break;
    case 3:
        block = realloc(stamp(realloc(NULL, size / 2), size / 2), size);
        CHECK(block != NULL);
        verify(block, size / 2);
        break;
    default:
        block = malloc(size);
    }
    return stamp(block, size);
}

static void check_refusals(void)
{
    void *untouched = NULL;
    size_t *block = stamp(malloc(100), 100);
    errno = 0;
    CHECK(malloc(too_large) == NULL && errno == ENOMEM);
    CHECK(calloc(too_large / 2, 4) == NULL);
    CHECK(realloc(block, too_large) == NULL);
    CHECK(posix_memalign(&untouched, 24, 100) == EINVAL && untouched == NULL);
    verify(block, 100);
    free(block);
}

static void *churn(void *seed)
{
    unsigned long state = (unsigned long)seed, bytes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        state = state * 6364136223846793005ul + 1442695040888963407ul;
        size_t size = 32 + (state >> 40) % (round % 2048 ? 1000 : 500000);
        size_t *old = atomic_exchange(&slots[(state >> 32) % SLOTS], allocate(state >> 24, size));
        if (old)
            verify(old, *old);
        errno = EDOM;
        free(old);
        CHECK(errno == EDOM);
        if (round % 10000 == 0)
            check_refusals();
        bytes += size;
    }
    return (void *)bytes;
}

int main(int argc, char **argv)
{
    slots[0] = allocate(0, 4000); /* Allocated before MPI_Init, freed later by some thread. */
    int rank, provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    CHECK(provided >= MPI_THREAD_FUNNELED);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    pthread_t threads[THREADS];
    unsigned long sum = 0;
    for (long t = 0; t < THREADS; t++)
        CHECK(pthread_create(&threads[t], NULL, churn, (void *)(rank * THREADS + t)) == 0);
    for (int t = 0; t < THREADS; t++) {
        void *bytes;
        CHECK(pthread_join(threads[t], &bytes) == 0);
        sum += (unsigned long)bytes;
    }
    for (int i = 0; i < SLOTS; i++)
        free(slots[i]);

    return finish_job(sum);
}
