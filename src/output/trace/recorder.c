#include "output/trace/recorder.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/format.h"
#include "base/settings.h"
#include "profile/codec.h"
#include "runtime/session/notes.h"
#include "runtime/session/process.h"
#include "runtime/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    WRITE_SIZE = 256 << 10,
    HEADROOM = 64 << 10, /* below the limit, for the record that reaches it and for the last ones */
    DISK_CHECK_INTERVAL = 16 * MIB,
    ROOMY_DISK = 1024 * MIB,
};

struct site {
    struct mt_site_record record;
    mt_place place;
    /* The range of addresses, within one object, that held its latest access. `object` there is
     * that object's number in the file. */
    struct mt_object_span span;
    uint64_t generation;
};

struct object {
    struct mt_label label;
    uint64_t known;
};

static void put_record(struct mt_recorder *recorder, enum mt_record_type type, const void *head,
                       size_t head_size, const void *tail, size_t tail_size)
{
    struct mt_trace_record record = {type, (uint32_t)(head_size + tail_size)};
    mt_buffer_append(&recorder->waiting, &record, sizeof record);
    mt_buffer_append(&recorder->waiting, head, head_size);
    mt_buffer_append(&recorder->waiting, tail, tail_size);
}

static void put_news(struct mt_recorder *recorder)
{
    if (!mt_texts_count(&recorder->news.texts))
        return;
    struct mt_buffer bytes = {0};
    mt_profile_encode(&recorder->news, &bytes);
    put_record(recorder, MT_RECORD_PROFILE, "", 0, bytes.bytes, bytes.size);
    recorder->waiting.failed |= bytes.failed;
    mt_buffer_free(&bytes);
    mt_profile_free(&recorder->news);
    mt_profile_init(&recorder->news);
}

static void stop(struct mt_recorder *recorder)
{
    if (recorder->state == MT_RECORDER_STOPPED)
        return;
    recorder->state = MT_RECORDER_STOPPED;
    mt_buffer_free(&recorder->waiting);
    mt_profile_free(&recorder->news);
    mt_table_free(&recorder->sites);
    mt_table_free(&recorder->objects);
}

/* The limit is for each rank, so a large job can fill a disk well within it. */
static bool is_disk_nearly_full(int fd)
{
    struct statfs disk;
    return fstatfs(fd, &disk) == 0 && disk.f_bavail < disk.f_blocks / 20 &&
           disk.f_bavail * (uint64_t)disk.f_bsize < ROOMY_DISK;
}

static int append_to_file(struct mt_recorder *recorder)
{
    int creation = recorder->written ? 0 : O_CREAT | O_EXCL;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, recorder->path,
                          O_WRONLY | O_APPEND | O_CLOEXEC | creation, 0666);
    if (fd < 0)
        return errno;
    int error = mt_file_write(fd, recorder->waiting.bytes, recorder->waiting.size);
    if (recorder->written % DISK_CHECK_INTERVAL < WRITE_SIZE &&
        recorder->state == MT_RECORDER_RUNNING && is_disk_nearly_full(fd)) {
        recorder->state = MT_RECORDER_FULL;
        mt_warn("The saved trace stops early, because its disk is nearly full.");
    }
    recorder->written += recorder->waiting.size;
    recorder->waiting.size = 0;
    return syscall(SYS_close, fd) != 0 && !error ? errno : error;
}

static void flush(struct mt_recorder *recorder)
{
    put_news(recorder);
    int saved = errno, error = recorder->waiting.failed ? ENOMEM : append_to_file(recorder);
    if (error) {
        mt_warn("The saved trace stops early, because it cannot be written in %.*s: %s.",
                (int)(strrchr(recorder->path, '/') - recorder->path), recorder->path,
                mt_error_text(error));
        stop(recorder);
    }
    errno = saved;
}

static void write_when_due(struct mt_recorder *recorder)
{
    uint64_t size = recorder->written + recorder->waiting.size + HEADROOM +
                    recorder->sites.count * sizeof(struct mt_site_reuse);
    if (size >= (uint64_t)mt_settings.trace_limit * MIB) {
        recorder->state = MT_RECORDER_FULL;
        mt_warn("The saved trace stops at its limit of %ld MiB; MEMTRACE_TRACE_LIMIT sets that. "
                "The profile still covers the whole run.",
                mt_settings.trace_limit);
    }
    if (recorder->waiting.size >= WRITE_SIZE || recorder->waiting.failed)
        flush(recorder);
}

