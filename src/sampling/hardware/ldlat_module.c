/* The source ldlat: each thread's loads and stores, sampled by PEBS, IBS or SPE.
 *
 * A thread reads its rings at the timer's ticks. A signal for each sample would be prompter, but a
 * PMU's interrupt can skid into a system call, which the signal would then cut short. */
#include "base/clock.h"
#include "base/lock.h"
#include "runtime/objects/objects.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "runtime/session/samples.h"
#include "sampling/hardware/channel.h"
#include "sampling/hardware/history.h"
#include "sampling/hardware/reader.h"
#include "sampling/source.h"
#include "sampling/timer/timer.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ROWS = 16384, BATCH = 64 };

struct row {
    mt_place place;
    uint32_t object, context, level, node;
    uint64_t loads, cycles, stores;
};

struct losses {
    uint64_t records, throttles, rows, contexts;
};

struct sampler {
    struct mt_lock lock; /* over all but the history */
    bool tried;          /* to open the channels */
    size_t open;         /* channels: all of the plan's, or none */
    struct mt_channel channels[MT_MOST_CHANNELS];
    struct mt_spe_decoder spe;
    struct mt_load_sample batch[BATCH];
    struct mt_table rows;
    struct losses losses;
    struct mt_history history;
};

static _Atomic bool active;

/* Whether the code is the application's. The tracer's copies belong to no file, and MPI's polling
 * would swamp the rest. */
static bool is_applications(const struct mt_code_range *code)
{
    static const char *const others[] = {
        "libmemtrace", "libhpmprof", "libZydis", "libipt", "libmpi",    "libopen-pal", "mca_",
        "libpmix",     "libucp",     "libucs",   "libuct", "libfabric", "libpsm"};
    const char *name = strrchr(mt_loadmap_path(code->module), '/');
    if (!code->immutable || !name)
        return false;
    for (size_t i = 0; i < MT_LENGTH(others); i++)
        if (strncmp(name + 1, others[i], strlen(others[i])) == 0)
            return false;
    return true;
}

/* As mt_thread_context, but at an earlier time. */
static uint32_t context_at(struct mt_thread *thread, uint64_t time_ns, struct losses *losses)
{
    const struct mt_thread *owners[] = {thread, mt_session.main_thread};
    uint32_t context = 0;
    for (size_t i = 0; i < MT_LENGTH(owners) && !context; i++) {
        const struct sampler *sampler = owners[i]->slots[MT_SLOT_LDLAT];
        context = owners[i]->context;
        if (sampler && !mt_history_find(&sampler->history, time_ns, &context)) {
            losses->contexts++;
            return 0;
        }
    }
    return context;
}

/* `node` is negative if unknown. Returns whether the sample was the application's. */
static bool record(struct mt_thread *thread, struct sampler *sampler,
                   const struct mt_load_sample *sample, int node)
{
    struct mt_code_range code;
    if (!mt_loadmap_range(sample->ip, &code) || !is_applications(&code))
        return false;
    bool store = mt_sample_is(sample, PERF_MEM_OP_STORE);
    mt_sample_report(thread, &(struct mt_sample){.ip = sample->ip,
                                                 .address = sample->address,
                                                 .time_ns = sample->time_ns,
                                                 .data_source = sample->data_source,
                                                 .latency = store ? 0 : sample->latency,
                                                 .cpu = sample->cpu});
    struct row key = {.place = mt_place_in(&code, sample->ip),
                      .object = mt_object_find(thread, sample->address).object,
                      .context = context_at(thread, sample->time_ns, &sampler->losses),
                      .level = mt_level_of(sample->data_source),
                      .node = (uint32_t)MT_MAX(node + 1, 0)};
    struct row *row = mt_table_get(&sampler->rows, &key);
    if (!row) {
        sampler->losses.rows++;
    } else if (store) {
        row->stores++;
    } else {
        row->loads++;
        row->cycles += sample->latency;
    }
    return true;
}

/* Returns the last of the application's samples, or NULL. */
static const struct mt_load_sample *record_batch(struct mt_thread *thread, struct sampler *sampler,
                                                 size_t count)
{
    const struct mt_load_sample *last = NULL;
    uintptr_t pages[BATCH];
    int nodes[BATCH];
    for (size_t i = 0; i < count; i++)
        pages[i] = sampler->batch[i].address;
    /* Given no nodes to move them to, this only asks where the pages are. */
    bool placed = syscall(SYS_move_pages, 0, count, pages, NULL, nodes, 0) == 0;
    for (size_t i = 0; i < count; i++) {
        struct mt_load_sample *sample = &sampler->batch[i];
        if (!sample->time_ns) { /* SPE's records hold neither */
            sample->time_ns = mt_clock_ns();
            sample->cpu = (uint32_t)sched_getcpu();
        }
        if (record(thread, sampler, sample, placed ? nodes[i] : -1))
            last = sample;
    }
    return last;
}

