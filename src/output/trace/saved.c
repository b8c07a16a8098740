/* MEMTRACE_SAVE_TRACE: each rank's file of sampled accesses. A sample is the start of a window, as
 * much of it as MEMTRACE_BUFFER_SIZE holds. A window that is longer than MEMTRACE_PERIOD gives one
 * in each period. */
#include "base/format.h"
#include "base/log.h"
#include "base/settings.h"
#include "output/trace/recorder.h"
#include "runtime/session/family.h"
#include "runtime/session/output.h"
#include "runtime/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct mt_recorder recorder;

/* The file gets its name only at the end. Until MPI_Init every rank takes itself for a job of its
 * own, and a file with the job id in its name would make that id seem taken. */
static void start(void)
{
    if (!mt_settings.save_trace)
        return;
    char path[PATH_MAX];
    mt_output_path(path, "unfinished.%lx.%d.%d.trace", mt_session.identity.token,
                   mt_session.identity.rank, getpid());
    mt_recorder_start(&recorder, path);
}

static void reset(void)
{
    if (!mt_session.running)
        return;
    mt_recorder_discard(&recorder);
    start();
}

/* A process of a family learns its rank only after the trace has begun. */
static void correct_rank(void)
{
    uint64_t rank = (uint64_t)mt_session.identity.rank;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, recorder.path, O_WRONLY | O_CLOEXEC);
    syscall(SYS_pwrite64, fd, &rank, sizeof rank, offsetof(struct mt_trace_header, rank));
    syscall(SYS_close, fd);
}

static void finish(void)
{
    if (recorder.state != MT_RECORDER_STOPPED && !mt_family_admits(MT_ENDING_NORMAL))
        mt_recorder_discard(&recorder);
    if (!mt_recorder_finish(&recorder))
        return;
    char path[PATH_MAX];
    mt_output_path(path, "memtrace.%s.%d.trace", mt_session.identity.job, mt_session.identity.rank);
    if (!mt_session.identity.uses_mpi)
        correct_rank();
    if (access(path, F_OK) == 0)
        mt_output_avoid(path);
    if (syscall(SYS_renameat, AT_FDCWD, recorder.path, AT_FDCWD, path) != 0)
        mt_log("cannot rename %s to %s: %s", recorder.path, path, mt_error_text(errno));
}

static void stop(void)
{
    if (mt_session.restarting)
        mt_recorder_discard(&recorder);
    else
        finish();
}

static void save_samples(struct mt_thread *thread, const struct mt_accesses *batch)
{
    uint64_t length = (uint64_t)mt_settings.buffer_size / sizeof(struct mt_saved_access);
    /* The period of pt-time is a time, so each window gives one sample. */
    bool counts_accesses = mt_settings.period > 0 && mt_settings.source != MT_SOURCE_PT_TIME;
    uint64_t period = counts_accesses ? (uint64_t)mt_settings.period : UINT64_MAX / 2;
    uint64_t end = batch->position + batch->count;
    period = MT_MAX(period, length);
    for (uint64_t sample = batch->position / period * period; sample < end; sample += period) {
        uint64_t low = MT_MAX(sample, batch->position), high = MT_MIN(sample + length, end);
        if (low >= high)
            continue;
        struct mt_accesses part = *batch;
        part.entries += low - batch->position;
        part.count = high - low;
        mt_recorder_add(&recorder, thread, &part, low == sample);
    }
}

static void accesses(struct mt_thread *thread, const struct mt_accesses *batch)
{
    if (recorder.state == MT_RECORDER_STOPPED)
        return;
    if (mt_settings.period == 0)
        mt_recorder_add(&recorder, thread, batch, false);
    else
        save_samples(thread, batch);
}

static void hardware_sample(struct mt_thread *thread, const struct mt_sample *sample)
{
    if (recorder.state != MT_RECORDER_RUNNING)
        return;
    struct mt_site site = {.pc = sample->ip, .place = mt_loadmap_place(sample->ip)};
    mt_recorder_add_single(&recorder, thread->index, thread->tid, sample, &site,
                           mt_label_find(sample->address, NULL));
}

MT_MODULE(saved_trace) = {.start = start,
                          .stop = stop,
                          .reset = reset,
                          .accesses = accesses,
                          .hardware_sample = hardware_sample,
                          .cut_short = finish};
