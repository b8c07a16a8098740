/* Mitos calls its handler from a signal handler, where the usual one, which prints, is not safe. So
 * samples are kept until Mitos_end_sampler. When they are too many, every second one is dropped. */
#include "compat/mitos/sampler.h"

#include "base/clock.h"
#include "base/random.h"
#include "runtime/session/notes.h"
#include "runtime/session/serial.h"
#include "runtime/session/session.h"

#include <sched.h>
#include <unistd.h>

enum { MOST_SAMPLES = 1 << 19 };

static struct {
    enum sample_mode mode;
    uint64_t period, threshold;
    sample_handler_fn_t handler;
    end_fn_t end;
    void *handler_argument, *end_argument;
} asked = {.period = 4000};

static struct mt_lock lock;
static struct mt_buffer kept;
static _Atomic bool sampling, measured;
static _Atomic uint64_t thinning;
static MT_THREAD_LOCAL const struct mt_mitos_sample *being_handled;

struct dice {
    uint64_t random, gap;
};

static void thin_out(void)
{
    struct mt_mitos_sample *samples = (struct mt_mitos_sample *)kept.bytes;
    for (size_t i = 0; i < MOST_SAMPLES / 2; i++)
        samples[i] = samples[2 * i];
    kept.size /= 2;
    thinning = 2 * thinning;
}

/* Once the hardware gives samples, it is the only source. */
static void keep(const struct mt_thread *thread, const struct mt_sample *sample,
                 const struct mt_site *site)
{
    struct mt_mitos_sample whole = {*sample, *site, mt_label_find(sample->address, NULL),
                                    thread->index, thread->tid};
    mt_lock(&lock);
    if (sample->data_source && !atomic_exchange(&measured, true)) {
        kept.size = 0;
        thinning = 1;
    }
    if (sampling && measured == (sample->data_source != 0))
        mt_buffer_append(&kept, &whole, sizeof whole);
    if (kept.size == MOST_SAMPLES * sizeof whole)
        thin_out();
    mt_unlock(&lock);
}

static struct mt_sample sample_now(uintptr_t pc, uintptr_t address)
{
    return (struct mt_sample){pc, address, mt_clock_ns(), .cpu = (uint32_t)sched_getcpu()};
}

static struct dice *dice_of(struct mt_thread *thread, enum sample_mode mode)
{
    bool wanted = sampling && asked.mode == mode;
    return wanted ? mt_thread_slot(thread, MT_SLOT_MITOS, sizeof(struct dice)) : NULL;
}

/* Gaps vary, or they would fall in step with the application's loops. */
static uint64_t draw_gap(struct dice *dice, uint64_t mean)
{
    return 1 + mt_random(&dice->random) % (2 * mean - 1);
}

static void accesses(struct mt_thread *thread, const struct mt_accesses *batch)
{
    struct dice *dice = measured ? NULL : dice_of(thread, SMPL_MEMORY);
    for (size_t seen = 0; dice && seen < batch->count;) {
        if (!dice->gap)
            dice->gap = draw_gap(dice, asked.period * thinning);
        size_t step = MT_MIN(dice->gap, batch->count - seen);
        seen += step;
        dice->gap -= step;
        if (dice->gap)
            continue;
        mt_entry entry = batch->entries[seen - 1];
        const struct mt_site *site = &batch->sites[mt_entry_site(entry)];
        struct mt_sample sample = sample_now(site->pc, mt_entry_address(entry));
        keep(thread, &sample, site);
    }
}

static void offer(struct mt_thread *thread, const struct mt_sample *sample, enum sample_mode mode)
{
    struct dice *dice = dice_of(thread, mode);
    if (dice && mt_random(&dice->random) % thinning == 0)
        keep(thread, sample,
             &(struct mt_site){.pc = sample->ip, .place = mt_loadmap_place(sample->ip)});
}

static void hardware_sample(struct mt_thread *thread, const struct mt_sample *sample)
{
    if (!sample->latency || sample->latency >= asked.threshold)
        offer(thread, sample, SMPL_MEMORY);
}

static void pc_sample(struct mt_thread *thread, uintptr_t pc, uint64_t cpu_ns)
{
    (void)cpu_ns;
    if (sampling && !thread->depth) {
        struct mt_sample sample = sample_now(pc, 0);
        offer(thread, &sample, SMPL_INSTRUCTIONS);
    }
}