static void describe_process(struct mt_profile *profile)
{
    struct mt_job_row job = {.id = mt_profile_text(profile, mt_session.identity.job),
                             .token = mt_session.identity.token,
                             .size = (uint64_t)mt_session.identity.size};
    struct mt_rank_row rank = {.rank = (uint64_t)mt_session.identity.rank};
    mt_process_collect(profile, &job, &rank);
    mt_profile_add(profile, MT_TABLE_job, &job);
    mt_profile_add(profile, MT_TABLE_rank, &rank);
}

void mt_recorder_start(struct mt_recorder *recorder, const char *path)
{
    struct mt_trace_header header = {MT_TRACE_MAGIC, MT_TRACE_VERSION, mt_settings.period,
                                     mt_session.identity.token, (uint64_t)mt_session.identity.rank};
    mt_lock(&recorder->lock);
    stop(recorder);
    mt_format(recorder->path, sizeof recorder->path, "%s", path);
    recorder->state = MT_RECORDER_RUNNING;
    recorder->written = recorder->sampled = 0;
    recorder->sites = (struct mt_table)MT_TABLE_OF(struct site, span, 0);
    recorder->objects = (struct mt_table)MT_TABLE_OF(struct object, known, 0);
    mt_buffer_append(&recorder->waiting, &header, sizeof header);
    mt_profile_init(&recorder->news);
    describe_process(&recorder->news);
    put_news(recorder);
    mt_unlock(&recorder->lock);
}

static struct site *site_for(struct mt_recorder *recorder, const struct mt_site *given)
{
    uint32_t flags =
        given->load * MT_SITE_LOADS | given->store * MT_SITE_STORES | given->fixed * MT_SITE_FIXED;
    struct site key = {{given->pc, mt_place_offset(given->place), given->size, flags},
                       .place = given->place};
    size_t known = recorder->sites.count;
    struct site *site = mt_table_get(&recorder->sites, &key);
    if (recorder->sites.count > known) {
        const char *path = mt_loadmap_path(mt_place_module(given->place));
        mt_place_export(&recorder->news, given->place);
        put_record(recorder, MT_RECORD_SITE, &key.record, sizeof key.record, path,
                   strlen(path) + 1);
    }
    recorder->waiting.failed |= !site;
    return site;
}

static uint32_t object_for(struct mt_recorder *recorder, struct mt_label label)
{
    struct object *object =
        label.array || label.object ? mt_table_get(&recorder->objects, &label) : NULL;
    if (!object)
        return 0;
    if (!object->known) {
        const char *text = label.array
                               ? label.array->name
                               : mt_profile_string(&recorder->news,
                                                   mt_object_export(&recorder->news, label.object));
        put_record(recorder, MT_RECORD_OBJECT,
                   label.array ? &label.array->shape : &(const struct mt_shape){0},
                   sizeof(struct mt_shape), text, strlen(text) + 1);
        object->known = true;
    }
    return mt_table_index(&recorder->objects, object) + 1;
}

static uint32_t object_at(struct mt_recorder *recorder, struct site *site, uintptr_t address)
{
    unsigned generation = mt_objects_generation;
    if (address < site->span.low || address >= site->span.high || site->generation != generation) {
        uint32_t object = object_for(recorder, mt_label_find(address, &site->span));
        site->span.object = object;
        site->generation = generation;
    }
    return site->span.object;
}

static void put_accesses(struct mt_recorder *recorder, const struct mt_accesses_record *head,
                         const struct mt_site *sites, const mt_entry *entries, size_t count)
{
    struct mt_saved_access *saved = recorder->staged;
    for (size_t i = 0; i < count; i++) {
        struct site *site = site_for(recorder, &sites[mt_entry_site(entries[i])]);
        uintptr_t address = mt_entry_address(entries[i]);
        if (!site)
            return;
        saved[i] = (struct mt_saved_access){address, mt_table_index(&recorder->sites, site),
                                            object_at(recorder, site, address)};
    }
    put_record(recorder, MT_RECORD_ACCESSES, head, sizeof *head, saved, count * sizeof *saved);
}

