/* Usage: walks [ROUNDS]
 * Strided, indirect and string accesses to static arrays, whose addresses are the same in every run
 * if it is built without PIE. It prints a checksum. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 6000 };

static volatile unsigned next[COUNT], values[COUNT], copy[COUNT];

__attribute__((noinline)) static unsigned walk(unsigned sum)
{
    for (unsigned i = 0; i < COUNT; i++)
        next[i] = (i * 1237 + 1) % COUNT;
    for (unsigned i = 0; i < COUNT; i++)
        sum += values[next[i]] += i;
#if defined(__x86_64__)
    volatile void *to = copy, *from = values;
    size_t bytes = sizeof copy;
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
#endif
    return sum + copy[COUNT - 1];
}

int main(int argc, char **argv)
{
    unsigned sum = 0;
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; rounds--)
        sum = walk(sum);
    printf("%u\n", sum);
}
