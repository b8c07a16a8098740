/* The division of time for the job, its ranks and its regions; and what the samples missed. */
#include "tools/time/summary.h"

#include "model/time/divide.h"
#include "output/text/figures.h"
#include "tools/cli/cli.h"
#include "tools/summary/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double share_of(double part, double whole)
{
    return part > 0 && whole > 0 ? fmin(part / whole, 1) : 0;
}

/* Our cost as a share of the rank's CPU time in user mode, over all of its threads. */
static double own_share_of(const struct mt_profile *profile, const struct mt_rank_row *rank,
                           const struct mt_time_rank_row *row)
{
    const struct mt_sampling_row *sampling = MT_PROFILE_FIND(profile, sampling, .rank = rank->rank);
    return share_of(sampling ? sampling->added_s : 0, sampling ? sampling->cpu_s : 0) +
           share_of(rank->upkeep_s, row->user_s);
}

static struct mt_time_rank rank_of(const struct mt_profile *profile, const struct mt_rank_row *rank)
{
    const struct mt_time_rank_row *row = MT_PROFILE_FIND(profile, time_rank, .rank = rank->rank);
    if (!row)
        return (struct mt_time_rank){.time = mt_division_unknown(), .idle_threads_s = NAN};
    /* The clocks were read some microseconds before or after the rank's own. */
    struct mt_time_spent spent = {0};
    double total_s = mt_time_spent_total(&row->spent);
    mt_time_spent_add(&spent, &row->spent, total_s > 0 ? rank->collecting_s / total_s : 0);
    double waiting_share = row->mpi_split ? share_of(spent.mpi_waiting, spent.mpi) : NAN;
    return (struct mt_time_rank){
        .time = mt_division_of(&spent, fmin(own_share_of(profile, rank, row), 1), waiting_share),
        .idle_threads_s = row->observed || rank->threads <= 1 ? row->idle_s : NAN,
        .mpi_preempted_s = spent.mpi_preempted,
        .row = row,
        .placement = MT_PROFILE_FIND(profile, placement, .rank = rank->rank)};
}

static void sum_ranks(const struct mt_summary *summary)
{
    struct mt_time_summary *time = summary->time;
    time->ranks = mt_allocate(summary->ranks.count + 1, sizeof *time->ranks);
    for (size_t i = 0; i < summary->ranks.count; i++) {
        time->ranks[i] = rank_of(summary->profile, summary->ranks.items[i].row);
        time->rank_count += time->ranks[i].row != NULL;
    }
    time->kernel_sampled = time->observed = true;
    for (const struct mt_time_rank *rank = time->ranks; rank < time->ranks + summary->ranks.count;
         rank++) {
        if (!rank->row)
            continue;
        mt_division_add(&time->job, &rank->time, 1 / (double)time->rank_count);
        time->idle_threads_s += rank->idle_threads_s / (double)time->rank_count;
        time->team += (double)MT_MAX(rank->row->team, 1) / (double)time->rank_count;
        time->kernel_sampled &= rank->row->kernel_sampled != 0;
        time->observed &= rank->row->observed != 0;
    }
    double own_s = time->job.part_s[MT_SHOWN_MEMTRACE];
    time->own_share = share_of(own_s, own_s + time->job.part_s[MT_SHOWN_COMPUTE]);
}

static double stolen_s(const struct mt_time_rank *rank)
{
    return rank->time.part_s[MT_SHOWN_PREEMPTED] + rank->mpi_preempted_s;
}

static double work_s(const struct mt_time_rank *rank)
{
    const struct mt_division *time = &rank->time;
    return time->total_s - mt_division_mpi_s(time) - time->part_s[MT_SHOWN_PREEMPTED];
}

/* Without preemption, a rank would still wait for the rank that has the most work. Of the rest of
 * its waiting, preemption explains as much as the most preempted of the other ranks lost. */
static void explain_waits(const struct mt_summary *summary)
{
    struct mt_time_summary *time = summary->time;
    const struct mt_time_rank *end = time->ranks + summary->ranks.count;
    double most_work_s = 0, most_s = 0, second_s = 0;
    if (isnan(time->job.part_s[MT_SHOWN_PREEMPTED] + time->job.part_s[MT_SHOWN_MPI_WAIT]))
        return;
    for (const struct mt_time_rank *rank = time->ranks; rank < end; rank++)
        if (rank->row) {
            most_work_s = fmax(most_work_s, work_s(rank));
            second_s = fmax(second_s, fmin(most_s, stolen_s(rank)));
            most_s = fmax(most_s, stolen_s(rank));
        }
    for (const struct mt_time_rank *rank = time->ranks; rank < end; rank++) {
        if (!rank->row)
            continue;
        double wait_s = rank->time.part_s[MT_SHOWN_MPI_WAIT];
        double others_s = stolen_s(rank) == most_s ? second_s : most_s;
        double explained_s = fmin(wait_s - (most_work_s - work_s(rank)), others_s);
        time->wait_from_preemption_s += fmax(explained_s, 0) / (double)time->rank_count;
    }
}

struct region_sums {
    struct mt_time_spent read;  /* between the readings that ended in the region */
    double system_s, blocked_s; /* of the main threads' samples in it */
};