void mt_recorder_add(struct mt_recorder *recorder, struct mt_thread *thread,
                     const struct mt_accesses *batch, bool opens_sample)
{
    struct mt_accesses_record head = {.thread = thread->index,
                                      .tid = (uint32_t)thread->tid,
                                      .cpu = (uint32_t)sched_getcpu(),
                                      .flags = opens_sample ? MT_ACCESSES_OPEN_SAMPLE : 0,
                                      .time_ns = mt_clock_ns()};
    mt_lock(&recorder->lock);
    recorder->sampled += batch->count;
    for (size_t done = 0; done < batch->count && recorder->state == MT_RECORDER_RUNNING;) {
        size_t count = MT_MIN(batch->count - done, MT_LENGTH(recorder->staged));
        put_accesses(recorder, &head, batch->sites, batch->entries + done, count);
        write_when_due(recorder);
        head.flags = 0;
        done += count;
    }
    mt_unlock(&recorder->lock);
}

void mt_recorder_add_single(struct mt_recorder *recorder, unsigned thread, int tid,
                            const struct mt_sample *sample, const struct mt_site *given,
                            struct mt_label label)
{
    struct mt_accesses_record head = {
        thread,          (uint32_t)tid,       sample->cpu,    MT_ACCESSES_SINGLE,
        sample->time_ns, sample->data_source, sample->latency};
    mt_lock(&recorder->lock);
    struct site *site = recorder->state == MT_RECORDER_RUNNING ? site_for(recorder, given) : NULL;
    if (site) {
        struct mt_saved_access saved = {sample->address, mt_table_index(&recorder->sites, site),
                                        object_for(recorder, label)};
        put_record(recorder, MT_RECORD_ACCESSES, &head, sizeof head, &saved, sizeof saved);
        write_when_due(recorder);
    }
    mt_unlock(&recorder->lock);
}

struct instruction {
    mt_text module;
    uint64_t offset;
    struct mt_site_reuse reuse;
};

/* Returns the number of all accesses. */
static double sum_by_instruction(const struct mt_profile *profile, struct mt_table *instructions)
{
    double accesses = 0;
    MT_EACH_ROW(row, profile, memory) {
        struct instruction *sum =
            mt_table_get(instructions, &(struct instruction){row->module, .offset = row->offset});
        for (size_t bin = 0; sum && bin <= MT_REUSE_BINS; bin++)
            sum->reuse.bins[bin] +=
                (float)(bin < MT_REUSE_BINS ? row->locality.reuse[bin] : row->locality.beyond);
        accesses += row->locality.accesses;
    }
    return accesses;
}

static void put_end(struct mt_recorder *recorder, struct mt_profile *profile)
{
    struct mt_table instructions = MT_TABLE_OF(struct instruction, reuse, 0);
    struct mt_end_record end = {recorder->sampled, sum_by_instruction(profile, &instructions)};
    struct mt_buffer reuses = {0};
    for (size_t i = 0; i < recorder->sites.count; i++) {
        const struct site *site = mt_table_at(&recorder->sites, i);
        struct instruction key = {mt_place_export(profile, site->place),
                                  .offset = site->record.offset};
        const struct instruction *sum = mt_table_find(&instructions, &key);
        mt_buffer_append(&reuses, sum ? &sum->reuse : &key.reuse, sizeof key.reuse);
    }
    put_record(recorder, MT_RECORD_END, &end, sizeof end, reuses.size ? (void *)reuses.bytes : "",
               reuses.size);
    mt_buffer_free(&reuses);
    mt_table_free(&instructions);
}

bool mt_recorder_finish(struct mt_recorder *recorder)
{
    if (recorder->state == MT_RECORDER_STOPPED)
        return false;
    struct mt_profile profile;
    mt_profile_init(&profile);
    MT_NOTIFY(collect, (&profile));
    mt_lock(&recorder->lock);
    if (recorder->state != MT_RECORDER_STOPPED) {
        recorder->state = MT_RECORDER_FULL;
        put_end(recorder, &profile);
        flush(recorder);
    }
    bool whole = recorder->state != MT_RECORDER_STOPPED;
    stop(recorder);
    mt_unlock(&recorder->lock);
    mt_profile_free(&profile);
    return whole;
}

void mt_recorder_discard(struct mt_recorder *recorder)
{
    mt_lock(&recorder->lock);
    if (recorder->written)
        unlink(recorder->path);
    recorder->written = 0;
    stop(recorder);
    mt_unlock(&recorder->lock);
}
