/* Fills every table that it can reach: with more code than a cache holds, lines that never come
 * back, heap objects, and threads that come and go.
 * Usage: sprawl THREADS MILLISECONDS */
#include "work.h"

enum { MOST_THREADS = 16, FIELD_BYTES = 64 << 20, BLOCKS = 256, GENERATIONS = 4 };

static char field[FIELD_BYTES];
static double milliseconds;

/* 60,000 accesses, each by an instruction of its own and to a line of its own. */
void touch_lines(char *lines);
__asm__(".text; touch_lines: .rept 30000\n"
        "mov (%rdi), %al; mov %al, 64(%rdi); add $128, %rdi; jz 1f; 1:\n"
        ".endr; ret");

static void *sprawl(void *unused)
{
    void *blocks[BLOCKS] = {0};
    size_t round = 0;
    FOR_MS(milliseconds / GENERATIONS) {
        touch_lines(field + round++ % 16 * (FIELD_BYTES / 16));
        for (size_t i = 0; i < 8; i++) {
            void **block = &blocks[(round * 8 + i) % BLOCKS];
            free(*block);
            *block = malloc(4096 + round % 64);
        }
    }
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    long count = strtol(argv[1], NULL, 10);
    milliseconds = strtod(argv[2], NULL);
    CHECK(count <= MOST_THREADS);
    for (size_t i = 0; i < FIELD_BYTES; i += 4096)
        field[i] = 1;
    for (int generation = 0; generation < GENERATIONS; generation++) {
        pthread_t threads[MOST_THREADS];
        for (long i = 1; i < count; i++)
            threads[i] = start_thread(sprawl, NULL);
        sprawl(NULL);
        for (long i = 1; i < count; i++)
            join(threads[i]);
    }
    return 0;
}
