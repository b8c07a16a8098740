/* `memtrace report --from S --to S`: the time profile of a stretch of the run. It is rebuilt from
 * the timeline's samples, and what has no time of its own is left out. */
#include "tools/time/summary.h"

#include "tools/cli/cli.h"
#include "tools/cli/load.h"
#include "tools/summary/summary.h"
#include "tools/time/slicing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

double mt_option_seconds(const char *option, const char *value)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"sec", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *rest;
    double number = strtod(value, &rest);
    bool valid = rest != value && number >= 0 && isfinite(number);
    rest += strspn(rest, " \t");
    size_t length = strcspn(rest, " \t\r\n");
    valid &= !rest[length + strspn(rest + length, " \t\r\n")];
    for (size_t i = 0; valid && i < MT_LENGTH(units); i++)
        if (strlen(units[i].name) == length && strncasecmp(rest, units[i].name, length) == 0)
            return number * units[i].seconds;
    mt_fail_usage("%s takes a time since the start, such as 2.5, 300ms or 5min, not '%s'", option,
                  value);
}

struct stretch {
    struct mt_slicing slicing;
    double from_s, to_s;
};

static bool holds(const struct stretch *stretch, uint64_t length_ns, uint64_t index)
{
    size_t slice = mt_slicing_index(&stretch->slicing, length_ns, index);
    return slice < stretch->slicing.count &&
           mt_slicing_start_s(&stretch->slicing, slice) < stretch->to_s &&
           mt_slicing_start_s(&stretch->slicing, slice + 1) > stretch->from_s;
}

static bool is_timeless(enum mt_table_id table)
{
    return table == MT_TABLE_job || table == MT_TABLE_rank || table == MT_TABLE_note ||
           table == MT_TABLE_module || table == MT_TABLE_cache || table == MT_TABLE_context ||
           table == MT_TABLE_symbol || table == MT_TABLE_frame || table == MT_TABLE_sampling ||
           table == MT_TABLE_time_rank;
}

static void add_sample(struct mt_profile *profile, const struct mt_time_sample_row *sample)
{
    struct mt_frame_row *frame = MT_PROFILE_FIND(profile, frame, .id = sample->frame);
    mt_profile_add(profile, MT_TABLE_time_sample, sample);
    if (sample->kind != MT_SAMPLED_USER) {
        MT_PROFILE_ADD(profile, time_place, .kind = sample->kind, .frame = sample->frame,
                       .context = sample->context, .call = sample->call, .is_main = sample->is_main,
                       .samples = sample->samples, .seconds = sample->seconds);
        return;
    }
    MT_PROFILE_ADD(profile, pc, .module = frame ? frame->module : 0,
                   .offset = frame ? frame->offset : 0, .context = sample->context,
                   .samples = sample->samples, .cpu_s = sample->seconds);
    if (frame) {
        frame->samples += sample->samples;
        frame->cpu_s += sample->seconds;
    }
}

static void restrict_profile(struct mt_profile *profile, const struct stretch *stretch)
{
    struct mt_profile whole;
    mt_profile_init(&whole);
    for (enum mt_table_id table = 0; table < MT_TABLE_COUNT; table++)
        if (!is_timeless(table)) {
            struct mt_table empty = whole.tables[table];
            whole.tables[table] = profile->tables[table];
            profile->tables[table] = empty;
        }
    for (size_t i = 0; i < MT_ROW_COUNT(profile, frame); i++) {
        MT_ROWS(profile, frame)[i].samples = 0;
        MT_ROWS(profile, frame)[i].cpu_s = 0;
    }
    MT_EACH_ROW(row, &whole, time_slice)
        if (holds(stretch, row->length_ns, row->index))
            mt_profile_add(profile, MT_TABLE_time_slice, row);
    MT_EACH_ROW(row, &whole, time_sample)
        if (holds(stretch, row->length_ns, row->index))
            add_sample(profile, row);
    mt_profile_free(&whole);
}

/* The summary was made for the whole run. Only the timeline tells how the stretch was divided. */
static void restrict_summary(struct mt_summary *summary, const struct mt_slicing *whole)
{
    struct mt_time_summary *time = summary->time;
    summary->has_balance = false;
    summary->view->has_line_time[MT_LINE_CAUSED_IDLE] = false;
    time->is_stretch = true;
    time->idle_threads_s = NAN;
    time->wait_from_preemption_s = 0;
    time->job = (struct mt_division){0};
    struct mt_slicing part = mt_slicing_of(summary->profile);
    double start_s = 1e-9 * (part.first * part.length_ns - whole->first * whole->length_ns);
    for (size_t i = 0; i < time->timeline.count; i++) {
        mt_division_add(&time->job, &time->timeline.items[i].time, 1);
        time->timeline.items[i].start_s += start_s;
        time->timeline.items[i].end_s += start_s;
    }
    for (size_t i = 0; i < summary->ranks.count; i++)
        time->ranks[i] =
            (struct mt_time_rank){.time = mt_division_unknown(), .idle_threads_s = NAN};
}

struct mt_summary *mt_summary_load_stretch(const char *path, const char *search_path, double from_s,
                                           double to_s)
{
    struct mt_profile *profile = mt_allocate(1, sizeof *profile);
    mt_load(profile, path);
    struct stretch stretch = {mt_slicing_of(profile), from_s, to_s};
    restrict_profile(profile, &stretch);
    struct mt_summary *summary = mt_summary_open(
        mt_view_open(profile, &(struct mt_symbols_options){.search_path = search_path}));
    if (!stretch.slicing.count || !summary->time)
        mt_fail("%s has no timeline: it was written by an older memtrace, or without ticks", path);
    if (!summary->time->timeline.count)
        mt_fail("no part of the run lies in that stretch; it lasts %.3g s",
                mt_slicing_start_s(&stretch.slicing, stretch.slicing.count));
    restrict_summary(summary, &stretch.slicing);
    return summary;
}
