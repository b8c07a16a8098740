/* A job for any CPU, with known MPI calls, call paths and signals. With an argument, it ends by
 * SIGTERM. */
#include "../guest/work.h"

#include <mpi.h>
#include <signal.h>
#include <stdbool.h>

enum { STEPS = 20, COUNT = 1000 };

static volatile sig_atomic_t handled;
static char signal_stack[1 << 17];

static void note_signal(int number)
{
    char here;
    bool on_own_stack = &here > signal_stack && &here < signal_stack + sizeof signal_stack;
    handled += on_own_stack == (number == SIGUSR1);
}

__attribute__((noinline)) static void step(void)
{
    static double values[COUNT], sums[COUNT];
    compute_ms(30);
    CHECK(raise(SIGUSR1) == 0 && raise(SIGURG) == 0);
    CHECK(MPI_Allreduce(values, sums, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD) == MPI_SUCCESS);
    /* Its last arguments are passed on the stack. */
    MPI_Status status;
    MPI_Sendrecv(values, 10, MPI_DOUBLE, 0, 7, sums, 10, MPI_DOUBLE, 0, 7, MPI_COMM_SELF, &status);
    CHECK(status.MPI_TAG == 7);
}

__attribute__((noinline)) static void solve(void)
{
    for (int i = 0; i < STEPS; i++)
        step();
    CHECK(handled == 2 * STEPS);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    CHECK(sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL) ==
          0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_ONSTACK},
              NULL);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = note_signal}, NULL);
    solve();
    if (argc > 1)
        raise(SIGTERM);
    CHECK(MPI_Finalize() == MPI_SUCCESS);
    puts("done");
    return 0;
}