MT_MODULE(mitos) = {
    .accesses = accesses, .hardware_sample = hardware_sample, .pc_sample = pc_sample};

MT_EXPORT void Mitos_set_sample_mode(enum sample_mode mode)
{
    asked.mode = mode;
}

MT_EXPORT void Mitos_set_sample_period(uint64_t period)
{
    asked.period = MT_MIN(MT_MAX(period, 1), UINT32_MAX);
}

MT_EXPORT void Mitos_set_sample_threshold(uint64_t cycles)
{
    asked.threshold = cycles;
}

MT_EXPORT void Mitos_set_handler_fn(sample_handler_fn_t handler, void *argument)
{
    asked.handler = handler;
    asked.handler_argument = argument;
}

MT_EXPORT void Mitos_set_end_fn(end_fn_t function, void *argument)
{
    asked.end = function;
    asked.end_argument = argument;
}

MT_EXPORT void Mitos_prepare(pid_t pid)
{
    if (pid && pid != getpid())
        mt_warn("Mitos_prepare cannot sample another process; start that with memtrace run.");
}

/* mt_thread_enter pauses the thread's window, which hands us the accesses made before this call. */
static struct mt_buffer switch_sampling(bool on)
{
    struct mt_thread *thread = mt_thread_self();
    struct mt_buffer taken = {0};
    if (!thread)
        return taken;
    mt_thread_enter(thread);
    mt_lock(&lock);
    if (on && !sampling) {
        thinning = 1;
        measured = false;
    } else if (!on) {
        taken = kept;
        kept = (struct mt_buffer){0};
    }
    sampling = on;
    mt_unlock(&lock);
    mt_thread_leave(thread);
    return taken;
}

MT_EXPORT void Mitos_begin_sampler(void)
{
    mt_serial_begin();
    switch_sampling(true);
}

static void handle(const struct mt_mitos_sample *taken, uint64_t period)
{
    struct perf_event_sample sample = {.ip = taken->sample.ip,
                                       .pid = (uint32_t)getpid(),
                                       .tid = (uint32_t)taken->tid,
                                       .time = taken->sample.time_ns,
                                       .addr = taken->sample.address,
                                       .cpu = taken->sample.cpu,
                                       .period = period,
                                       .weight = taken->sample.latency,
                                       .data_src = taken->sample.data_source};
    mt_mitos_resolve(&sample, taken->label.array);
    being_handled = taken;
    asked.handler(&sample, asked.handler_argument);
    being_handled = NULL;
}

MT_EXPORT void Mitos_end_sampler(void)
{
    bool was_sampling = sampling;
    struct mt_buffer taken = switch_sampling(false);
    uint64_t period = thinning * (measured || asked.mode != SMPL_MEMORY ? 1 : asked.period);
    if (!was_sampling)
        mt_warn("Mitos_end_sampler was called without Mitos_begin_sampler.");
    else if (!taken.size)
        mt_warn("Mitos' sampler took no sample. A shorter period or a larger MEMTRACE_OVERHEAD "
                "gives more.");
    for (size_t at = 0; asked.handler && at < taken.size; at += sizeof(struct mt_mitos_sample))
        handle((const struct mt_mitos_sample *)(taken.bytes + at), period);
    mt_buffer_free(&taken);
    if (was_sampling && asked.end)
        asked.end(asked.end_argument);
}

struct mt_mitos_sample mt_mitos_recall(const struct perf_event_sample *given)
{
    struct mt_mitos_sample known = {
        {given->ip, given->addr, given->time, given->data_src, (uint32_t)given->weight, given->cpu},
        .tid = (int)given->tid};
    if (being_handled && being_handled->sample.ip == given->ip &&
        being_handled->sample.address == given->addr) {
        known.site = being_handled->site;
        known.label = being_handled->label;
        known.thread = being_handled->thread;
    } else {
        known.site = (struct mt_site){.pc = given->ip, .place = mt_loadmap_place(given->ip)};
        known.label = mt_label_find(given->addr, NULL);
    }
    return known;
}

void mt_mitos_resolve(struct perf_event_sample *sample, const struct mt_array *array)
{
    sample->data_symbol = array ? array->name : "??";
    sample->data_size = array ? array->shape.element_size : 0;
    sample->num_dims = array ? array->shape.dimensions : 1;
    memset(sample->access_index, 0, sizeof sample->access_index);
    if (array)
        mt_shape_index(&array->shape, sample->addr, sample->access_index);
}
