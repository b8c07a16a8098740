#include "tools/doctor/verify.h"

#include "tools/cli/cli.h"
#include "tools/cli/load.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* No CPU gets a line from beyond its L2 cache in fewer cycles. */
enum { FEWEST_SAMPLES = 20, LEAST_MISS_CYCLES = 30 };

MT_PRINTF(2, 3) static struct mt_verdict verdict(bool right, const char *format, ...)
{
    struct mt_verdict result = {.right = right};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.detail, sizeof result.detail, format, arguments);
    va_end(arguments);
    return result;
}

/* Whether the program's own code, not a library's, used the heap. */
static bool is_chase(const struct mt_profile *profile, mt_text module, mt_text object)
{
    const struct mt_object_row *row = MT_PROFILE_FIND(profile, object, .object = object);
    return module == mt_profile_job(profile)->executable && row && row->kind == MT_OBJECT_HEAP;
}

/* The accesses to the busiest object. A compiler that unrolls the loop spreads them over several
 * instructions. */
static struct mt_locality loads_of_the_array(const struct mt_profile *profile)
{
    const struct mt_memory_row *busiest = NULL;
    struct mt_locality sum = {0};
    MT_EACH_ROW(row, profile, memory)
        if (is_chase(profile, row->module, row->object) &&
            (!busiest || row->locality.accesses > busiest->locality.accesses))
            busiest = row;
    MT_EACH_ROW(row, profile, memory)
        if (busiest && row->module == busiest->module && row->object == busiest->object)
            mt_locality_add(&sum, &row->locality);
    return sum;
}

static struct mt_verdict verify_reuse(const struct mt_profile *profile, struct mt_chase chase)
{
    struct mt_locality seen = loads_of_the_array(profile);
    /* The first round comes back to lines that were cleared in another order. */
    double loads = (double)chase.loads, reuses = loads - (double)chase.lines;
    double at_distance = seen.reuse[mt_bit_length(chase.lines - 1)];
    if (seen.accesses != loads)
        return verdict(false, "it counted %.0f loads of the array, not %.0f", seen.accesses, loads);
    if (at_distance < reuses)
        return verdict(false, "%.0f loads have the known reuse distance, not %.0f", at_distance,
                       reuses);
    return verdict(true, "%.0f loads, at the known reuse distance", loads);
}

static struct mt_verdict verify_latency(const struct mt_profile *profile)
{
    double samples = 0, cycles = 0, near = 0;
    MT_EACH_ROW(row, profile, latency) {
        if (!is_chase(profile, row->module, row->object))
            continue;
        const char *level = mt_profile_string(profile, row->level);
        samples += (double)row->samples;
        cycles += (double)row->cycles;
        near += strcmp(level, "L1") == 0 || strcmp(level, "L2") == 0 ? (double)row->samples : 0;
    }
    if (samples < FEWEST_SAMPLES)
        return verdict(false, "only %.0f samples name the load and its array", samples);
    return verdict(cycles >= LEAST_MISS_CYCLES * samples && near < samples / 2,
                   "%.0f samples of loads that miss: %.0f cycles each, %.0f%% put in L1 or L2",
                   samples, cycles / samples, 100 * near / samples);
}

struct mt_verdict mt_verify_profile(const struct mt_profile *profile, enum mt_source source)
{
    char name[16];
    mt_settings_choice_name("MEMTRACE_SOURCE", source, name, sizeof name);
    MT_EACH_ROW(row, profile, sampling)
        if (strcmp(mt_profile_string(profile, row->source), name) != 0)
            return verdict(false, "the run fell back to another source");
    return source == MT_SOURCE_LDLAT ? verify_latency(profile)
                                     : verify_reuse(profile, mt_chase_for(source));
}

/* The user's settings, which could change the answer, stay out of the run. */
static void choose_settings(enum mt_source source)
{
    for (size_t i = 0; i < mt_setting_count; i++) {
        const struct mt_setting *row = &mt_setting_rows[i];
        if (row->type != MT_SETTING_GROUP &&
            row->offset != offsetof(struct mt_settings, system_root))
            unsetenv(row->name);
    }
    if (source == MT_SOURCE_LDLAT)
        setenv("MEMTRACE_LATENCY_PERIOD", "5003", true);
    else
        setenv("MEMTRACE_PERIOD", "0", true);
}

/* Returns a status as waitpid gives it. */
static int profile_chase(enum mt_source source, char *folder)
{
    char name[16], *self = realpath("/proc/self/exe", NULL);
    if (!self)
        mt_fail("cannot find this program's own path: %s", strerror(errno));
    mt_settings_choice_name("MEMTRACE_SOURCE", source, name, sizeof name);
    char *command[] = {self, "run",    "-e",       name, "-o", folder,
                       self, "doctor", "--kernel", name, NULL};
    choose_settings(source);
    pid_t child;
    int status, error = posix_spawn(&child, self, NULL, NULL, command, environ);
    if (error || waitpid(child, &status, 0) < 0)
        mt_fail("cannot run %s: %s", self, strerror(error ? error : errno));
    free(self);
    return status;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
                        __attribute__((unused)) int type, __attribute__((unused)) struct FTW *walk)
{
    return remove(path);
}

struct mt_verdict mt_verify_source(enum mt_source source)
{
    const char *temporary = getenv("TMPDIR");
    char *folder = mt_sprintf("%s/memtrace-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(folder))
        mt_fail("cannot create %s: %s", folder, strerror(errno));
    int status = profile_chase(source, folder);
    struct mt_verdict result;
    if (WIFSIGNALED(status)) {
        result = verdict(false, "the kernel was killed: %s", strsignal(WTERMSIG(status)));
    } else if (status != 0) {
        result = verdict(false, "the kernel exited with status %d", WEXITSTATUS(status));
    } else {
        struct mt_profile profile;
        mt_load(&profile, folder);
        result = mt_verify_profile(&profile, source);
        mt_profile_free(&profile);
    }
    nftw(folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    free(folder);
    return result;
}
