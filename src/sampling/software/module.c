/* Joins the software source to the session's life cycle. */
#include "arch/context.h"
#include "base/clock.h"
#include "base/lock.h"
#include "runtime/objects/objects.h"
#include "runtime/session/session.h"
#include "sampling/hardware/modules.h"
#include "sampling/software/export.h"
#include "sampling/software/memory_system.h"
#include "sampling/software/thread_sampler.h"
#include "sampling/source.h"

static bool enabled;

static void on_tick(struct mt_thread *thread, const struct mt_tick *tick)
{
    struct mt_thread_sampler *self = enabled ? mt_thread_sampler_get(thread) : NULL;
    if (!self)
        return;
    /* This comes first, so that a window that the tick opens does not count it as its own cost. */
    struct mt_tick delayed = *tick;
    uint64_t before = mt_clock_now();
    mt_memory_system_count_time(tick->cpu_ns);
    if (self->exact_mode || !self->begun)
        mt_memory_system_refresh(thread);
    delayed.began += mt_clock_now() - before;
    mt_thread_sampler_tick(self, &delayed);
}

static void offer_watch(struct mt_thread *thread, uintptr_t pc, uintptr_t address)
{
    struct mt_thread_sampler *self = enabled ? mt_thread_sampler_get(thread) : NULL;
    if (self && !self->exact_mode)
        mt_sampler_offer(&self->sampler, mt_loadmap_place(pc),
                         mt_object_find(thread, address).object, address);
}

/* The exact mode does not wait for a tick. */
static void start_exact_window(struct mt_thread *thread)
{
    if (!enabled || mt_settings.period != 0 || !thread || !thread->depth)
        return;
#ifdef HAVE_LIBIPT
    mt_pt_prepare(thread); /* its module's thread_start may come after this one */
#endif
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    on_tick(thread, &(struct mt_tick){0});
    mt_signal_mask(SIG_SETMASK, mask);
}

static void thread_stop(struct mt_thread *thread)
{
    struct mt_thread_sampler *self = mt_thread_sampler_opened(thread);
    if (!self)
        return;
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    mt_thread_sampler_stop(self);
    mt_signal_mask(SIG_SETMASK, mask);
}

static void start(void)
{
    enabled = mt_settings_sample_memory() && mt_source_in_use() != MT_SOURCE_NONE;
    if (enabled)
        mt_memory_system_describe();
    mt_timer_drive(on_tick);
    mt_source_take_offers(offer_watch);
}

static void stop(void)
{
    thread_stop(mt_thread_current);
}

static void collecting(bool on)
{
    struct mt_thread_sampler *self = mt_thread_sampler_opened(mt_thread_current);
    if (on) {
        start_exact_window(mt_thread_current);
    } else if (self) {
        uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
        mt_watches_drop_all(&self->sampler.watches);
        mt_signal_mask(SIG_SETMASK, mask);
    }
}

static void reset(void)
{
    mt_memory_system_forget_times();
    if (mt_session.collecting)
        start_exact_window(mt_thread_current);
}

static bool on_signal(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context)
{
    struct mt_thread_sampler *self = mt_thread_sampler_opened(thread);
    return self && mt_thread_sampler_trap(self, info, mt_context_pc(context));
}

static void before_handler(struct mt_thread *thread, ucontext_t *context)
{
    const struct mt_thread_sampler *self = mt_thread_sampler_opened(thread);
    if (self)
        mt_tracer_capture(self->tracer, context);
}

static void after_handler(struct mt_thread *thread, ucontext_t *context)
{
    const struct mt_thread_sampler *self = mt_thread_sampler_opened(thread);
    if (self)
        mt_tracer_release(self->tracer, context);
}

static void code_changed(void)
{
    MT_EACH_THREAD(thread) {
        const struct mt_thread_sampler *self = mt_thread_sampler_opened(thread);
        if (self)
            mt_tracer_code_changed(self->tracer);
    }
}

static void collect(struct mt_profile *profile)
{
    if (!enabled)
        return;
    mt_samplers_export(profile);
    mt_memory_system_export(profile);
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
