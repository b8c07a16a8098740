#include "runtime/session/process.h"

#include "base/file.h"
#include "base/format.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static char executable[PATH_MAX], command[1024];
static struct utsname host;
static uint64_t started, cpu;
static struct mt_cache_row caches[8];

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

struct mt_usage mt_process_usage(void)
{
    struct rusage usage = {0}, children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    getrusage(RUSAGE_SELF, &usage);
    return (struct mt_usage){seconds(usage.ru_utime), seconds(usage.ru_stime),
                             seconds(children.ru_utime) + seconds(children.ru_stime),
                             (uint64_t)usage.ru_maxrss, (uint64_t)usage.ru_nivcsw};
}

static const char *cache_attribute(size_t index, const char *name, char text[static 512])
{
    char path[96];
    mt_format(path, sizeof path, "/sys/devices/system/cpu/cpu%lu/cache/index%zu/%s", cpu, index,
              name);
    mt_file_read_line(path, text, 512);
    return text;
}

static void describe_caches(void)
{
    for (size_t i = 0; i < MT_LENGTH(caches); i++) {
        char text[512];
        caches[i] = (struct mt_cache_row){0};
        if (strcmp(cache_attribute(i, "type", text), "Instruction") == 0)
            continue;
        caches[i].level = strtoull(cache_attribute(i, "level", text), NULL, 10);
        caches[i].bytes = strtoull(cache_attribute(i, "size", text), NULL, 10) << 10;
        for (const char *digit = cache_attribute(i, "shared_cpu_map", text); *digit; digit++)
            caches[i].cpus +=
                (uint64_t)__builtin_popcountl(strtoul((char[]){*digit, '\0'}, NULL, 16));
    }
}

static void describe_command(void)
{
    struct mt_buffer words = {0};
    mt_file_read("/proc/self/cmdline", &words);
    size_t length = MT_MIN(words.size ? words.size - 1 : 0, sizeof command - 1);
    for (size_t i = 0; i < length; i++)
        command[i] = words.bytes[i] ? (char)words.bytes[i] : ' ';
    command[length] = '\0';
    mt_buffer_free(&words);
    ssize_t size = readlink("/proc/self/exe", executable, sizeof executable - 1);
    executable[MT_MAX(size, 0)] = '\0';
}

void mt_process_describe(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    started = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    int where = sched_getcpu();
    cpu = (uint64_t)MT_MAX(where, 0);
    uname(&host);
    describe_command();
    describe_caches();
}

void mt_process_collect(struct mt_profile *profile, struct mt_job_row *job,
                        struct mt_rank_row *rank)
{
    job->started = started;
    job->executable = mt_profile_text(profile, executable);
    job->command = mt_profile_text(profile, command);
    MT_PROFILE_ADD(profile, program, .command = job->command, .executable = job->executable,
                   .ranks = 1, .first_rank = rank->rank);
    rank->host = mt_profile_text(profile, host.nodename);
    rank->pid = (uint64_t)getpid();
    rank->cpu = cpu;
    for (size_t i = 0; i < MT_LENGTH(caches); i++)
        if (caches[i].bytes)
            mt_profile_add(profile, MT_TABLE_cache, &caches[i]);
}
