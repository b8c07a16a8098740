/* The job's timeline: each slice's division of time, chief function, region and resident memory. */
#include "tools/time/summary.h"

#include "base/sort.h"
#include "model/time/divide.h"
#include "tools/cli/cli.h"
#include "tools/summary/summary.h"
#include "tools/time/slicing.h"
#include "tools/view/user_line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct slice_sums {
    struct mt_time_spent spent;
    double rss_bytes, rss_ranks, max_rss_bytes;
    double sampled_s; /* on main threads */
};

struct frame_function {
    uint64_t frame;
    const char *function;
    uint64_t looked_up;
};

static void add_slices(const struct mt_profile *profile, const struct mt_slicing *slicing,
                       struct slice_sums *sums)
{
    MT_EACH_ROW(row, profile, time_slice) {
        struct slice_sums *sum = &sums[mt_slicing_index(slicing, row->length_ns, row->index)];
        double weight = (double)row->length_ns / slicing->length_ns;
        mt_time_spent_add(&sum->spent, &row->spent, 1);
        sum->rss_bytes += weight * row->rss_bytes;
        sum->rss_ranks += weight * (double)row->rss_ranks;
        sum->max_rss_bytes = fmax(sum->max_rss_bytes, row->max_rss_bytes);
    }
}

/* NULL for a path without any of the user's code, such as that of an OpenMP thread that spins. */
static const char *function_of(struct mt_view *view, struct mt_table *known, uint64_t id)
{
    struct frame_function *entry = mt_checked(mt_table_get(known, &id));
    const struct mt_frame_row *frame =
        entry->looked_up++ ? NULL : MT_PROFILE_FIND(view->profile, frame, .id = id);
    const struct mt_place *place = frame ? mt_user_place_of_frame(view, frame) : NULL;
    if (place && place->owner == MT_OWNER_USER)
        entry->function = place->function;
    return entry->function;
}

static int by_slice_and_time(const void *left, const void *right)
{
    const struct mt_slice_function *a = left, *b = right;
    int order = MT_COMPARE(a->slice, b->slice);
    order = order ? order : MT_COMPARE(b->seconds, a->seconds);
    return order ? order : strcmp(a->function, b->function);
}

static int by_slice(const void *left, const void *right)
{
    return MT_COMPARE(((const struct mt_slice_region *)left)->slice,
                      ((const struct mt_slice_region *)right)->slice);
}

static void add_samples(const struct mt_summary *summary, const struct mt_slicing *slicing,
                        struct slice_sums *sums, struct mt_table *in_regions)
{
    struct mt_table known = MT_TABLE_OF(struct frame_function, function, 0);
    struct mt_table functions = MT_TABLE_OF(struct mt_slice_function, seconds, 0);
    MT_EACH_ROW(row, summary->profile, time_sample) {
        size_t slice = mt_slicing_index(slicing, row->length_ns, row->index), count;
        if (slice == slicing->count || !(row->seconds > 0))
            continue;
        struct mt_slice_function key = {slice, function_of(summary->view, &known, row->frame), 0};
        if (key.function && row->kind != MT_SAMPLED_AWAITING_THREADS)
            ((struct mt_slice_function *)mt_checked(mt_table_get(&functions, &key)))->seconds +=
                row->seconds;
        sums[slice].sampled_s += row->seconds;
        struct mt_entry *const *regions = mt_view_regions(summary->view, row->context, &count);
        for (size_t i = 0; i < count; i++) {
            struct mt_slice_region *sum = mt_checked(
                mt_table_get(in_regions, &(struct mt_slice_region){slice, regions[i], 0}));
            sum->seconds += row->seconds;
        }
    }
    MT_LIST_FROM(summary->time->slice_functions, &functions, by_slice_and_time);
    mt_table_free(&known);
}

static double run_time_of(const struct mt_entry *region)
{
    return region->region ? region->region->total_s : INFINITY;
}

/* Of the regions that were open for most of a slice, the one with the least time in the whole run
 * is the innermost, and says most. If there is none, it is the one that was open longest. */
static void choose_regions(struct mt_time_summary *time, const struct slice_sums *sums,
                           const struct mt_table *in_regions)
{
    struct mt_slice_region *best = mt_allocate(time->timeline.count, sizeof *best);
    for (size_t i = 0; i < in_regions->count; i++) {
        const struct mt_slice_region *next = mt_table_at(in_regions, i);
        struct mt_slice_region *chosen = &best[next->slice];
        double half_s = sums[next->slice].sampled_s / 2;
        bool both_fill_it = chosen->region && chosen->seconds > half_s && next->seconds > half_s;
        if (both_fill_it ? run_time_of(next->region) < run_time_of(chosen->region)
                         : next->seconds > chosen->seconds) {
            *chosen = *next;
            time->timeline.items[next->slice].region = next->region->name;
        }
    }
    free(best);
}

/* The slices of a short run are shorter than the time between two ticks. A tick stands for the time
 * before it, so a slice without one takes its names from the slice that has the next. */
static void fill_gaps(struct mt_time_summary *time, const struct slice_sums *sums)
{
    static const double LONGEST_GAP_S = 0.04;
    const struct mt_time_slice *sampled = NULL;
    for (size_t i = time->timeline.count; i-- > 0;) {
        struct mt_time_slice *slice = &time->timeline.items[i];
        slice->sampled_in = i;
        if (sums[i].sampled_s > 0) {
            sampled = slice;
        } else if (sampled && sampled->start_s - slice->start_s < LONGEST_GAP_S &&
                   slice->time.total_s > 0) {
            slice->sampled_in = sampled->sampled_in;
            slice->function = sampled->function;
            slice->region = sampled->region;
        }
    }
}

static struct mt_time_slice slice_of(const struct mt_time_summary *time,
                                     const struct slice_sums *sum)
{
    struct mt_time_spent mean = {0};
    mt_time_spent_add(&mean, &sum->spent, 1 / (double)time->rank_count);
    bool has_rss = sum->rss_ranks > 0;
    return (struct mt_time_slice){
        .time = mt_division_of(&mean, time->own_share, mt_waiting_share(&mean, &time->job)),
        .rss_bytes = has_rss ? sum->rss_bytes / sum->rss_ranks : NAN,
        .max_rss_bytes = has_rss ? sum->max_rss_bytes : NAN};
}

void mt_sum_timeline(const struct mt_summary *summary)
{
    struct mt_time_summary *time = summary->time;
    struct mt_slicing slicing = mt_slicing_of(summary->profile);
    if (!slicing.count)
        return;
    struct slice_sums *sums = mt_allocate(slicing.count + 1, sizeof *sums);
    struct mt_table in_regions = MT_TABLE_OF(struct mt_slice_region, seconds, 0);
    add_slices(summary->profile, &slicing, sums);
    add_samples(summary, &slicing, sums, &in_regions);
    time->timeline.count = slicing.count;
    time->timeline.items = mt_allocate(slicing.count, sizeof *time->timeline.items);
    for (size_t i = 0; i < slicing.count; i++) {
        time->timeline.items[i] = slice_of(time, &sums[i]);
        time->timeline.items[i].start_s = mt_slicing_start_s(&slicing, i);
        time->timeline.items[i].end_s = mt_slicing_start_s(&slicing, i + 1);
    }
    for (size_t i = time->slice_functions.count; i-- > 0;)
        time->timeline.items[time->slice_functions.items[i].slice].function =
            time->slice_functions.items[i].function;
    choose_regions(time, sums, &in_regions);
    fill_gaps(time, sums);
    MT_LIST_FROM(time->slice_regions, &in_regions, by_slice);
    free(sums);
}
