/* Over in much less than a tick, and full of calls that memtrace stands in front of. */
#include "check.h"

#include <signal.h>

enum { ROUNDS = 10, STORES = 1000 };

__attribute__((noinline)) static void store(volatile char *block)
{
    for (int i = 0; i < STORES; i++)
        block[i] = 1;
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        char *block = malloc(1 << 16);
        CHECK(block && signal(SIGUSR1, SIG_IGN) != SIG_ERR);
        CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
        store(block);
        free(block);
    }
    return 0;
}
