/* Spends equal CPU time on a line of the executable, one of an inlined function and one of a shared
 * library, which is this file built with -DLIBRARY. Tags name the lines. */
#include <time.h>

#define SPIN()                                                                                     \
    for (int i = 0; i < 200000; i++)                                                               \
    sink = sink * 0.5 + 1

static volatile double sink;

void in_library(void);

#ifdef LIBRARY
void in_library(void)
{
    SPIN(); /* tag:library */
}
#else
__attribute__((always_inline)) static inline void inlined(void)
{
    SPIN(); /* tag:inlined */
}

__attribute__((noinline)) static void host(void)
{
    inlined();
}

__attribute__((noinline)) static void plain(void)
{
    SPIN(); /* tag:plain */
}

int main(void)
{
    void (*const parts[])(void) = {plain, host, in_library};
    for (int i = 0; i < 3; i++)
        for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 3;)
            parts[i]();
    return 0;
}
#endif
