/* A task runtime switches between ucontext coroutines whose 8 KiB stacks are nearly
 * full, and its scheduler abandons nested searches with longjmp. */
#include "job.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { ROUNDS = 1400, TASKS = 8, PAGE = 4096, STACK = 8192, CELLS = 900 };
static ucontext_t scheduler, tasks[TASKS];
static unsigned long yielded, found;
static jmp_buf search_done;

static void task(int id)
{
    volatile unsigned long cells[CELLS];
    for (int i = 0; i < CELLS; i++)
        cells[i] = i;
    for (;;) {
        unsigned long total = 0;
        for (int i = 0; i < CELLS; i++)
            total += cells[i] += id;
        yielded = total;
        swapcontext(&tasks[id], &scheduler);
    }
}

__attribute__((noipa)) static unsigned long search(int depth, unsigned long path)
{
    volatile unsigned long frame[4] = {path, depth};
    if (depth > 0)
        return search(depth - 1, frame[0] + frame[1]) + frame[2];
    found = path;
    if (path != 0)
        longjmp(search_done, 1);
    return 0;
}

__attribute__((noipa)) static unsigned long run_search(int depth)
{
    if (setjmp(search_done) != 0)
        return found;
    return search(depth, 0);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    for (int id = 0; id < TASKS; id++) {
        char *guard = mmap(NULL, PAGE + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(guard != MAP_FAILED && mprotect(guard + PAGE, STACK, PROT_READ | PROT_WRITE) == 0);
        CHECK(getcontext(&tasks[id]) == 0);
        tasks[id].uc_stack = (stack_t){.ss_sp = guard + PAGE, .ss_size = STACK};
        makecontext(&tasks[id], (void (*)(void))task, 1, id);
    }

    unsigned long sum = 0;
    for (unsigned long round = 1; round <= ROUNDS; round++) {
        for (int id = 0; id < TASKS; id++) {
            CHECK(swapcontext(&scheduler, &tasks[id]) == 0);
            CHECK(yielded == CELLS * (CELLS - 1) / 2 + round * id * CELLS);
            unsigned long depth = 20 + (round + id + rank) % 40;
            CHECK(run_search(depth) == depth * (depth + 1) / 2);
            sum += yielded ^ found;
        }
    }

    return finish_job(sum);
}
