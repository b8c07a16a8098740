#include "sampling/software/export.h"

#include "base/clock.h"
#include "base/format.h"
#include "model/estimate/estimate.h"
#include "runtime/objects/objects.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "sampling/software/thread_sampler.h"
#include "sampling/source.h"
#include "sampling/timer/callers.h"

#include <string.h>

static void add_origin(void *self, const struct mt_origin *origin,
                       const struct mt_locality *locality)
{
    struct mt_profile *profile = self;
    mt_text module = mt_place_export(profile, origin->place);
    uint64_t offset = mt_place_offset(origin->place);
    MT_PROFILE_ADD(profile, memory, .module = module, .offset = offset,
                   .object = mt_object_export(profile, origin->object),
                   .context = mt_context_export(profile, origin->context), .locality = *locality);
    if (mt_origin_pattern(origin) == MT_PATTERN_STRIDED)
        MT_PROFILE_ADD(profile, stride, .module = module, .offset = offset,
                       .bytes = (uint64_t)origin->steps.stride, .accesses = locality->accesses);
    double conflicts = MT_MAX(locality->real.conflicts[0], locality->real.conflicts[1]);
    if (origin->collision_gap.lead && conflicts > 0)
        MT_PROFILE_ADD(profile, collision, .module = module, .offset = offset,
                       .bytes = (uint64_t)origin->collision_gap.value, .conflicts = conflicts);
}

static void add_pair(void *self, const struct mt_origin *use, uint64_t reuse, double reuses,
                     double log2_distance)
{
    struct mt_profile *profile = self;
    struct mt_pair_row row = {.use_module = mt_place_export(profile, use->place),
                              .use_offset = mt_place_offset(use->place),
                              .reuse_module = mt_place_export(profile, reuse),
                              .reuse_offset = mt_place_offset(reuse),
                              .object = mt_object_export(profile, use->object),
                              .reuses = reuses,
                              .log2_distance = reuses * log2_distance};
    if (!mt_table_find(&profile->tables[MT_TABLE_pair], &row)) {
        row.use_path = mt_callers_export(profile, use->place);
        row.reuse_path = mt_callers_export(profile, reuse);
    }
    mt_profile_add(profile, MT_TABLE_pair, &row);
}

static void note_endings(struct mt_profile *profile, const struct mt_thread_sampler *self)
{
    static const char *const causes[MT_TRACE_ENDINGS] = {
        [MT_TRACE_FOREIGN_CODE] = "code that cannot be traced, such as generated code",
        [MT_TRACE_UNSAFE] = "an instruction or a system call that cannot be traced",
        [MT_TRACE_BLOCKED] = "code that blocked all signals",
        [MT_TRACE_ESCAPED] = "a signal handler that ran long or did not return",
        [MT_TRACE_LOST] = "a gap in the hardware trace, or a lack of memory"};
    for (size_t why = 0; why < MT_TRACE_ENDINGS; why++) {
        uint64_t times = self->counts.endings[why];
        /* Among many sampled windows a few make no difference. */
        if (!causes[why] || (!self->exact_mode && times * 100 <= self->counts.windows))
            continue;
        char text[200];
        mt_format(text, sizeof text, "the accesses up to the next %s are left out after %s",
                  self->exact_mode ? "millisecond's tick" : "tick", causes[why]);
        mt_note_add(profile, times, text);
    }
}

static void note_losses(struct mt_profile *profile, const struct mt_thread_sampler *self)
{
    note_endings(profile, self);
    mt_note_add(profile, self->exact.origins.overflows + self->sampler.evidence.origins.overflows,
                "a thread's table of instructions and objects was full, so the accesses of further "
                "ones have no place in the code");
    mt_note_add(
        profile,
        self->sampler.evidence.outcomes.dropped + self->sampler.evidence.page_outcomes.dropped,
        "a thread's table of reuses was full, so further kinds were left out of the estimate");
    mt_note_add(profile, self->exact.dropped,
                "memory ran out, so the exact mode left out accesses to further lines");
    if (self->sampler.state.unpaid > self->counts.windows)
        mt_note_add(profile, self->sampler.state.unpaid,
                    "most ticks got no window, to keep within MEMTRACE_OVERHEAD; raise it for "
                    "closer estimates");
    if (self->sampler.watches.refused) {
        char text[200];
        mt_format(text, sizeof text,
                  "a watchpoint could not be set (%s), so reuse longer than any window may count "
                  "as beyond",
                  mt_error_text(self->sampler.watches.refusal));
        mt_note_add(profile, self->sampler.watches.refused, text);
    }
}

static void add_thread(struct mt_profile *profile, const struct mt_thread_sampler *self,
                       struct mt_sampling_row *row)
{
    const struct mt_tracing_counts *counts = &self->counts;
    struct mt_locality_sink sink = {add_origin, add_pair, profile};
    if (self->exact_mode)
        mt_exact_report(&self->exact, &sink);
    else
        profile->failed |= !mt_estimate_report(&self->sampler.evidence, &sink);
    mt_tracer_export_blocks(self->tracer, profile);
    note_losses(profile, self);
    row->windows += counts->windows;
    row->traced += counts->traced;
    row->watchpoints += self->sampler.watches.armed;
    row->traps += self->sampler.watches.traps;
    /* The exact mode has no native rate to compare with, so only the tracer's own time counts. */
    row->added_s += self->exact_mode
                        ? mt_clock_seconds_per_unit() *
                              (double)(mt_tracer_meter(self->tracer)->own - counts->own_before)
                        : 1e-9 * self->sampler.state.added_ns;
    if (self->thread == mt_session.main_thread)
        memcpy(row->window_starts, counts->starts, sizeof counts->starts);
}

void mt_samplers_export(struct mt_profile *profile)
{
    char source[16];
    struct mt_sampling_row row = {.rank = (uint64_t)mt_session.identity.rank,
                                  .exact = mt_settings.period == 0};
    bool refused = false, traced = false;
    MT_EACH_THREAD(thread) {
        const struct mt_thread_sampler *self = thread->slots[MT_SLOT_SOFT];
        double cpu_s, cost_s;
        mt_timer_totals(thread, &cpu_s, &cost_s);
        row.cpu_s += cpu_s;
        row.added_s += cost_s;
        refused |= self && self->tried && !self->tracer;
        traced |= self && self->tracer;
        if (self && self->tracer && self->generation == mt_session.generation)
            add_thread(profile, self, &row);
    }
    row.added_s = MT_MIN(row.added_s, row.cpu_s); /* a wall clock timed some of it */
    enum mt_source used = refused && !traced && mt_source_in_use() != MT_SOURCE_LDLAT
                              ? MT_SOURCE_NONE
                              : mt_source_in_use();
    mt_settings_choice_name("MEMTRACE_SOURCE", used, source, sizeof source);
    row.source = mt_profile_text(profile, source);
    mt_profile_add(profile, MT_TABLE_sampling, &row);
}
