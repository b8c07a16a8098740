#include "tools/diff/scaling.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/diff/noise.h"
#include "tools/diff/stem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double ranks_of(const struct mt_scaling *scaling, size_t run)
{
    return (double)MT_MAX(scaling->runs[run]->ranks.count, 1);
}

/* The time of a run's rank under perfect scaling, as a multiple of that in the smallest run. */
static double ideal_factor(const struct mt_scaling *scaling, size_t run)
{
    return scaling->kind == MT_SCALING_WEAK ? 1 : ranks_of(scaling, 0) / ranks_of(scaling, run);
}

double mt_scaling_efficiency(const struct mt_scaling *scaling, size_t run)
{
    return scaling->job.seconds[0] * ideal_factor(scaling, run) / scaling->job.seconds[run];
}

static double work_seconds(const struct mt_summary *run)
{
    double seconds = 0;
    for (size_t i = 0; i < run->ranks.count; i++)
        seconds += run->ranks.items[i].time.work_s;
    return seconds;
}

/* The job's work stays the same in strong scaling, and grows like the ranks in weak scaling. The
 * line between them is drawn halfway, on a scale of ratios. Accesses measure the work best, since
 * they do not depend on how well it ran. */
static enum mt_scaling_kind guess_kind(const struct mt_scaling *scaling)
{
    size_t last = scaling->run_count - 1;
    const struct mt_summary *small = scaling->runs[0], *large = scaling->runs[last];
    double few = small->view->total.memory.accesses, many = large->view->total.memory.accesses;
    double growth = few > 0 && many > 0 ? many / few : work_seconds(large) / work_seconds(small);
    return growth > sqrt(ranks_of(scaling, last) / ranks_of(scaling, 0)) ? MT_SCALING_WEAK
                                                                         : MT_SCALING_STRONG;
}

/* Names are kept in the first run's view, where equal names get equal pointers. */
static void add_time(const struct mt_scaling *scaling, struct mt_table *rows, size_t run,
                     const char *name, int length, const char *routine, double all_ranks_s)
{
    struct mt_view *names = scaling->runs[0]->view;
    struct mt_scaling_row key = {.name = mt_view_name(names, "%.*s", length, name),
                                 .routine = routine ? mt_view_name(names, "%s", routine) : NULL};
    struct mt_scaling_row *row = mt_checked(mt_table_get(rows, &key));
    row->seconds[run] += all_ranks_s / ranks_of(scaling, run);
}

/* Time inside MPI is taken from the call sites, so MPI's own functions are left out. */
static void add_run(const struct mt_scaling *scaling, struct mt_table *rows, size_t run)
{
    const struct mt_summary *summary = scaling->runs[run];
    const struct mt_entries *functions = &summary->view->functions;
    for (size_t i = 0; i < functions->count; i++) {
        const struct mt_entry *function = functions->items[i];
        enum mt_owner owner = function->module ? mt_module_owner(function->module) : MT_OWNER_USER;
        if (owner != MT_OWNER_MPI && owner != MT_OWNER_MEMTRACE)
            add_time(scaling, rows, run, function->name, mt_stem_length(function->name), NULL,
                     function->cost.cpu_s);
    }
    const struct mt_calls *calls =
        summary->sites.count ? summary->sites.items : summary->routines.items;
    size_t count = summary->sites.count ? summary->sites.count : summary->routines.count;
    for (size_t i = 0; i < count; i++) {
        const char *where = mt_spot_text(summary->view, &calls[i].spot);
        add_time(scaling, rows, run, where, (int)strlen(where), calls[i].routine, calls[i].time_s);
    }
}

static void judge(const struct mt_scaling *scaling, struct mt_scaling_row *row, bool sampled,
                  double threshold)
{
    double first_error = sampled ? mt_sampled_time_error(scaling->runs[0], row->seconds[0]) : 0;
    for (size_t run = 1; run < scaling->run_count; run++) {
        double factor = ideal_factor(scaling, run), ideal = row->seconds[0] * factor;
        double error = sampled ? mt_sampled_time_error(scaling->runs[run], row->seconds[run]) : 0;
        double noise = mt_time_noise(threshold, ideal, scaling->job.seconds[run],
                                     hypot(first_error * factor, error));
        row->lost = (row->seconds[run] - ideal) / scaling->job.seconds[run];
        if (row->seconds[run] - ideal <= noise)
            row->stops_at = 0;
        else if (!row->stops_at)
            row->stops_at = scaling->runs[run]->ranks.count;
    }
}

static int by_ranks(const void *left, const void *right)
{
    const struct mt_summary *const *a = left, *const *b = right;
    return MT_COMPARE((*a)->ranks.count, (*b)->ranks.count);
}

static int by_loss(const void *left, const void *right)
{
    const struct mt_scaling_row *a = left, *b = right;
    int order = MT_COMPARE(b->lost, a->lost);
    return order ? order : strcmp(a->name, b->name);
}

struct mt_scaling mt_compare_scaling(struct mt_summary *const *runs, size_t count,
                                     enum mt_scaling_kind kind, double threshold)
{
    struct mt_scaling scaling = {.run_count = count, .guessed = kind == MT_SCALING_GUESS};
    for (size_t run = 0; run < count; run++)
        scaling.runs[run] = runs[run];
    qsort(scaling.runs, count, sizeof(const struct mt_summary *), by_ranks);
    for (size_t run = 1; run < count; run++)
        if (scaling.runs[run]->ranks.count == scaling.runs[run - 1]->ranks.count)
            mt_fail("two of the runs have %zu ranks; to show scaling, each needs another number",
                    scaling.runs[run]->ranks.count);
    scaling.kind = scaling.guessed ? guess_kind(&scaling) : kind;

    struct mt_table rows = MT_TABLE_OF(struct mt_scaling_row, seconds, 0);
    for (size_t run = 0; run < count; run++) {
        scaling.job.seconds[run] = scaling.runs[run]->ranks.elapsed_s;
        add_run(&scaling, &rows, run);
    }
    judge(&scaling, &scaling.job, false, threshold);
    for (size_t i = 0; i < rows.count; i++) {
        struct mt_scaling_row *row = mt_table_at(&rows, i);
        judge(&scaling, row, !row->routine, threshold);
    }
    MT_LIST_FROM(scaling.rows, &rows, by_loss);
    return scaling;
}
