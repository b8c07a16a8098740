/* Incremental checkpointing protects pages and lets a SIGSEGV handler reopen them.
 * The handler accepts a fault only at the predicted address and inside the sweep function. */
#include "job.h"

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { ROUNDS = 900, PAGE = 4096, PAGES = 32, PAGE_WORDS = PAGE / 8, WORDS = PAGES * PAGE_WORDS };
extern const char __start_sweep_text[], __stop_sweep_text[];
static void *volatile guarded;
static volatile sig_atomic_t faults;

static void on_fault(int sig, siginfo_t *info, void *context)
{
    const char *pc = (const char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    CHECK(sig == SIGSEGV && info->si_code == SEGV_ACCERR);
    CHECK(info->si_addr == guarded);
    CHECK(pc >= __start_sweep_text && pc < __stop_sweep_text);
    CHECK(mprotect(guarded, PAGE, PROT_READ | PROT_WRITE) == 0);
    faults++;
}

__attribute__((noipa, section("sweep_text"))) static unsigned long
sweep(volatile unsigned long *field)
{
    unsigned long total = 0;
    for (int i = 0; i < WORDS; i++)
        total += field[i] += i;
    return total;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, saved;
    CHECK(sigaction(SIGSEGV, &action, &saved) == 0);
    unsigned long *field =
        mmap(NULL, PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(field != MAP_FAILED);

    unsigned long sum = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        guarded = field + (round * 7 + rank) % PAGES * PAGE_WORDS;
        CHECK(mprotect(guarded, PAGE, round % 2 ? PROT_NONE : PROT_READ) == 0);
        unsigned long swept = sweep(field);
        CHECK(swept == (unsigned long)round * WORDS * (WORDS - 1) / 2);
        CHECK(faults == round);
        sum += swept;
    }
    CHECK(sigaction(SIGSEGV, &saved, NULL) == 0);

    return finish_job(sum);
}
