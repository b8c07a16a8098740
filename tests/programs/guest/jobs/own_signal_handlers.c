/* An application with a built-in profiler (SIGPROF), a watchdog (SIGALRM), soft breakpoints
 * (SIGTRAP) and checkpoint requests (SIGUSR1/2), all handled on an alternate stack.
 * It must receive all of its own signals and nobody else's. */
#include "job.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

enum { ROUNDS = 1500, CELLS = 1024, MAX_PCS = 4096 };
static const int own_signals[] = {SIGPROF, SIGTRAP, SIGALRM, SIGUSR1, SIGUSR2};
static char alt_stack[1 << 16];
static volatile sig_atomic_t received[NSIG], off_alt_stack, pc_count;
static void *volatile pcs[MAX_PCS];
static unsigned long cells[CELLS];

static void on_signal(int sig, siginfo_t *info, void *context)
{
    char *frame = __builtin_frame_address(0);
    if (frame < alt_stack || frame >= alt_stack + sizeof alt_stack)
        off_alt_stack = 1;
    received[info->si_signo]++;
    if ((sig == SIGPROF || sig == SIGALRM) && pc_count < MAX_PCS)
        pcs[pc_count++] = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

static void install(int sig)
{
    struct sigaction action = {.sa_sigaction = on_signal};
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigfillset(&action.sa_mask);
    CHECK(sigaction(sig, &action, NULL) == 0);
}

static void set_timer(int which, long usec)
{
    struct itimerval timer = {{0, usec}, {0, usec}};
    CHECK(setitimer(which, &timer, NULL) == 0);
}

/* A critical section holds back every signal and collects them synchronously afterwards. */
static unsigned long critical_section(void)
{
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &saved);
    raise(SIGUSR2);
    unsigned long result = relax(cells, CELLS, 3000);
    struct timespec now = {0, 0};
    CHECK(sigtimedwait(&all, NULL, &now) == SIGUSR2);
    CHECK(sigtimedwait(&all, NULL, &now) == -1);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return result;
}

int main(int argc, char **argv)
{
    /* Threads started by MPI inherit this mask, so only the main thread takes the signals. */
    sigset_t own;
    sigemptyset(&own);
    for (int i = 0; i < 5; i++)
        sigaddset(&own, own_signals[i]);
    pthread_sigmask(SIG_BLOCK, &own, NULL);
    install(SIGPROF);
    install(SIGTRAP);

    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    stack_t stack = {.ss_sp = alt_stack, .ss_size = sizeof alt_stack};
    CHECK(sigaltstack(&stack, NULL) == 0);
    install(SIGALRM);
    install(SIGUSR1);
    install(SIGUSR2);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    set_timer(ITIMER_PROF, 2000);
    set_timer(ITIMER_REAL, 500);

    unsigned long sum = 0;
    cells[0] = rank;
    for (int round = 1; round <= ROUNDS; round++) {
        sum += relax(cells, CELLS, 40);
        __asm__ volatile("int3" ::: "memory");
        raise(SIGUSR1);
        raise(SIGUSR2);
        CHECK(received[SIGTRAP] == round);
        CHECK(received[SIGUSR1] == round && received[SIGUSR2] == round);
    }

    /* The kernel counts SIGPROF's time by its own ticks, which on a busy machine can miss a short
     * run. If a timer's signals are lost, this waits until the test's time limit. */
    while (received[SIGPROF] < 10 || received[SIGALRM] < 10)
        ;
    set_timer(ITIMER_PROF, 0);
    set_timer(ITIMER_REAL, 0);
    CHECK(!off_alt_stack);
    int ticks = received[SIGPROF] + received[SIGALRM];
    sum += relax(cells, CELLS, 6000);
    CHECK(received[SIGPROF] + received[SIGALRM] == ticks);
    sum += critical_section();

    for (int i = 0; i < pc_count; i++) {
        Dl_info object;
        CHECK(dladdr(pcs[i], &object) != 0);
    }
    for (int i = 0; i < 5; i++) {
        struct sigaction action;
        CHECK(sigaction(own_signals[i], NULL, &action) == 0 && action.sa_sigaction == on_signal);
    }
    CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == alt_stack);

    return finish_job(sum);
}
