/* Takes something away from its own process that memtrace would like to have, and then computes.
 * It is run with the library preloaded, so the session begins at MPI_Init.
 * Usage: hostile HARDSHIP */
#include "work.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <mpi.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define SKIP_UNLESS(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count)
#define KEEP_BITS(bits) BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits)

/* Makes a system call fail if its third and fourth arguments have these bits. */
static void refuse(int call, unsigned third, unsigned fourth, int error)
{
    struct sock_filter filter[] = {
        LOAD(nr),
        SKIP_UNLESS(call, 7),
        LOAD(args[2]),
        KEEP_BITS(third),
        SKIP_UNLESS(third, 4),
        LOAD(args[3]),
        KEEP_BITS(fourth),
        SKIP_UNLESS(fourth, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

/* As a debugger would. */
static void take_watchpoints(void)
{
    static long watched;
    struct perf_event_attr attributes = {.type = PERF_TYPE_BREAKPOINT,
                                         .size = sizeof attributes,
                                         .bp_type = HW_BREAKPOINT_W,
                                         .bp_addr = (size_t)&watched,
                                         .bp_len = sizeof watched,
                                         .exclude_kernel = 1};
    while (syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0) >= 0)
        ;
}

static void limit(int resource, rlim_t most)
{
    struct rlimit limits;
    CHECK(getrlimit(resource, &limits) == 0);
    limits.rlim_cur = most;
    CHECK(setrlimit(resource, &limits) == 0);
}

static void close_high_descriptors(void)
{
    for (int fd = 256; fd < 4096; fd++)
        close(fd);
}

#define IS(name) (strcmp(hardship, name) == 0)

static void before_init(const char *hardship)
{
    if (IS("no-perf") || IS("no-timers"))
        refuse(SYS_perf_event_open, 0, 0, EACCES);
    if (IS("no-timers"))
        refuse(SYS_timer_create, 0, 0, EAGAIN);
    if (IS("no-watchpoints"))
        take_watchpoints();
    if (IS("no-executable-memory"))
        refuse(SYS_mmap, PROT_EXEC, MAP_ANONYMOUS, EACCES);
    if (IS("few-descriptors"))
        limit(RLIMIT_NOFILE, 60);
    if (IS("no-memory-at-all"))
        refuse(SYS_mmap, PROT_WRITE, MAP_ANONYMOUS | MAP_NORESERVE, ENOMEM);
}

static void after_init(const char *hardship)
{
    if (IS("no-descriptors")) {
        limit(RLIMIT_NOFILE, 0);
        /* This changes nothing, but makes the library ask about the program's code again. */
        uintptr_t page = (uintptr_t)getpagesize();
        CHECK(mprotect((void *)((uintptr_t)after_init / page * page), page,
                       PROT_READ | PROT_EXEC) == 0);
    }
    if (IS("descriptors-closed"))
        close_high_descriptors();
    if (IS("no-more-memory"))
        limit(RLIMIT_AS, 0);
    if (IS("full-disk"))
        limit(RLIMIT_FSIZE, 100);
}

/* Lines that do not come back within a window are offered to the watchpoints. */
static void sweep(void)
{
    static volatile char field[32 << 20];
    static size_t at;
    FOR_MS(150)
        for (int line = 0; line < 2000; line++, at = (at + 64) % sizeof field)
            field[at]++;
}

int main(int argc, char **argv)
{
    struct rlimit descriptors, space;
    CHECK(argc == 2);
    getrlimit(RLIMIT_NOFILE, &descriptors);
    getrlimit(RLIMIT_AS, &space);
    before_init(argv[1]);
    MPI_Init(&argc, &argv);
    after_init(argv[1]);
    sweep();
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(argv[1], "few-descriptors") != 0) /* MPI_Finalize needs some of each */
        setrlimit(RLIMIT_NOFILE, &descriptors);
    setrlimit(RLIMIT_AS, &space);
    MPI_Finalize();
    puts("ok");
    return 0;
}