static void read_channel(struct mt_thread *thread, struct sampler *sampler, size_t index,
                         bool offer_watch)
{
    struct mt_channel *channel = &sampler->channels[index];
    const struct mt_channel_plan *plan = &mt_source_plan.channels[index];
    mt_channel_switch(channel, false); /* or our own loads could keep the ring from emptying */
    for (size_t count = BATCH; count == BATCH;) {
        count = mt_read_samples(&channel->ring, &sampler->spe, &mt_source_plan, index,
                                sampler->batch, BATCH);
        const struct mt_load_sample *last = count ? record_batch(thread, sampler, count) : NULL;
        if (last && offer_watch && count < BATCH)
            mt_source_offer_watch(thread, last->ip, last->address,
                                  (double)plan->attributes.sample_period);
    }
    sampler->losses.records += channel->ring.losses.records + channel->ring.losses.aux_gaps;
    sampler->losses.throttles += channel->ring.losses.throttles;
    channel->ring.losses = (struct mt_ring_losses){0};
    if (mt_session.collecting)
        mt_channel_switch(channel, true);
}

static void read_channels(struct mt_thread *thread, struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->open; i++)
        read_channel(thread, sampler, i, false);
}

static void switch_channels(__attribute__((unused)) struct mt_thread *thread,
                            struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->open; i++)
        mt_channel_switch(&sampler->channels[i], mt_session.collecting);
}

static void close_channels(struct mt_thread *thread, struct sampler *sampler)
{
    read_channels(thread, sampler);
    while (sampler->open)
        mt_channel_close(&sampler->channels[--sampler->open]);
}

static void open_channels(struct mt_thread *thread, struct sampler *sampler)
{
    struct mt_obstacle obstacle;
    sampler->tried = true;
    sampler->spe = (struct mt_spe_decoder){0};
    if (!sampler->rows.row_size)
        sampler->rows = (struct mt_table)MT_TABLE_OF(struct row, loads, MOST_ROWS);
    for (; sampler->open < mt_source_plan.count; sampler->open++) {
        struct mt_channel *channel = &sampler->channels[sampler->open];
        *channel = (struct mt_channel){0};
        if (!mt_channel_open(channel, &mt_source_plan, sampler->open, &obstacle)) {
            mt_warn_job("a thread's loads are not sampled: %s; %s", obstacle.cause,
                        obstacle.remedy);
            close_channels(thread, sampler);
            return;
        }
        if (mt_settings.latency_watch && !channel->ring.aux)
            mt_perf_notify(&channel->event, thread->tid);
    }
    switch_channels(thread, sampler);
}

static void with_lock(struct mt_thread *thread,
                      void (*work)(struct mt_thread *thread, struct sampler *sampler))
{
    struct sampler *sampler = thread->slots[MT_SLOT_LDLAT];
    if (!sampler)
        return;
    int saved = errno;
    mt_lock(&sampler->lock);
    work(thread, sampler);
    mt_unlock(&sampler->lock);
    errno = saved;
}

static void open_or_read(struct mt_thread *thread, struct sampler *sampler)
{
    if (active && !sampler->tried)
        open_channels(thread, sampler);
    read_channels(thread, sampler);
}

/* A thread that is older than the session gets here at its first tick. */
static void attend(struct mt_thread *thread)
{
    if (active && mt_thread_slot(thread, MT_SLOT_LDLAT, sizeof(struct sampler)))
        with_lock(thread, open_or_read);
}

static void tick(struct mt_thread *thread, __attribute__((unused)) uintptr_t pc,
                 __attribute__((unused)) uint64_t cpu_ns)
{
    attend(thread);
}

static void read_and_watch(struct mt_thread *thread, struct sampler *sampler)
{
    for (size_t i = 0; i < sampler->open; i++)
        read_channel(thread, sampler, i, !thread->depth);
}

