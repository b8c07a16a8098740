#include "runtime/session/family.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/format.h"
#include "base/log.h"
#include "base/pages.h"
#include "base/random.h"
#include "profile/codec.h"
#include "runtime/session/output.h"
#include "runtime/session/state.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#define PAGE_NAME "memtrace-family"

/* A process with less CPU time than this is left out. The small commands of a script take a few
 * milliseconds, and a profile this short would have only a handful of ticks. */
enum { LEAST_WORK_NS = 20000000 };
/* The first process is left out if its descendants did this many times as much as it. */
enum { WRAPPER_RATIO = 20 };
/* Following forked children may take this long, and beyond that this part of the elapsed time. */
enum { FORK_ALLOWANCE_NS = 100000000, ELAPSED_PER_FORK_COST = 100 };

struct shared {
    struct mt_identity identity;
    char folder[PATH_MAX];
    _Atomic bool ready;         /* the two above have been filled in */
    _Atomic bool superseded;    /* a member has a job of its own */
    _Atomic bool closed;        /* the first process has ended */
    _Atomic bool has_children;  /* a descendant has joined */
    _Atomic int ranks;          /* given out so far */
    _Atomic uint64_t worked_ns; /* the CPU time of the descendants that have a rank */
    _Atomic uint64_t forks_ns;  /* what starting the sessions of forked children has taken */
};

static struct shared *family;
static int descriptor = -1; /* of the page, in the first process */
static bool has_rank;
static uint64_t begun_ns;    /* this process's CPU time once its session had begun */
static uint64_t reported_ns; /* this process's share of `worked_ns` */

/* The same after the first process has replaced itself by exec, and different for any other. */
static uint64_t token_of_first_process(void)
{
    enum { FIELDS_FROM_NAME_TO_START_TIME = 20 }; /* see proc(5) */
    char status[1024];
    struct utsname host = {0};
    uname(&host);
    mt_file_read_line("/proc/self/stat", status, sizeof status);
    const char *field = strrchr(status, ')');
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START_TIME; i++)
        field = strchr(field + 1, ' ');
    uint64_t started = field ? strtoull(field, NULL, 10) : mt_clock_ns();
    return mt_hash(mt_hash(started) + (uint64_t)getpid()) ^
           mt_hash_bytes(host.nodename, strlen(host.nodename));
}

