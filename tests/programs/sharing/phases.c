/* Usage: phases ROUNDS SHARED REPEATS...
 * The pattern of ReuseTracker's benchmark, from its description. In each round, every thread goes
 * through five phases. A phase repeats two steps: it stores to SHARED lines that all threads use,
 * and sweeps a private array, with loads and stores in turn.
 *
 * It prints how many accesses fall in each bin of reuse distance, without those that found their
 * line invalidated. Which those were is up to the scheduler, so each store looks at who came last.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

/* Its bins end a tenth above its lengths of 1000, 2000 and so on. Ours end at 1024, 2048... */
enum { PHASES = 5, SHORTEST = 930, ALL_LINES = 31 * SHORTEST, BINS = 20 };

struct line {
    _Alignas(64) volatile int word;
};

static double reuse[BINS], beyond;

static void expect(long accesses, long distance)
{
    int bin = distance ? 64 - __builtin_clzl(distance) : 0;
#pragma omp atomic
    reuse[bin] += (double)accesses;
}

/* Returns how many of the shared lines this thread had been the last to write. */
__attribute__((noinline)) static long run_phase(struct line *shared, long shared_lines,
                                                struct line *own, long lines, long repeats, int me)
{
    long kept = 0;
    for (long repeat = 0; repeat < repeats; repeat++) {
        for (long i = 0; i < shared_lines; i++)
            kept += __atomic_exchange_n(&shared[i].word, me, __ATOMIC_RELAXED) == me;
        for (long i = 0; i < lines; i += 2)
            own[i + 1].word = own[i].word;
    }
    return kept;
}

int main(int argc, char **argv)
{
    if (argc != 3 + PHASES)
        return 2;
    long rounds = strtol(argv[1], NULL, 10), shared_lines = strtol(argv[2], NULL, 10);
    long repeats[PHASES];
    for (int phase = 0; phase < PHASES; phase++)
        repeats[phase] = strtol(argv[3 + phase], NULL, 10);
    struct line *shared = aligned_alloc(64, shared_lines * sizeof *shared);
#pragma omp parallel reduction(+ : beyond)
    {
        struct line *own = aligned_alloc(64, ALL_LINES * sizeof *own);
        for (long round = 0; round < rounds; round++)
            for (long phase = 0, lines = SHORTEST; phase < PHASES; phase++, lines *= 2) {
                long kept = run_phase(shared, shared_lines, own + lines - SHORTEST, lines,
                                      repeats[phase], omp_get_thread_num() + 1);
                expect(kept + lines * (repeats[phase] - 1), lines + shared_lines - 1);
                expect(round ? lines : 0, ALL_LINES + shared_lines - 1);
            }
        beyond += ALL_LINES;
        free(own);
    }
    free(shared);
    printf("{\"beyond\": %.0f, \"reuse\": [", beyond);
    for (int bin = 0; bin < BINS; bin++)
        printf("%.0f%s", reuse[bin], bin + 1 < BINS ? ", " : "]}\n");
}
