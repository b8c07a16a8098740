#include "runtime/session/identity.h"

#include "base/clock.h"
#include "base/format.h"
#include "base/random.h"
#include "base/settings.h"
#include "runtime/session/output.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static uint64_t unix_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t mt_flux_id(const char *text)
{
    /* Flux's RFC 19: the letter f, with or without a hook, and then the number in base 58. */
    static const char digits[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
    static const char hooked[] = "\xc6\x92";
    size_t prefix = *text == 'f'                                 ? 1
                    : strncmp(text, hooked, strlen(hooked)) == 0 ? strlen(hooked)
                                                                 : 0;
    if (!prefix)
        return strtoull(text, NULL, 10);
    uint64_t id = 0;
    for (text += prefix; *text; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit)
            return 0;
        id = id * strlen(digits) + (uint64_t)(digit - digits);
    }
    return id;
}

static uint64_t batch_job_id(uint64_t otherwise)
{
    static const char *const names[] = {"SLURM_JOBID", "PBS_JOBID", "LSB_JOBID", "COBALT_JOBID",
                                        "SLURM_JOB_ID"};
    for (size_t i = 0; i < MT_LENGTH(names); i++) {
        char *value = getenv(names[i]), *end;
        uint64_t id = value ? strtoull(value, &end, 10) : 0;
        if (value && end != value)
            return id;
    }
    const char *flux = getenv("FLUX_JOB_ID");
    uint64_t id = flux ? mt_flux_id(flux) : 0;
    return id ? id : otherwise;
}

/* Whether `name` is one of ours with this J: KIND.J, KIND.J.anything, or J.trc. */
static bool names_job(const char *name, const char *job)
{
    static const char *const kinds[] = {"memtrace.",        "mpi_profile.",   "reuse_profile.",
                                        "hpm_job_summary.", "hpm_histogram.", ""};
    size_t length = strlen(job);
    for (size_t i = 0; i < MT_LENGTH(kinds); i++) {
        size_t skip = strlen(kinds[i]);
        if (strncmp(name, kinds[i], skip) != 0 || strncmp(name + skip, job, length) != 0)
            continue;
        const char *rest = name + skip + length;
        if (skip ? *rest == '.' || !*rest : strcmp(rest, ".trc") == 0)
            return true;
    }
    return false;
}

static bool job_has_files(const char *job)
{
    DIR *folder = opendir(mt_output_folder());
    bool found = false;
    for (struct dirent *entry; folder && !found && (entry = readdir(folder));)
        found = names_job(entry->d_name, job);
    if (folder)
        closedir(folder);
    return found;
}

struct mt_identity mt_identity_lead(int size, bool uses_mpi)
{
    struct mt_identity identity = {.size = size, .uses_mpi = uses_mpi, .epoch_ns = mt_clock_ns()};
    identity.token = mt_hash(unix_ns() + mt_hash((uint64_t)getpid()));
    uint64_t id = batch_job_id((uint64_t)getpid());
    mt_format(identity.job, sizeof identity.job, "%lu", id);
    bool taken = mt_settings.add_timestamp || job_has_files(identity.job);
    for (time_t stamp = time(NULL); taken; taken = job_has_files(identity.job), stamp++) {
        struct tm t;
        localtime_r(&stamp, &t);
        mt_format(identity.job, sizeof identity.job, "%lu.%02d%02d%02d%02d%02d", id, t.tm_mon + 1,
                  t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec);
    }
    return identity;
}

/* A number that one launch gives all of its ranks. */
static uint64_t launch_token(void)
{
    static const char *const names[] = {
        "PMIX_NAMESPACE",
        "OMPI_MCA_orte_precondition_transports",
        "OMPI_MCA_ess_base_jobid",
        "PMI_KVSNAME",
        "PMI_JOBID",
        "PALS_APID",
        "SLURM_STEP_ID",
        "I_MPI_HYDRA_UUID",
        "FLUX_JOB_ID",
    };
    uint64_t token = 0;
    for (size_t i = 0; i < MT_LENGTH(names); i++) {
        const char *value = getenv(names[i]);
        if (value)
            token = mt_hash(token + mt_hash_bytes(value, strlen(value)));
    }
    if (token)
        return mt_hash(token + batch_job_id(0));

    /* MPICH's Hydra names the job only to its proxy, which is at the other end of PMI_FD. The
     * proxy's arguments hold the launcher's host and port, and end with the proxy's own number. */
    const char *fd = getenv("PMI_FD");
    struct ucred proxy = {.pid = getppid()};
    if (fd)
        getsockopt((int)strtol(fd, NULL, 10), SOL_SOCKET, SO_PEERCRED, &proxy,
                   &(socklen_t){sizeof proxy});
    static const char option[] = "--control-port";
    char path[64];
    struct mt_buffer arguments = {0};
    mt_format(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
    const char *port = mt_file_read(path, &arguments) == 0
                           ? memmem(arguments.bytes, arguments.size, option, sizeof option)
                           : NULL;
    token = port ? mt_hash_bytes(port + sizeof option, strlen(port + sizeof option))
                 : (uint64_t)proxy.pid;
    mt_buffer_free(&arguments);
    return mt_hash(token + batch_job_id(0));
}

struct mt_identity mt_identity_alone(int rank, int size)
{
    static const uint64_t day_ns = UINT64_C(86400000000000);
    struct mt_identity identity = {.rank = rank, .size = size, .uses_mpi = true};
    identity.token = launch_token();
    /* The last midnight, as well as the hosts' clocks agree. It may precede this host's boot; the
     * difference from it is still right in modular arithmetic. */
    identity.epoch_ns = mt_clock_ns() - unix_ns() % day_ns;
    /* The ranks cannot agree on a timestamp, so the token keeps the steps of a batch job apart. */
    uint64_t id = batch_job_id(0), mark = identity.token % 1000000000;
    if (id)
        mt_format(identity.job, sizeof identity.job, "%lu.%09lu", id, mark);
    else
        mt_format(identity.job, sizeof identity.job, "%lu", mark);
    return identity;
}