static struct shared *map_page(int fd)
{
    return mt_pages_map(NULL, sizeof *family, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

void mt_family_part_path(char path[static PATH_MAX], int rank)
{
    mt_format(path, PATH_MAX, "%s/memtrace.%016lx.%d.part", family->folder, family->identity.token,
              rank);
}

static bool part_exists(int rank)
{
    char path[PATH_MAX];
    mt_family_part_path(path, rank);
    return access(path, F_OK) == 0;
}

/* A file size limit would end the process with SIGXFSZ; mt_file_write guards against that. */
static bool fill_with_zeroes(int fd)
{
    static const struct shared zeroes;
    return mt_file_write(fd, &zeroes, sizeof zeroes) == 0;
}

void mt_family_found(struct mt_identity *identity)
{
    int fd = mt_file_set_aside((int)syscall(SYS_memfd_create, PAGE_NAME, MFD_CLOEXEC));
    family = fd >= 0 && fill_with_zeroes(fd) ? map_page(fd) : NULL;
    if (!family) {
        syscall(SYS_close, fd);
        return;
    }
    descriptor = fd;
    identity->token = token_of_first_process();
    family->identity = *identity;
    mt_format(family->folder, sizeof family->folder, "%s", mt_output_folder());
    while (part_exists(family->ranks)) /* from children that it had before an exec */
        family->ranks++;
    family->ready = true;
}

static bool names_page(int folder, const char *name)
{
    static const char expected[] = "/memfd:" PAGE_NAME;
    char target[sizeof expected - 1];
    return readlinkat(folder, name, target, sizeof target) == sizeof target &&
           memcmp(target, expected, sizeof target) == 0;
}

/* The page's descriptor is closed at exec, so that no program meets a descriptor that it would not
 * have had. A descendant opens the first process's through /proc instead. */
bool mt_family_find(int first)
{
    char path[48];
    mt_format(path, sizeof path, "/proc/%d/fd", first);
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return false;
    for (struct dirent *entry; !family && (entry = readdir(descriptors));) {
        int fd = names_page(dirfd(descriptors), entry->d_name)
                     ? openat(dirfd(descriptors), entry->d_name, O_RDWR | O_CLOEXEC)
                     : -1;
        if (fd >= 0) {
            family = lseek(fd, 0, SEEK_END) == sizeof *family ? map_page(fd) : NULL;
            close(fd);
        }
    }
    closedir(descriptors);
    return family;
}

static bool is_open(void)
{
    return family && family->ready && !family->superseded && !family->closed;
}

bool mt_family_join(struct mt_identity *identity)
{
    if (!is_open())
        return false;
    *identity = family->identity;
    mt_output_use(family->folder);
    family->has_children = mt_session.is_child = true;
    has_rank = false;
    reported_ns = 0;
    return true;
}

bool mt_family_follows_fork(void)
{
    return is_open() &&
           family->forks_ns < FORK_ALLOWANCE_NS + (mt_clock_ns() - family->identity.epoch_ns) /
                                                      ELAPSED_PER_FORK_COST;
}

void mt_family_begin_work(void)
{
    begun_ns = mt_clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void mt_family_spend(uint64_t ns)
{
    family->forks_ns += ns;
}

void mt_family_remove_parts(void)
{
    char path[PATH_MAX];
    for (int rank = 0; family && rank < family->ranks; rank++) {
        mt_family_part_path(path, rank);
        unlink(path);
    }
}

static void drop_profiles(void)
{
    enum { NS_PER_S = 1000000000 };
    if (family->worked_ns >= NS_PER_S)
        mt_log("the profile leaves out %lu s of CPU time that other programs of this command used "
               "before the MPI program; run them under a memtrace run of their own",
               atomic_exchange(&family->worked_ns, 0) / NS_PER_S);
    mt_family_remove_parts();
}

void mt_family_leave(void)
{
    if (!family)
        return;
    family->worked_ns -= reported_ns;
    if (!atomic_exchange(&family->superseded, true))
        drop_profiles();
    mt_pages_put(family, sizeof *family);
    family = NULL;
    mt_session.is_child = false;
    char name[48];
    mt_format(name, sizeof name, "/proc/self/fd/%d", descriptor);
    if (descriptor >= 0 && names_page(AT_FDCWD, name)) /* the application may have closed it */
        syscall(SYS_close, descriptor);
}

bool mt_family_is_superseded(void)
{
    return family && family->superseded;
}

static bool deserves_rank(uint64_t cpu_ns, enum mt_ending ending)
{
    if (mt_session.is_child)
        return cpu_ns >= LEAST_WORK_NS;
    /* At an early ending, descendants that have no rank yet may be about to take one. */
    bool alone = !family->ranks && (ending == MT_ENDING_NORMAL || !family->has_children);
    return alone || (cpu_ns >= LEAST_WORK_NS && cpu_ns * WRAPPER_RATIO >= family->worked_ns);
}

/* For a process that outlives the first, as one that a script left running in the background. */
static void become_independent(void)
{
    struct mt_identity *identity = &mt_session.identity;
    size_t length = strlen(identity->job);
    mt_format(identity->job + length, sizeof identity->job - length, ".%d", getpid());
    identity->token = mt_hash(identity->token + (uint64_t)getpid());
    mt_session.is_child = false;
    family = NULL;
}

bool mt_family_admits(enum mt_ending ending)
{
    if (!family)
        return true;
    uint64_t cpu_ns = mt_clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    if (family->superseded || (!has_rank && !deserves_rank(cpu_ns - begun_ns, ending)))
        return false;
    if (!has_rank && family->closed) {
        become_independent();
        return true;
    }
    if (!has_rank) {
        mt_session.identity.rank = family->ranks++;
        mt_session.identity.size = mt_session.identity.rank + 1;
        has_rank = true;
    }
    if (mt_session.is_child) {
        family->worked_ns += cpu_ns - reported_ns;
        reported_ns = cpu_ns;
    }
    return true;
}

double mt_family_covered_s(double children_s)
{
    return !family ? 0 : mt_session.is_child ? children_s : 1e-9 * (double)family->worked_ns;
}

void mt_family_gather(struct mt_profile *job)
{
    if (!family)
        return;
    family->closed = true;
    char path[PATH_MAX];
    for (int rank = 0; !family->superseded && rank < family->ranks; rank++) {
        struct mt_buffer bytes = {0};
        mt_family_part_path(path, rank);
        if (mt_file_read(path, &bytes) == 0)
            mt_profile_decode(job, bytes.bytes, bytes.size);
        mt_buffer_free(&bytes);
    }
}
