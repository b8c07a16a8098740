/* The software source as a module: a sampler's life, and what its two modes share. */
#include "sampling/software/sampler.h"

#include "arch/context.h"
#include "base/clock.h"
#include "base/format.h"
#include "base/lock.h"
#include "runtime/objects/objects.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"

#include <errno.h>

/* The first thread has the rank's own allowance of memory as well as a thread's. */
enum {
    CODE_BYTES = 640 << 10,
    ORIGINS = 4096,
    FIRST_THREAD_FACTOR = 4,
    EXACT_CODE_BYTES = 32 << 20
};

static bool enabled;

static struct mt_origins *origins_of(struct mt_sampler *sampler)
{
    return sampler->exact_mode ? &sampler->exact.origins : &sampler->evidence.origins;
}

static struct mt_object_range find_object(void *thread, uint64_t address)
{
    struct mt_object_span span = mt_object_find(thread, address);
    return (struct mt_object_range){span.low, span.high, span.object, span.bytes};
}

static bool recorded(void *self, const mt_entry *entries, size_t count, const struct mt_site *sites,
                     unsigned edition)
{
    struct mt_sampler *sampler = self;
    if (!mt_sampler_wanted(sampler))
        return false;
    struct mt_scene scene = {sites, edition, mt_objects_generation,
                             mt_thread_context(sampler->thread)};
    struct mt_accesses batch = {entries,          count,        sites, sampler->position,
                                sampler->instant, scene.context};
    if (!sampler->sampling.glance)
        MT_NOTIFY(accesses, (sampler->thread, &batch));
    sampler->position += count;
    sampler->counts.traced += count;
    mt_origins_set_scene(origins_of(sampler), &scene);
    if (!sampler->exact_mode)
        return mt_sampling_recorded(sampler, entries, count);
    mt_exact_feed(&sampler->exact, entries, count);
    return true;
}

static struct mt_trace_order next(void *self)
{
    struct mt_sampler *sampler = self;
    if (!mt_sampler_wanted(sampler))
        return (struct mt_trace_order){0};
    if (!sampler->exact_mode)
        return mt_sampling_next(sampler);
    return (struct mt_trace_order){sampler->transported ? MT_TRACE_PTWRITE : MT_TRACE_RECORD,
                                   UINT64_MAX};
}

static void ended(void *self, enum mt_trace_ending why)
{
    struct mt_sampler *sampler = self;
    if (sampler->transported)
        sampler->client.transport->close(sampler->thread);
    if (sampler->position && !sampler->sampling.glance)
        MT_NOTIFY(window_end, (sampler->thread));
    sampler->transported = false;
    sampler->counts.windows += sampler->position > 0;
    if (sampler->exact_mode || !mt_sampling_ended(sampler))
        sampler->counts.endings[why]++;
}

bool mt_sampler_wanted(const struct mt_sampler *sampler)
{
    return mt_session.collecting && sampler->generation == mt_session.generation;
}

enum mt_trace_mode mt_sampler_start_recording(struct mt_sampler *sampler)
{
    const struct mt_transport *transport = sampler->client.transport = mt_source_transport();
    sampler->transported = transport && transport->open(sampler->thread);
    return sampler->transported ? MT_TRACE_PTWRITE : MT_TRACE_RECORD;
}

void mt_sampler_begin(struct mt_sampler *sampler, uint64_t instant)
{
    sampler->instant = instant;
    sampler->position = 0;
    if (sampler->exact_mode)
        mt_sampler_start_recording(sampler);
    mt_tracer_begin(sampler->tracer);
}

static void open_sampler(struct mt_sampler *sampler, struct mt_thread *thread)
{
    uint32_t factor = thread == mt_session.main_thread ? FIRST_THREAD_FACTOR : 1;
    sampler->tried = true;
    sampler->thread = thread;
    sampler->exact_mode = mt_settings.period == 0;
    sampler->generation = mt_session.generation - 1;
    sampler->random = mt_hash(mt_session.identity.token + thread->index) + mt_session.identity.rank;
    sampler->client = (struct mt_trace_client){recorded, next, ended, sampler, NULL};
    origins_of(sampler)->find_object = find_object;
    origins_of(sampler)->argument = thread;
    bool ready = sampler->exact_mode ? mt_exact_open(&sampler->exact)
                                     : mt_evidence_open(&sampler->evidence, ORIGINS * factor);
    uint32_t code_bytes = sampler->exact_mode ? EXACT_CODE_BYTES : CODE_BYTES * factor;
    int error =
        ready ? mt_tracer_open(&sampler->tracer, thread, &sampler->client, code_bytes) : ENOMEM;
    if (error == ENOTSUP)
        mt_warn_job("memory accesses are not sampled on a thread with a shadow stack, or on a CPU "
                    "without XSAVE");
    else if (error)
        mt_warn_job("memory accesses are not sampled on a thread that could not have executable "
                    "memory (%s)",
                    mt_error_text(error));
}