static bool on_signal(struct mt_thread *thread, const siginfo_t *info,
                      __attribute__((unused)) ucontext_t *context)
{
    const struct sampler *sampler = thread->slots[MT_SLOT_LDLAT];
    bool ours = false;
    for (size_t i = 0; sampler && i < MT_MOST_CHANNELS; i++)
        ours |= mt_perf_sent(&sampler->channels[i].event, info);
    if (ours)
        with_lock(thread, read_and_watch);
    return ours;
}

static void leave_context(struct mt_thread *thread, uint32_t context)
{
    struct sampler *sampler = active ? thread->slots[MT_SLOT_LDLAT] : NULL;
    if (!sampler)
        return;
    mt_history_add(&sampler->history, mt_clock_ns(), context);
    if (sampler->history.count % (MT_HISTORY_LENGTH / 4) == 0)
        with_lock(thread, read_channels);
}

static void region_begin(struct mt_thread *thread, uint32_t region)
{
    bool entered = thread->context && mt_context_region(thread->context) == region;
    leave_context(thread, entered ? mt_context_parent(thread->context) : thread->context);
}

static void region_end(struct mt_thread *thread, __attribute__((unused)) uint32_t region)
{
    leave_context(thread, thread->context);
}

/* The channels have been closed or, in a forked child, were never mapped. */
static void forget_channels(__attribute__((unused)) struct mt_thread *thread,
                            struct sampler *sampler)
{
    sampler->open = 0;
    sampler->tried = false;
}

static void start(void)
{
    MT_EACH_THREAD(thread)
        with_lock(thread, forget_channels);
    active = mt_source_in_use() == MT_SOURCE_LDLAT;
    if (active)
        mt_timer_want();
}

static void stop(void)
{
    active = false;
    MT_EACH_THREAD(thread)
        with_lock(thread, close_channels);
}

static void release_record(struct mt_thread *thread, struct sampler *sampler)
{
    close_channels(thread, sampler);
    sampler->tried = false;
}

static void thread_stop(struct mt_thread *thread)
{
    with_lock(thread, release_record);
}

static void collecting(__attribute__((unused)) bool on)
{
    MT_EACH_THREAD(thread)
        with_lock(thread, switch_channels);
}

static void discard(__attribute__((unused)) struct mt_thread *thread, struct sampler *sampler)
{
    for (size_t i = 0; active && mt_session.running && i < sampler->open; i++)
        while (mt_read_samples(&sampler->channels[i].ring, &sampler->spe, &mt_source_plan, i,
                               sampler->batch, BATCH) == BATCH)
            ;
    mt_table_clear(&sampler->rows);
    sampler->losses = (struct losses){0};
}

static void reset(void)
{
    MT_EACH_THREAD(thread)
        with_lock(thread, discard);
}

static void collect_rows(struct mt_profile *profile, const struct mt_table *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = mt_table_at(rows, i);
        MT_PROFILE_ADD(
            profile, latency, .module = mt_place_export(profile, row->place),
            .offset = mt_place_offset(row->place), .object = mt_object_export(profile, row->object),
            .context = mt_context_export(profile, row->context),
            .level = mt_profile_text(profile, mt_level_name(row->level)), .node = row->node,
            .samples = row->loads, .cycles = row->cycles, .stores = row->stores);
    }
}

static void collect(struct mt_profile *profile)
{
    struct losses lost = {0};
    MT_EACH_THREAD(thread) {
        const struct sampler *sampler = thread->slots[MT_SLOT_LDLAT];
        if (!sampler)
            continue;
        collect_rows(profile, &sampler->rows);
        lost.records += sampler->losses.records;
        lost.throttles += sampler->losses.throttles;
        lost.rows += sampler->losses.rows;
        lost.contexts += sampler->losses.contexts;
    }
    mt_note_add(profile, lost.records,
                "load samples were lost to a full buffer; raise MEMTRACE_LATENCY_PERIOD or "
                "MEMTRACE_LATENCY_BUFFER");
    mt_note_add(profile, lost.throttles,
                "the kernel paused load sampling as too frequent; raise MEMTRACE_LATENCY_PERIOD");
    mt_note_add(profile, lost.rows, "load samples were dropped: a thread's table was full");
    mt_note_add(profile, lost.contexts,
                "load samples are in no region: regions changed too often to tell");
}

MT_MODULE(ldlat) = {.start = start,
                    .stop = stop,
                    .collecting = collecting,
                    .reset = reset,
                    .thread_start = attend,
                    .thread_stop = thread_stop,
                    .region_begin = region_begin,
                    .region_end = region_end,
                    .signal = on_signal,
                    .pc_sample = tick,
                    .collect = collect};
