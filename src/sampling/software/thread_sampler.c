#include "sampling/software/thread_sampler.h"

#include "arch/x86_64/model/detour.h"
#include "base/clock.h"
#include "base/format.h"
#include "runtime/objects/objects.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "sampling/hardware/modules.h"
#include "sampling/software/memory_system.h"
#include "sampling/source.h"

#include <errno.h>

/* These sizes keep a thread within the memory that docs/user/performance.md promises. The first
 * thread has the rank's own allowance as well as a thread's. */
enum { CODE_BYTES = 640 << 10, ORIGINS = 4096, FIRST_THREAD_FACTOR = 4 };
enum { EXACT_CODE_BYTES = 32 << 20 };
/* The profile lists when windows of this tier and above began, to show that ranks are in step. */
enum { FIRST_LISTED_TIER = 2 };
/* MEMTRACE_SHARING needs two of the thread's watchpoints for itself. */
enum { WATCHPOINTS_FOR_SHARING = 2 };

static uint64_t cpu_ns(void *self)
{
    (void)self;
    return mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

static struct mt_tracing_totals totals(void *argument)
{
    const struct mt_thread_sampler *self = argument;
    const struct mt_trace_meter *meter = mt_tracer_meter(self->tracer);
    uint64_t own = self->begun ? mt_tracer_own(self->tracer) : meter->own;
    return (struct mt_tracing_totals){.wall_ns = self->ns_per_unit *
                                                 (double)(mt_clock_now() - mt_session.began_units),
                                      .running_ns = self->ns_per_unit * (double)meter->running,
                                      .own_ns = self->ns_per_unit * (double)own,
                                      .counted = meter->counted,
                                      .detours = meter->detours,
                                      .pauses = meter->pauses,
                                      .signals = meter->signals};
}

static double detour_ns(void *self)
{
    return mt_detour_ns(((struct mt_thread_sampler *)self)->ns_per_unit);
}

static int arm(void *argument, unsigned watchpoint, uint64_t address)
{
    struct mt_thread_sampler *self = argument;
    return mt_watchpoint_arm(&self->watchpoints[watchpoint], self->thread->tid, address,
                             MT_WATCH_ACCESSES);
}

static bool disarm(void *self, unsigned watchpoint)
{
    return mt_watchpoint_disarm(&((struct mt_thread_sampler *)self)->watchpoints[watchpoint]);
}

static void weigh_code(void *self, bool recording, double weight, double ns, unsigned group)
{
    if (ns > 0)
        mt_tracer_time_blocks(((struct mt_thread_sampler *)self)->tracer, 1e-9 * ns, group);
    mt_tracer_weigh_blocks(((struct mt_thread_sampler *)self)->tracer,
                           recording ? MT_TRACE_RECORD : MT_TRACE_COUNT, weight, group);
}

static struct mt_object_range find_object(void *thread, uint64_t address)
{
    struct mt_object_span span = mt_object_find(thread, address);
    return (struct mt_object_range){span.low, span.high, span.object, span.bytes,
                                    mt_memory_system_is_huge(address, span.bytes)};
}

static struct mt_origins *origins_of(struct mt_thread_sampler *self)
{
    return self->exact_mode ? &self->exact.origins : &self->sampler.evidence.origins;
}

/* Whether what the thread does now should be measured. */
static bool is_wanted(const struct mt_thread_sampler *self)
{
    return mt_session.collecting && self->generation == mt_session.generation;
}

/* Opens the hardware transport for this window, if the source has one. */
static void start_recording(struct mt_thread_sampler *self)
{
    self->recording = true;
#ifdef HAVE_LIBIPT
    self->client.transport = mt_source_uses_pt() ? &mt_pt_transport : NULL;
#endif
    self->transported = self->client.transport && self->client.transport->open(self->thread);
}

static struct mt_trace_order next_stretch(void *argument)
{
    struct mt_thread_sampler *self = argument;
    if (!is_wanted(self))
        return (struct mt_trace_order){0};
    struct mt_stretch_order order = self->exact_mode ? (struct mt_stretch_order){true, UINT64_MAX}
                                                     : mt_sampler_next(&self->sampler);
    if (!order.record)
        return (struct mt_trace_order){MT_TRACE_COUNT, order.accesses};
    if (!self->recording)
        start_recording(self);
    return (struct mt_trace_order){self->transported ? MT_TRACE_PTWRITE : MT_TRACE_RECORD,
                                   order.accesses};
}

static bool take_recorded(void *argument, const mt_entry *entries, size_t count,
                          const struct mt_site *sites, unsigned edition)
{
    struct mt_thread_sampler *self = argument;
    if (!is_wanted(self))
        return false;
    struct mt_scene scene = {sites, edition, mt_objects_generation + mt_memory_system_edition(),
                             mt_thread_context(self->thread)};
    struct mt_accesses batch = {entries,        count,         sites,
                                self->position, self->instant, scene.context};
    MT_NOTIFY(accesses, (self->thread, &batch));
    self->position += count;
    self->counts.traced += count;
    mt_origins_set_scene(origins_of(self), &scene);
    if (!self->exact_mode)
        return mt_sampler_record(&self->sampler, entries, count);
    mt_exact_feed(&self->exact, entries, count);
    return true;
}

static void end_window(void *argument, enum mt_trace_ending why)
{
    struct mt_thread_sampler *self = argument;
    if (self->transported)
        self->client.transport->close(self->thread);
    if (self->position)
        MT_NOTIFY(window_end, (self->thread));
    self->counts.windows += self->position > 0;
    self->thread->windows++;
    if (self->exact_mode || !mt_sampler_end(&self->sampler, is_wanted(self)))
        self->counts.endings[why]++;
    self->begun = self->recording = self->transported = false;
}

static bool open_analysis(struct mt_thread_sampler *self, uint32_t most_origins)
{
    origins_of(self)->find_object = find_object;
    origins_of(self)->argument = self->thread;
    self->exact.geometry = self->sampler.evidence.geometry = mt_memory_system_geometry();
    if (self->exact_mode)
        return mt_exact_open(&self->exact);
    self->sampler.machine = (struct mt_sampler_machine){
        .self = self,
        .cpu_ns = cpu_ns,
        .totals = totals,
        .detour_ns = detour_ns,
        .watchpoints = MT_MOST_WATCHES - (mt_settings.sharing ? WATCHPOINTS_FOR_SHARING : 0),
        .arm = arm,
        .disarm = disarm,
        .weigh_code = weigh_code};
    self->sampler.options = (struct mt_sampler_options){
        .overhead = mt_settings.overhead,
        .period = mt_settings.period,
        /* As in MemGaze, pt-time's period is in reference cycles, which are the clock's units. */
        .period_ns = mt_settings.source == MT_SOURCE_PT_TIME
                         ? 1e9 * mt_clock_seconds_per_unit() * (double)mt_settings.period
                         : 0,
        .most_origins = most_origins,
        .seed =
            mt_hash(mt_session.identity.token + self->thread->index) + mt_session.identity.rank};
    return mt_sampler_open(&self->sampler);
}

static void open_tracer(struct mt_thread_sampler *self, struct mt_thread *thread)
{
    uint32_t factor = thread == mt_session.main_thread ? FIRST_THREAD_FACTOR : 1;
    self->tried = true;
    self->thread = thread;
    self->exact_mode = mt_settings.period == 0;
    self->generation = mt_session.generation;
    self->client = (struct mt_trace_client){take_recorded, next_stretch, end_window, self, NULL};
    uint32_t code_bytes = self->exact_mode ? EXACT_CODE_BYTES : CODE_BYTES * factor;
    int error = open_analysis(self, ORIGINS * factor)
                    ? mt_tracer_open(&self->tracer, thread, &self->client, code_bytes)
                    : ENOMEM;
    if (error == ENOTSUP)
        mt_warn_job("memory accesses are not sampled on a thread with a shadow stack, or on a CPU "
                    "without XSAVE");
    else if (error)
        mt_warn_job("memory accesses are not sampled on a thread that could not have executable "
                    "memory (%s)",
                    mt_error_text(error));
}

static void close_watchpoints(struct mt_thread_sampler *self)
{
    mt_watches_drop_all(&self->sampler.watches);
    for (size_t i = 0; i < MT_MOST_WATCHES; i++)
        mt_watchpoint_close(&self->watchpoints[i]);
}

static void start_afresh(struct mt_thread_sampler *self)
{
    mt_tracer_end(self->tracer);
    mt_tracer_forget_blocks(self->tracer);
    close_watchpoints(self);
    if (self->exact_mode)
        mt_exact_clear(&self->exact);
    else
        mt_sampler_reset(&self->sampler);
    self->counts = (struct mt_tracing_counts){.own_before = mt_tracer_meter(self->tracer)->own};
    self->generation = mt_session.generation;
}

struct mt_thread_sampler *mt_thread_sampler_get(struct mt_thread *thread)
{
    struct mt_thread_sampler *self = mt_thread_slot(thread, MT_SLOT_SOFT, sizeof *self);
    if (self && !self->tried)
        open_tracer(self, thread);
    if (!self || !self->tracer)
        return NULL;
    if (self->generation != mt_session.generation)
        start_afresh(self);
    return self;
}

struct mt_thread_sampler *mt_thread_sampler_opened(const struct mt_thread *thread)
{
    struct mt_thread_sampler *self = thread ? thread->slots[MT_SLOT_SOFT] : NULL;
    return self && self->tracer ? self : NULL;
}

/* Returns whether the sampler wants a window. */
static bool tell_sampler(struct mt_thread_sampler *self, const struct mt_tick *tick)
{
    if (!self->begun)
        self->ns_per_unit = 1e9 * mt_clock_seconds_per_unit();
    struct mt_sampler_tick told = {.instant = tick->instant,
                                   .stride = tick->stride,
                                   .cpu_ns = (double)tick->cpu_ns,
                                   .period_ns = (double)tick->period_ns,
                                   .cost_ns = (double)tick->cost_ns,
                                   .handling_ns =
                                       self->ns_per_unit * (double)(mt_clock_now() - tick->began),
                                   .place = mt_loadmap_place(tick->pc),
                                   .context = mt_thread_context(self->thread),
                                   .in_mpi = self->thread->depth > 0};
    if (!mt_sampler_tick(&self->sampler, &told))
        return false;
    struct mt_tracing_counts *counts = &self->counts;
    if (self->sampler.state.current.tier >= FIRST_LISTED_TIER)
        counts->starts[counts->start_count++ % MT_WINDOW_STARTS] =
            mt_clock_ns() - mt_session.identity.epoch_ns;
    return true;
}

void mt_thread_sampler_tick(struct mt_thread_sampler *self, const struct mt_tick *tick)
{
    if (self->exact_mode ? self->begun : !tell_sampler(self, tick))
        return;
    self->begun = true;
    self->instant = tick->instant;
    self->position = 0;
    if (self->exact_mode)
        start_recording(self);
    mt_tracer_begin(self->tracer);
}

bool mt_thread_sampler_trap(struct mt_thread_sampler *self, const siginfo_t *info, uintptr_t pc)
{
    unsigned sender = 0;
    while (sender < MT_MOST_WATCHES && !mt_watchpoint_sent(&self->watchpoints[sender], info))
        sender++;
    if (sender == MT_MOST_WATCHES)
        return false;
    /* The trap comes after the instruction, whose last byte serves as its place. */
    if (is_wanted(self))
        mt_sampler_trap(&self->sampler, sender, self->thread->depth ? 0 : mt_loadmap_place(pc - 1));
    else
        mt_watches_drop_all(&self->sampler.watches);
    return true;
}

void mt_thread_sampler_stop(struct mt_thread_sampler *self)
{
    mt_tracer_end(self->tracer);
    close_watchpoints(self);
    /* The next thread that takes this record over starts with an empty cache. */
    if (self->exact_mode && mt_session.running)
        mt_exact_forget_lines(&self->exact);
    else if (self->exact_mode)
        mt_exact_end_stays(&self->exact);
}
