/* Computes, and then ends in the way that its second argument names.
 * Usage: endings mpi|serial ENDING */
#include "work.h"

#include <glob.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS = 7 };

static bool uses_mpi;

static void finalize(void)
{
    if (uses_mpi)
        MPI_Finalize();
}

static void exit_from_handler(int number)
{
    (void)number;
    _exit(STATUS);
}

/* The stack has room for a signal's frame and little more. */
static void handle_on_small_stack(int number)
{
    enum { GUARD = 4096, BYTES = 4096 };
    char *guard = aligned_alloc(GUARD, GUARD + BYTES + GUARD * 3);
    stack_t stack = {.ss_sp = guard + GUARD, .ss_size = sysconf(_SC_MINSIGSTKSZ) + BYTES};
    struct sigaction action = {.sa_handler = exit_from_handler, .sa_flags = SA_ONSTACK};
    CHECK(mprotect(guard, GUARD, PROT_NONE) == 0 && sigaltstack(&stack, NULL) == 0);
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void *exit_with_full_stack(void *unused)
{
    volatile char ballast[20000];
    ballast[0] = STATUS;
    exit(ballast[0]);
    return unused;
}

static void *outlive_main(void *main_thread)
{
    join((pthread_t)main_thread);
    compute_ms(30);
    finalize();
    return NULL;
}

static void await_part(void)
{
    glob_t found;
    for (int tries = 0; glob("memtrace.*.part", 0, NULL, &found) != 0; tries++) {
        CHECK(tries < 10000);
        compute_ms(1);
    }
}

static void fork_children(void)
{
    for (int way = 0; way < 3; way++) {
        pid_t child = fork();
        if (child == 0 && way == 0)
            raise(SIGTERM);
        if (child == 0)
            (way == 1 ? exit : _exit)(0);
        CHECK(waitpid(child, NULL, 0) == child);
    }
}

#define IS(name) (strcmp(ending, name) == 0)

static void end(const char *ending)
{
    if (IS("term")) {
        raise(SIGTERM);
    } else if (IS("term-handled")) {
        handle_on_small_stack(SIGTERM);
        raise(SIGTERM);
    } else if (IS("segv")) {
        signal(SIGSEGV, SIG_DFL);
        *(volatile int *)(uintptr_t)STATUS = 0;
    } else if (IS("abort")) {
        abort();
    } else if (IS("exit")) {
        join(start_small_thread(exit_with_full_stack, NULL));
    } else if (IS("quick_exit")) {
        quick_exit(STATUS);
    } else if (IS("kill")) {
        await_part();
        raise(SIGKILL);
    } else if (IS("pthread_exit")) {
        start_thread(outlive_main, (void *)pthread_self());
        pthread_exit(NULL);
    } else if (IS("children")) {
        fork_children();
        raise(SIGKILL);
    } else if (IS("exec")) {
        execlp("sh", "sh", "-c", "exit 7", NULL);
    } else if (IS("setuid")) {
        CHECK(setuid(getuid()) == 0);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    uses_mpi = strcmp(argv[1], "mpi") == 0;
    if (uses_mpi) {
        MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &(int){0});
        MPI_Barrier(MPI_COMM_WORLD);
    }
    compute_ms(30);
    end(argv[2]);
    finalize();
    return 0;
}
