/* Usage: heap_cost ROUNDS SIZE...
 * Times malloc and free as the program finds them, in turn with the C library's own, which no
 * preloaded library sees. Prints the median ratio of the rounds for each size. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_ROUNDS = 1000, PAIRS = 100000 };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* One function times both, so that they differ in nothing but where the calls lead. */
static __attribute__((noinline, noclone)) double pair_ns(void *(*get)(size_t), void (*put)(void *),
                                                         size_t size)
{
    double start = now_ns();
    for (int pair = 0; pair < PAIRS; pair++) {
        void *volatile block = get(size);
        put(block);
    }
    return (now_ns() - start) / PAIRS;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

int main(int argc, char **argv)
{
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    void *(*own_malloc)(size_t) = (void *(*)(size_t))dlsym(libc, "malloc");
    void (*own_free)(void *) = (void (*)(void *))dlsym(libc, "free");
    size_t rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    if (rounds < 1 || rounds > MOST_ROUNDS)
        return 2;
    for (int i = 2; i < argc; i++) {
        size_t size = strtoul(argv[i], NULL, 10);
        double native[MOST_ROUNDS], ratios[MOST_ROUNDS];
        for (size_t round = 0; round < rounds; round++) {
            native[round] = pair_ns(own_malloc, own_free, size);
            ratios[round] = pair_ns(malloc, free, size) / native[round];
        }
        printf("%6zu bytes: %5.1f ns natively, ratio %.2f\n", size, median(native, rounds),
               median(ratios, rounds));
    }
    return 0;
}
