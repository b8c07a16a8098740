/* Threads that share nothing, and allocate. With an argument, it then writes past a block's end. */
#include "work.h"

static void *allocate(void *unused)
{
    for (int i = 0; i < 200; i++) {
        volatile char *block = calloc(16, 1024);
        CHECK(block && block[i] == 0);
        compute(5);
        free((void *)block);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = start_thread(allocate, NULL);
    for (int i = 0; i < 3; i++)
        join(threads[i]);
    volatile char *block = malloc(8192);
    CHECK(block);
    block[argv[1] ? 8190 + argc : 0] = 1;
    free((void *)block);
    puts("done");
    return 0;
}
