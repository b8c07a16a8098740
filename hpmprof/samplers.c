#include "hpmprof/samplers.h"

#include "arch/context.h"
#include "base/flavour.h"
#include "base/lock.h"
#include "base/printable.h"
#include "base/settings.h"
#include "hpmprof/histogram_output.h"
#include "hpmprof/overflow.h"
#include "hpmprof/warn.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "sampling/timer/timer.h"

enum { MOST_PLACES = 1 << 18 };
enum { LEVEL_VPROF_STOP = 10, LEVEL_VPROF_START, LEVEL_HPM_STOP = 20, LEVEL_HPM_START };

static struct sampler {
    bool wanted, started_by_application;
    _Atomic bool prepared, on, by_timer;
    uint64_t spare_ns; /* CPU time that is not yet a whole hit */
    struct mt_hits hits;
} samplers[2];
static struct sampler *const hpm = &samplers[MT_HISTOGRAM_HPM];
static struct mt_lock lock;

static void record(struct sampler *sampler, uintptr_t pc, uint64_t hits, uint64_t cpu_ns)
{
    if (!sampler->on)
        return;
    mt_place place = mt_loadmap_place(pc);
    mt_lock(&lock);
    /* The timer's ticks are uneven, while each hit in the files stands for the same time. */
    sampler->spare_ns += cpu_ns;
    hits += sampler->spare_ns / MT_VMON_HIT_NS;
    sampler->spare_ns %= MT_VMON_HIT_NS;
    if (hits && sampler->on) {
        struct mt_histogram_bin *bin = mt_table_get(&sampler->hits.places, &place);
        *(bin ? &bin->hits : &sampler->hits.unplaced) += hits;
    }
    mt_unlock(&lock);
}

static void pc_sample(struct mt_thread *thread, uintptr_t pc, uint64_t cpu_ns)
{
    (void)thread;
    for (size_t i = 0; i < MT_LENGTH(samplers); i++)
        if (samplers[i].by_timer)
            record(&samplers[i], pc, 0, cpu_ns);
}

static bool on_signal(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context)
{
    bool ours = mt_overflow_sent(thread, info);
    if (ours && mt_session.collecting)
        record(hpm, mt_context_pc(context), 1, 0);
    return ours;
}

static void discard(struct sampler *sampler)
{
    mt_lock(&lock);
    mt_table_clear(&sampler->hits.places);
    sampler->hits.unplaced = sampler->spare_ns = 0;
    mt_unlock(&lock);
}

static bool open_event(struct mt_hits *hits)
{
    const char *event = mt_settings.hpm_profile_event;
    hits->event = event ? event : "perf::cycles";
    hits->threshold = (uint64_t)mt_settings.hpm_profile_threshold;
    const char *failure = mt_overflow_open(hits->event, &hits->threshold);
    if (failure)
        mt_hpm_warn("event %s cannot be sampled (%s), so hpm_histogram has the timer's samples",
                    mt_printable((char[160]){0}, 160, hits->event), failure);
    return !failure;
}

static void prepare(struct sampler *sampler)
{
    if (atomic_exchange(&sampler->prepared, true))
        return;
    if (!sampler->hits.places.row_size)
        sampler->hits.places =
            (struct mt_table)MT_TABLE_OF(struct mt_histogram_bin, hits, MOST_PLACES);
    discard(sampler);
    if (sampler == hpm && open_event(&sampler->hits))
        return;
    sampler->hits.event = "perf::TASK-CLOCK";
    sampler->hits.threshold = MT_VMON_HIT_NS;
    sampler->by_timer = true;
    mt_timer_want();
}

static void collecting(bool on)
{
    if (hpm->prepared && !hpm->by_timer)
        mt_overflow_switch(on && hpm->on);
}

static void turn(struct sampler *sampler, bool on)
{
    if (on)
        prepare(sampler);
    sampler->on = on;
    collecting(mt_session.collecting);
}

void mt_sampler_want(enum mt_histogram_format format)
{
    samplers[format].wanted = true;
    turn(&samplers[format], true);
}

void mt_sampler_switch(enum mt_histogram_format format, bool on)
{
    struct sampler *sampler = &samplers[format];
    if (on && !sampler->started_by_application)
        discard(sampler);
    if (on && !mt_session.collecting)
        mt_warn_job("PC sampling was started while collection was off; it takes no samples until "
                    "MPI_Pcontrol(1)");
    sampler->started_by_application |= on;
    turn(sampler, on);
}

static void control(int level)
{
    if (level == LEVEL_VPROF_STOP || level == LEVEL_VPROF_START)
        mt_sampler_switch(MT_HISTOGRAM_VMON, level == LEVEL_VPROF_START);
    else if (level == LEVEL_HPM_STOP || level == LEVEL_HPM_START)
        mt_sampler_switch(MT_HISTOGRAM_HPM, level == LEVEL_HPM_START);
}

static void start(void)
{
    const bool asked[] = {
        [MT_HISTOGRAM_HPM] = mt_flavour == MT_FLAVOUR_hpmprof || mt_settings.hpm_profile_event,
        [MT_HISTOGRAM_VMON] = mt_settings.vprof,
    };
    for (size_t i = 0; i < MT_LENGTH(samplers); i++) {
        struct sampler *sampler = &samplers[i];
        sampler->prepared = sampler->on = sampler->by_timer = false;
        sampler->started_by_application = false;
        if (asked[i] || sampler->wanted)
            turn(sampler, true);
    }
}

static void stop(void)
{
    mt_lock(&lock);
    for (size_t i = 0; i < MT_LENGTH(samplers); i++)
        samplers[i].on = false;
    mt_unlock(&lock);
}

static void reset(void)
{
    for (size_t i = 0; i < MT_LENGTH(samplers); i++)
        if (samplers[i].prepared)
            discard(&samplers[i]);
}

static void collect(struct mt_profile *profile)
{
    /* With these build ids, bfdprof can tell whether it was given the right binary. */
    mt_place_export(profile, mt_program_place());
    for (size_t i = 0; i < MT_LENGTH(samplers); i++) {
        const struct mt_hits *hits = &samplers[i].hits;
        if (!samplers[i].prepared)
            continue;
        for (size_t row = 0; row < hits->places.count; row++)
            mt_place_export(profile, *(const mt_place *)mt_table_at(&hits->places, row));
        mt_note_add(profile, hits->unplaced,
                    "the table of sampled addresses was full, so hpm_histogram and vmon.out count "
                    "further ones as outside the program");
    }
}

static void write_files(const struct mt_outcome *outcome)
{
    for (size_t i = 0; outcome->writing_rank && i < MT_LENGTH(samplers); i++)
        if (samplers[i].prepared)
            mt_write_histogram(&samplers[i].hits, (enum mt_histogram_format)i);
}

MT_MODULE(samplers) = {.start = start,
                       .stop = stop,
                       .collecting = collecting,
                       .reset = reset,
                       .control = control,
                       .signal = on_signal,
                       .pc_sample = pc_sample,
                       .collect = collect,
                       .write = write_files};