struct mt_sampler *mt_sampler_get(struct mt_thread *thread)
{
    struct mt_sampler *sampler =
        enabled ? mt_thread_slot(thread, MT_SLOT_SOFT, sizeof *sampler) : NULL;
    if (sampler && !sampler->tried)
        open_sampler(sampler, thread);
    if (!sampler || !sampler->tracer)
        return NULL;
    if (sampler->generation != mt_session.generation) {
        mt_tracer_end(sampler->tracer);
        if (sampler->exact_mode)
            mt_exact_clear(&sampler->exact);
        else
            mt_sampling_reset(sampler);
        sampler->counts =
            (struct mt_sampler_counts){.own_before = mt_tracer_meter(sampler->tracer)->own};
        sampler->generation = mt_session.generation;
    }
    return sampler;
}

static struct mt_sampler *opened(const struct mt_thread *thread)
{
    struct mt_sampler *sampler = thread ? thread->slots[MT_SLOT_SOFT] : NULL;
    return sampler && sampler->tracer ? sampler : NULL;
}

static void drive(struct mt_thread *thread, const struct mt_tick *tick)
{
    struct mt_sampler *sampler = mt_sampler_get(thread);
    if (sampler && tick->glance)
        mt_sampling_glance(sampler, tick);
    else if (sampler && !sampler->exact_mode)
        mt_sampling_tick(sampler, tick);
    else if (sampler && !mt_tracer_active(sampler->tracer))
        mt_sampler_begin(sampler, tick->instant);
}

/* The exact mode does not wait for a tick. */
static void start_exact_window(struct mt_thread *thread)
{
    if (!enabled || mt_settings.period != 0 || !thread || !thread->depth)
        return;
    mt_source_prepare(thread);
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    drive(thread, &(struct mt_tick){0});
    mt_signal_mask(SIG_SETMASK, mask);
}

static void thread_stop(struct mt_thread *thread)
{
    struct mt_sampler *sampler = opened(thread);
    if (!sampler)
        return;
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    mt_tracer_end(sampler->tracer);
    mt_watches_close(&sampler->watches);
    if (sampler->exact_mode && mt_session.running) /* the record's next thread has its own cache */
        mt_exact_forget_lines(&sampler->exact);
    else if (sampler->exact_mode)
        mt_origins_evict_far(&sampler->exact.origins, &sampler->exact.stack, 0);
    mt_signal_mask(SIG_SETMASK, mask);
}

static void start(void)
{
    enabled = mt_source_in_use() != MT_SOURCE_NONE &&
              (mt_settings.overhead > 0 || mt_settings.period >= 0);
    mt_timer_drive(drive);
}

static void stop(void)
{
    thread_stop(mt_thread_current);
}

static void stop_watching(struct mt_sampler *sampler)
{
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    for (size_t i = 0; i < MT_MOST_WATCHES; i++)
        mt_watches_drop(&sampler->watches.slots[i]);
    mt_signal_mask(SIG_SETMASK, mask);
}

static void collecting(bool on)
{
    if (on)
        start_exact_window(mt_thread_current);
    else if (opened(mt_thread_current))
        stop_watching(opened(mt_thread_current));
}

static void reset(void)
{
    if (mt_session.collecting)
        start_exact_window(mt_thread_current);
}

static bool on_signal(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context)
{
    struct mt_sampler *sampler = opened(thread);
    return sampler && mt_sampler_trapped(sampler, info, mt_context_pc(context));
}

static void before_handler(struct mt_thread *thread, ucontext_t *context)
{
    if (opened(thread))
        mt_tracer_capture(opened(thread)->tracer, context);
}

static void after_handler(struct mt_thread *thread, ucontext_t *context)
{
    if (opened(thread))
        mt_tracer_release(opened(thread)->tracer, context);
}

static void code_changed(void)
{
    MT_EACH_THREAD(thread)
        if (opened(thread))
            mt_tracer_code_changed(opened(thread)->tracer);
}

static void collect(struct mt_profile *profile)
{
    if (enabled)
        mt_samplers_collect(profile);
}

MT_MODULE(soft) = {.start = start,
                   .stop = stop,
                   .collecting = collecting,
                   .reset = reset,
                   .thread_start = start_exact_window,
                   .thread_stop = thread_stop,
                   .signal = on_signal,
                   .before_handler = before_handler,
                   .after_handler = after_handler,
                   .code_changed = code_changed,
                   .collect = collect};
