/* Child processes. None may be disturbed, and none may leave a file of its own. */
#include "cases.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static char *const exit_with_7[] = {"sh", "-c", "exit 7", NULL};
static volatile pid_t forked;
static _Atomic bool done;

static int status_of(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, __WALL) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static void *compute_a_little(void *unused)
{
    compute(300);
    free(malloc(1 << 20));
    return unused;
}

static void *compute_until_done(void *unused)
{
    while (!done)
        compute_a_little(NULL);
    return unused;
}

CASE(a_child_of_a_busy_parent_works_and_exits)
{
    pthread_t thread = start_thread(compute_until_done, NULL);
    for (int round = 0; round < 10; round++) {
        compute_ms(2);
        pid_t child = fork();
        if (child == 0) {
            join(start_thread(compute_a_little, NULL));
            (round % 2 ? exit : _exit)(7);
        }
        CHECK(status_of(child) == 7);
    }
    done = true;
    join(thread);
}

CASE(a_child_may_unmap_code)
{
    void *library = dlopen("libresolv.so.2", RTLD_NOW);
    uintptr_t code = (uintptr_t)dlsym(library, "ns_get16");
    CHECK(library && code);
    FOR_MS(20)
        CHECK(((unsigned (*)(const char *))code)("\1\2") == 258);
    pid_t child = fork();
    if (child == 0)
        _exit(munmap((void *)(code / PAGE * PAGE), PAGE) == 0 ? 7 : 1);
    CHECK(status_of(child) == 7);
}

HANDLER(fork_here)
{
    forked = fork();
}

CASE(a_child_inherits_handlers_stack_and_mask)
{
    stack_t stack = map_stack(64 << 10), seen;
    struct sigaction action;
    CHECK(sigaltstack(&stack, NULL) == 0);
    signal(SIGURG, SIG_IGN);
    for (int round = 0; round < 8; round++) {
        handle(SIGUSR1, fork_here, round % 2 ? SA_ONSTACK : 0);
        change_mask(round < 4 ? SIG_BLOCK : SIG_UNBLOCK, SIGURG);
        compute_ms(2);
        raise(SIGUSR1);
        CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack.ss_sp);
        CHECK(sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_sigaction == fork_here);
        CHECK(sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_IGN);
        CHECK(is_blocked(SIGURG) == (round < 4));
        if (forked == 0)
            raise(SIGTERM);
        CHECK(status_of(forked) == -SIGTERM);
    }
}

/* As Python's subprocess does. */
static pid_t start_by_vfork(void)
{
    change_mask(SIG_BLOCK, 0);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t child = vfork();
    if (child == 0) {
        signal(SIGUSR1, SIG_DFL);
        change_mask(SIG_UNBLOCK, 0);
        execv("/bin/sh", exit_with_7);
        _exit(1);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    CHECK(is_blocked(SIGURG));
    change_mask(SIG_UNBLOCK, 0);
    return child;
}

HANDLER(note_signal)
{
    done = true;
}

CASE(vfork_spawn_and_system_leave_the_parent_as_it_was)
{
    handle(SIGUSR1, note_signal, 0);
    handle(SIGINT, note_signal, 0);
    for (int round = 0; round < 3; round++) {
        pid_t child;
        compute_ms(2);
        CHECK(status_of(start_by_vfork()) == 7);
        compute_ms(2);
        CHECK(posix_spawn(&child, "/bin/sh", NULL, NULL, exit_with_7, environ) == 0);
        CHECK(status_of(child) == 7);
        compute_ms(2);
        CHECK(system("exit 7") == 7 << 8);
        done = false;
        CHECK(raise(round % 2 ? SIGUSR1 : SIGINT) == 0 && done);
    }
}

CASE(a_program_inherits_no_descriptor)
{
    compute_ms(20);
    CHECK(system("env -u LD_PRELOAD ls /proc/self/fd") == 0);
}

CASE(the_lowest_descriptors_stay_free)
{
    int first = open("/dev/null", O_RDONLY);
    printf("descriptor %d\n", first);
    FOR_MS(20)
        CHECK(close(first) == 0 && open("/dev/null", O_RDONLY) == first);
}

static int compute_in_clone(void *unused)
{
    (void)unused;
    compute(2000);
    return 7;
}

CASE(children_made_by_system_call_work)
{
    stack_t stack = map_stack(64 << 10);
    for (int round = 0; round < 5; round++) {
        compute_ms(2);
        pid_t child = (pid_t)syscall(SYS_fork);
        if (child == 0)
            exit(compute_in_clone(NULL));
        CHECK(status_of(child) == 7);
        compute_ms(2);
        child = clone(compute_in_clone, (char *)stack.ss_sp + stack.ss_size, CLONE_VM, NULL);
        compute_ms(2);
        CHECK(status_of(child) == 7);
    }
}

CASE(a_failed_exec_returns)
{
    FOR_MS(20) {
        compute(100);
        CHECK(execv("/no/such/program", exit_with_7) == -1 && errno == ENOENT);
    }
}