static void gather_regions(const struct mt_view *view, struct region_sums *sums)
{
    size_t count;
    MT_EACH_ROW(row, view->profile, time_context) {
        struct mt_entry *const *regions = mt_view_regions(view, row->context, &count);
        for (size_t i = 0; i < count; i++)
            mt_time_spent_add(&sums[regions[i]->index].read, &row->spent, 1);
    }
    MT_EACH_ROW(row, view->profile, time_place) {
        struct mt_entry *const *regions = mt_view_regions(view, row->context, &count);
        for (size_t i = 0; row->is_main && i < count; i++) {
            struct region_sums *sum = &sums[regions[i]->index];
            *(row->kind < MT_SAMPLED_BLOCKED ? &sum->system_s : &sum->blocked_s) += row->seconds;
        }
    }
}

/* A region's own time, and its time in MPI, are exact. The clocks are read at its edges only every
 * few milliseconds, so for a region that is shorter than that, samples give the rest. */
static struct mt_division divide_region(const struct mt_time_summary *time,
                                        const struct mt_entry *region,
                                        const struct region_sums *sums)
{
    static const double SHORT_CALL_S = 0.01;
    double total_s = region->region->total_s, mpi_s = fmin(region->mpi_s, total_s);
    double outside_s = total_s - mpi_s, read_s = mt_time_spent_total(&sums->read) - sums->read.mpi;
    struct mt_time_spent spent = {0}, scaled = {0};
    mt_time_spent_add(&spent, &sums->read, read_s > 0 ? outside_s / read_s : 0);
    if (total_s < SHORT_CALL_S * (double)region->region->calls) {
        spent.system = time->kernel_sampled ? sums->system_s : spent.system;
        spent.blocked = time->observed && spent.off_cpu == 0 ? sums->blocked_s : spent.blocked;
    }
    spent.compute = spent.mpi = 0;
    double lost_s = mt_time_spent_total(&spent);
    mt_time_spent_add(&scaled, &spent, lost_s > outside_s ? outside_s / lost_s : 1);
    scaled.compute = fmax(outside_s - lost_s, 0);
    scaled.mpi = mpi_s;
    struct mt_division all_ranks =
        mt_division_of(&scaled, time->own_share, mt_waiting_share(&sums->read, &time->job));
    struct mt_division mean = {0};
    mt_division_add(&mean, &all_ranks, 1 / (double)MT_MAX(region->region->ranks, 1));
    return mean;
}

static void sum_regions(const struct mt_summary *summary)
{
    const struct mt_entries *regions = &summary->view->regions;
    struct region_sums *sums = mt_allocate(regions->count + 1, sizeof *sums);
    summary->time->regions = mt_allocate(regions->count + 1, sizeof(struct mt_division));
    gather_regions(summary->view, sums);
    for (size_t i = 0; i < regions->count; i++) {
        const struct mt_entry *region = regions->items[i];
        summary->time->regions[region->index] =
            region->region ? divide_region(summary->time, region, &sums[region->index])
                           : mt_division_unknown();
    }
    free(sums);
}

/* Ticks and the kernel's count of user time are both samples, so they never agree exactly. A gap is
 * reported above a tenth of the CPU time, and above three standard errors of the ticks' count. */
static bool is_notable_gap(double gap_s, double whole_s, double tick_s)
{
    return gap_s > 0.1 * whole_s && gap_s > 3 * sqrt(whole_s * tick_s) + 2 * tick_s;
}

static const char *missed_time(const struct mt_summary *summary)
{
    static const double USUAL_TICK_S = 0.02;
    struct mt_view *view = summary->view;
    double user_s = 0, ticked_s = 0, children_s = 0;
    MT_EACH_ROW(row, summary->profile, time_rank) {
        const struct mt_sampling_row *sampling =
            MT_PROFILE_FIND(summary->profile, sampling, .rank = row->rank);
        user_s += row->user_s;
        /* Ticks wait while our own code runs, which is most of the time in the exact mode. */
        ticked_s += sampling && sampling->exact ? row->user_s : row->ticked_s;
        children_s += row->children_s;
    }
    double tick_s = view->total.samples ? view->total.cpu_s / (double)view->total.samples : 0;
    const char *threads = "", *children = "";
    if (is_notable_gap(user_s - ticked_s, user_s, fmax(tick_s, USUAL_TICK_S)))
        threads = mt_view_name(
            view,
            "The samples missed %s (%.0f%%) of the job's CPU time, so the shares of functions and "
            "lines leave it out. A thread is not sampled if it has no timer, keeps SIGURG blocked, "
            "or was not started by pthread_create. ",
            mt_seconds(user_s - ticked_s).text, 100 * (1 - ticked_s / user_s));
    if (children_s > 0.1 * (user_s + children_s) && children_s > 10 * USUAL_TICK_S)
        children = mt_view_name(
            view, "Child processes used %s of CPU time, which is not in this profile. ",
            mt_seconds(children_s).text);
    int length = (int)(strlen(threads) + strlen(children));
    return length ? mt_view_name(view, "%.*s", length - 1,
                                 mt_view_name(view, "%s%s", threads, children))
                  : NULL;
}

void mt_sum_time(struct mt_summary *summary)
{
    if (!MT_ROW_COUNT(summary->profile, time_rank))
        return;
    summary->time = mt_allocate(1, sizeof *summary->time);
    sum_ranks(summary);
    if (!summary->time->rank_count) {
        mt_time_summary_free(summary->time);
        summary->time = NULL;
        return;
    }
    explain_waits(summary);
    sum_regions(summary);
    mt_sum_losses(summary);
    mt_sum_timeline(summary);
    summary->time->missed = missed_time(summary);
}

void mt_time_summary_free(struct mt_time_summary *time)
{
    if (!time)
        return;
    free(time->ranks);
    free(time->regions);
    free(time->timeline.items);
    free(time->slice_functions.items);
    free(time->slice_regions.items);
    free(time->losses.items);
    free(time);
}
