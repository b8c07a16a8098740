/* Sparse kernels use AVX2 gathers and masked accesses whose disabled lanes point into an
 * inaccessible page; copies use rep movs and rep stos, also backwards with the direction flag set.
 */
#include "job.h"

#include <immintrin.h>
#include <sys/mman.h>

enum { ROUNDS = 4750, PAGE = 4096, N = 1021 };

/* Indices of N or more mark absent entries and must not be followed. */
static int gather_sum(const int *values, const int *indices)
{
    __m256i total = _mm256_setzero_si256(), zero = total, limit = _mm256_set1_epi32(N);
    for (int i = 0; i < N; i += 8) {
        __m256i index = _mm256_loadu_si256((const __m256i *)(indices + i));
        __m256i present = _mm256_cmpgt_epi32(limit, index);
        total =
            _mm256_add_epi32(total, _mm256_mask_i32gather_epi32(zero, values, index, present, 4));
    }
    int lanes[8], result = 0;
    _mm256_storeu_si256((__m256i *)lanes, total);
    for (int i = 0; i < 8; i++)
        result += lanes[i];
    return result;
}

static void masked_increment(int *values)
{
    __m256i lane = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), one = _mm256_set1_epi32(1);
    for (int i = 0; i < N; i += 8) {
        __m256i inside = _mm256_cmpgt_epi32(_mm256_set1_epi32(N - i), lane);
        __m256i loaded = _mm256_maskload_epi32(values + i, inside);
        _mm256_maskstore_epi32(values + i, inside, _mm256_add_epi32(loaded, one));
    }
}

static void fill(int *to, int value, size_t n)
{
    __asm__ volatile("rep stosl" : "+D"(to), "+c"(n) : "a"(value) : "memory");
}

static void copy(void *to, const void *from, size_t bytes)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

/* Moves n overlapping elements up by one, starting with the last. */
static void shift_up(int *values, size_t n)
{
    int *to = values + n, *from = to - 1;
    __asm__ volatile("std; rep movsl; cld" : "+D"(to), "+S"(from), "+c"(n) : : "memory", "cc");
}

/* Reverses with the direction flag set for the whole loop. */
static void reverse(int *to, const int *from, size_t n)
{
    from += n - 1;
    __asm__ volatile("std\n"
                     "1: lodsl; mov %%eax, (%0); add $4, %0; loop 1b\n"
                     "cld"
                     : "+r"(to), "+S"(from), "+c"(n)
                     :
                     : "rax", "memory", "cc");
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    char *page = mmap(NULL, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED && mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
    int *values = (int *)(page + PAGE) - N, *beyond = values + N;
    static int indices[N + 8], shifted[N + 1], reversed[N + 1];
    int present = 0, base = 0;
    for (int i = 0; i < N; i++)
        values[i] = i;
    for (int i = 0; i < N + 8; i++) {
        indices[i] = i >= N || i % 5 == rank ? N + i % 100 : i * 37 % N;
        present += indices[i] < N;
        base += indices[i] < N ? indices[i] : 0;
    }

    unsigned long sum = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        masked_increment(values);
        int gathered = gather_sum(values, indices);
        CHECK(gathered == base + round * present);
        fill(shifted, round - 1, N + 1);
        CHECK(shifted[N] == round - 1);
        copy(shifted, values, N * sizeof *values);
        copy(beyond, beyond, 0); /* An empty copy touches nothing. */
        shift_up(shifted, N);
        reverse(reversed, shifted, N + 1);
        for (int i = 0; i < N; i++)
            CHECK(reversed[i] == round + N - 1 - i);
        sum += gathered;
    }

    return finish_job(sum);
}
